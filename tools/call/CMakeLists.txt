orcr_tool(call)

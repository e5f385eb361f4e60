orcr_tool(loop)

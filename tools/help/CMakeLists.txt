orcr_tool(help)

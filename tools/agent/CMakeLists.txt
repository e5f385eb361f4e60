orcr_tool(agent)

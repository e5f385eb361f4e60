orcr_tool(agent orcr_git)

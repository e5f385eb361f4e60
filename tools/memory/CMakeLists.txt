orcr_tool(memory orcr_git)

orcr_tool(swarm orcr_git)

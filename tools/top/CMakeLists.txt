orcr_tool(top tool_swarm_logic ncursesw tinfo)

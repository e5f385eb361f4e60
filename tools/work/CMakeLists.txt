orcr_tool(work tool_swarm_logic)

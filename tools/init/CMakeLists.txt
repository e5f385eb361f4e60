orcr_tool(init orcr_git orcr_config)

orcr_tool(doctor orcr_git orcr_config)

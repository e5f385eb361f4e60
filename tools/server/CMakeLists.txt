orcr_tool(server orcr_config)

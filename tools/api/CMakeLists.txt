orcr_tool(api orcr_api)

orcr_tool(events)

orcr_service(memory)

orcr_service(tasks)

orcr_service(journal)

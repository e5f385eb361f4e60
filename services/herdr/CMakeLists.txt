orcr_service(herdr)

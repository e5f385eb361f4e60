orcr_service(gateway orcr_api orcr_git)

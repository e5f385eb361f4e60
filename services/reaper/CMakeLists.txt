orcr_service(reaper)

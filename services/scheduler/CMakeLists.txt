orcr_service(scheduler cctz)

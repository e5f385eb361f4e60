orcr_helper(runlog libexec/orcr/orcr-runlog)

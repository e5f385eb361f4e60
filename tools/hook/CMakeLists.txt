orcr_helper(hook bin/orcr-hook)

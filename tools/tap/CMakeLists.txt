orcr_helper(tap libexec/orcr/orcr-tap)

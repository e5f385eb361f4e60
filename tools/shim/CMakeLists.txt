orcr_helper(shim libexec/orcr/orcr-shim)

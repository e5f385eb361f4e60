orcr_helper(oneshot libexec/orcr/orcr-oneshot)

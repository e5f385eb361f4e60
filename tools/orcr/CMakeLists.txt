orcr_helper(launcher bin/orcr)

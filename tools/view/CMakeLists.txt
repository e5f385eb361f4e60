orcr_program(view libexec/orcr/orcr-view . orcr_os PkgConfig::sodium)

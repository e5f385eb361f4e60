orcr_tool(completion orcr_git orcr_config tool_help_logic)
orcr_data(completion orcr.bash orcr.zsh orcr.fish)

# Where each shell looks by itself. Debian's zsh has another folder for /usr than for /usr/local.
install(FILES orcr.bash DESTINATION share/bash-completion/completions RENAME orcr)
install(FILES orcr.fish DESTINATION share/fish/vendor_completions.d)
install(FILES orcr.zsh DESTINATION share/zsh/site-functions RENAME _orcr)
install(FILES orcr.zsh DESTINATION share/zsh/vendor-completions RENAME _orcr)

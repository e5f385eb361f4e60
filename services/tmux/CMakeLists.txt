orcr_service(tmux)

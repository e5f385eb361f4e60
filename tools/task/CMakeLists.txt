orcr_tool(task orcr_git Threads::Threads)

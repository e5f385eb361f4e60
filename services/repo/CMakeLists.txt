pkg_check_modules(git2 REQUIRED IMPORTED_TARGET GLOBAL libgit2)
orcr_service(repo orcr_git PkgConfig::git2)

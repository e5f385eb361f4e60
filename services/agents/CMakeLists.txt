pkg_check_modules(sodium REQUIRED IMPORTED_TARGET GLOBAL libsodium)
orcr_service(agents orcr_git PkgConfig::sodium)

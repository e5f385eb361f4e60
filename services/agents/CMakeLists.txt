pkg_check_modules(sodium REQUIRED IMPORTED_TARGET GLOBAL libsodium)
orcr_service(agents orcr_git PkgConfig::sodium)
orcr_data(plugins providers/plugins/report.ts providers/plugins/pi.ts providers/plugins/opencode.ts)

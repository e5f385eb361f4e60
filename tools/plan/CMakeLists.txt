pkg_check_modules(yaml REQUIRED IMPORTED_TARGET GLOBAL yaml-cpp)
orcr_tool(plan tool_swarm_logic orcr_config PkgConfig::yaml cmark-gfm-extensions cmark-gfm)
orcr_data(prompts planner.md)

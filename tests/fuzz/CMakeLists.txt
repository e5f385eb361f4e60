# The fuzz targets. Any build of the tests compiles them, so that they keep up with the code; only that of
# scripts/fuzz links them, with just the files that they read.
file(GLOB targets CONFIGURE_DEPENDS *.cpp)
add_library(fuzz_targets OBJECT ${targets})
if(CMAKE_BUILD_TYPE STREQUAL Fuzz)
  set(parsers services/memory/markers services/repo/patterns services/scheduler/cron services/tasks/edit
    services/tasks/record services/tasks/validation services/tmux/control_text tools/plan/areas tools/plan/decompose tools/plan/handoff
    tools/plan/issues tools/plan/markdown tools/plan/sources)
  list(TRANSFORM parsers REPLACE "(.+)" "${PROJECT_SOURCE_DIR}/\\1.cpp")
  add_executable(fuzz ${parsers})
  target_link_libraries(fuzz PRIVATE fuzz_targets orcr_config cctz yaml-cpp cmark-gfm-extensions cmark-gfm
                        -fsanitize=fuzzer)
endif()

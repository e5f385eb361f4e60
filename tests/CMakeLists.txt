find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

# Tests are compiled far more often than they run.
if(NOT CMAKE_BUILD_TYPE STREQUAL Fuzz)
  add_compile_options(-O0)
endif()
if(TARGET precompiled)
  add_library(precompiled_tests OBJECT ${PROJECT_BINARY_DIR}/empty.cpp)
  get_target_property(headers precompiled PRECOMPILE_HEADERS)
  target_precompile_headers(precompiled_tests PRIVATE ${headers} <gtest/gtest.h>)
  target_link_libraries(precompiled_tests PRIVATE GTest::gtest)
endif()

# orcr_unit_test(FOLDER LIBRARY...): the files beneath unit/FOLDER become the target test_NAME.
function(orcr_unit_test folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS unit/${folder}/*.cpp)
  if(NOT sources)
    return()
  endif()
  cmake_path(GET folder FILENAME name)
  add_executable(test_${name} ${sources})
  target_link_libraries(test_${name} PRIVATE ${ARGN} GTest::gtest_main rapidcheck)
  if(TARGET precompiled_tests)
    target_precompile_headers(test_${name} REUSE_FROM precompiled_tests)
  endif()
  add_test(NAME ${name} COMMAND test_${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1")
endfunction()

orcr_unit_test(common orcr_service orcr_cli orcr_git)
orcr_unit_test(broker broker_logic supervisor_logic)
foreach(kind service tool)
  file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/unit unit/${kind}s/*)
  foreach(folder IN LISTS folders)
    cmake_path(GET folder FILENAME name)
    orcr_unit_test(${folder} ${kind}_${name}_logic)
  endforeach()
endforeach()

# The simulation joins the dispatcher's pipeline to the repo service's merge queue.
target_link_libraries(test_dispatcher PRIVATE service_repo_logic)

add_subdirectory(fuzz)

# Each bench/NAME.cpp is a program that the benchmarks run, as tests/bench_NAME.
file(GLOB programs CONFIGURE_DEPENDS bench/*.cpp)
foreach(program IN LISTS programs)
  cmake_path(GET program STEM name)
  add_executable(bench_${name} ${program})
  target_compile_options(bench_${name} PRIVATE -O2)
  target_link_libraries(bench_${name} PRIVATE orcr_bus orcr_db Threads::Threads)
endforeach()

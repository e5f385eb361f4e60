# How libraries, services, tools and unit tests are built. Each folder's CMakeLists.txt calls one of these.

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(tl-expected REQUIRED)

include_directories(${PROJECT_SOURCE_DIR})
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -Wno-maybe-uninitialized -ffunction-sections -fdata-sections
                    -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=)
add_link_options(-Wl,--as-needed -Wl,--gc-sections)

# A release build compiles a folder's files together, which is quickest from scratch. A debug build
# compiles them singly against a precompiled header, which is quickest after an edit.
if(CMAKE_BUILD_TYPE STREQUAL Debug)
  add_compile_definitions(FMT_SHARED)  # Everywhere alike, or the header would not fit every target.
  add_compile_options(-fpch-preprocess)
  add_link_options(-fuse-ld=gold)
  file(CONFIGURE OUTPUT empty.cpp CONTENT "")
  add_library(precompiled OBJECT ${PROJECT_BINARY_DIR}/empty.cpp)
  target_precompile_headers(precompiled PRIVATE <algorithm> <chrono> <deque> <filesystem> <functional> <map>
    <memory> <optional> <set> <span> <string> <unordered_map> <variant> <vector> <fmt/format.h> <tl/expected.hpp>)
else()
  set(CMAKE_UNITY_BUILD ON)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
endif()

function(orcr_precompile target)
  if(TARGET precompiled)
    target_precompile_headers(${target} REUSE_FROM precompiled)
  endif()
endfunction()

function(orcr_add_each_folder parent)
  file(GLOB lists CONFIGURE_DEPENDS ${parent}/*/CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()

# orcr_library(TARGET FOLDER [LIBRARY...]): every .cpp beneath FOLDER but main.cpp.
function(orcr_library target folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  if(NOT sources)
    add_library(${target} INTERFACE)
    target_link_libraries(${target} INTERFACE ${ARGN})
    return()
  endif()
  add_library(${target} STATIC ${sources})
  target_link_libraries(${target} PUBLIC ${ARGN})
  orcr_precompile(${target})
endfunction()

# orcr_program(TARGET FILE FOLDER [LIBRARY...]): FOLDER/main.cpp becomes FILE, a path within the installed
# tree. The folder's other files become the library TARGET_logic, which unit tests link.
function(orcr_program target file folder)
  orcr_library(${target}_logic ${folder} ${ARGN})
  add_executable(${target} ${folder}/main.cpp)
  target_link_libraries(${target} PRIVATE ${target}_logic)
  orcr_precompile(${target})
  cmake_path(GET file PARENT_PATH directory)
  cmake_path(GET file FILENAME name)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name}
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${directory})
  install(TARGETS ${target} DESTINATION ${directory})
endfunction()

# orcr_service(NAME [LIBRARY...]): this folder is the built-in service NAME, target service_NAME.
function(orcr_service name)
  orcr_program(service_${name} libexec/orcr/orcr-${name} . orcr_service ${ARGN})
  set_property(TARGET supervisor_logic APPEND PROPERTY ORCR_SERVICES ${name})
endfunction()

# orcr_tool(NAME [LIBRARY...]): this folder is the tool orcr-NAME, target tool_NAME.
function(orcr_tool name)
  orcr_program(tool_${name} bin/orcr-${name} . orcr_cli ${ARGN})
endfunction()

# orcr_helper(TARGET FILE): a small program on the way of every turn. Linked statically, it starts in half
# the time. Sanitizers cannot be linked so.
function(orcr_helper target file)
  orcr_program(${target} ${file} . orcr_os ${ARGN})
  if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
    target_link_options(${target} PRIVATE -static)
  endif()
endfunction()

# orcr_data(FOLDER FILE...): files that orcr reads as it runs, placed in share/orcr/FOLDER.
function(orcr_data folder)
  foreach(file IN LISTS ARGN)
    cmake_path(GET file FILENAME name)
    configure_file(${file} ${PROJECT_BINARY_DIR}/share/orcr/${folder}/${name} COPYONLY)
  endforeach()
  install(FILES ${ARGN} DESTINATION share/orcr/${folder})
endfunction()

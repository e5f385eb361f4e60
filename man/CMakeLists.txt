# Each NAME.SECTION.md becomes share/man/manSECTION/NAME.SECTION.
find_program(LOWDOWN lowdown REQUIRED)
find_program(PYTHON python3 REQUIRED)
file(GLOB pages CONFIGURE_DEPENDS *.md)
foreach(page IN LISTS pages)
  cmake_path(GET page STEM LAST_ONLY file)
  cmake_path(GET file STEM LAST_ONLY title)
  string(REGEX MATCH "[0-9]$" section ${file})
  string(TOUPPER ${title} title)
  set(output ${PROJECT_BINARY_DIR}/share/man/man${section}/${file})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/man/man${section})
  add_custom_command(OUTPUT ${output} DEPENDS ${page} tidy.py VERBATIM
    COMMAND ${LOWDOWN} -s -Tman --out-no-smarty --parse-no-metadata --parse-no-super -M title=${title}
            -M section=${section} -M date=2027-01-04 -M "source=orcr ${PROJECT_VERSION}" ${page}
            | ${PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/tidy.py > ${output})
  list(APPEND outputs ${output})
  install(FILES ${output} DESTINATION share/man/man${section})
endforeach()
add_custom_target(manual ALL DEPENDS ${outputs})
orcr_data(manual ${pages})  # For `orcr help` in a pipe, or where there is no man.

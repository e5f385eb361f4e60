# It is loaded into tmux, whatever that was built against, so it needs no other library.
add_library(no_logins MODULE no_logins.cpp)
target_compile_options(no_logins PRIVATE -fno-sanitize=all)
target_link_options(no_logins PRIVATE -nostdlib -fno-sanitize=all)
set_target_properties(no_logins PROPERTIES PREFIX "" OUTPUT_NAME no-logins
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/orcr)
install(TARGETS no_logins DESTINATION libexec/orcr)

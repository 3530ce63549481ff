# Replays the seeds, which include what the fuzzers have found. `run` does the fuzzing.

file(GLOB_RECURSE parser_seeds CONFIGURE_DEPENDS ../programs/*.fut seeds/programs/*)
set(checker_seeds ${parser_seeds})
file(GLOB values_seeds CONFIGURE_DEPENDS seeds/values/*)
file(GLOB server_seeds CONFIGURE_DEPENDS seeds/server/*)

set(server ${CMAKE_CURRENT_BINARY_DIR}/fuzzed_server)
add_custom_command(
  OUTPUT ${server}.c
  COMMAND ${CMAKE_COMMAND} -E env CFLAGS=-O0 XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache
          $<TARGET_FILE:raido> c --server ${CMAKE_CURRENT_SOURCE_DIR}/server.fut -o ${server}
  DEPENDS raido server.fut
  VERBATIM)
set_source_files_properties(server.c PROPERTIES OBJECT_DEPENDS ${server}.c
                            INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})

add_library(replay OBJECT replay.cpp)
foreach(source parser.cpp checker.cpp values.c server.c)
  get_filename_component(name ${source} NAME_WE)
  add_executable(replay_${name} ${source})
  target_link_libraries(replay_${name} replay raido_check)
  add_test(NAME fuzz/${name} COMMAND replay_${name} ${${name}_seeds})
endforeach()

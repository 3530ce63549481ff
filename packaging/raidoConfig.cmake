# find_package(raido) gives the executable raido::compiler, the libraries, and raido_add_library().

include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/raido-targets.cmake)

# raido_add_library(TARGET PROGRAM.fut [BACKEND NAME] [PREFIX NAME] [PORTABLE]
#                   [OPTIONS COMPILER_OPTION...])
#
# Makes a library whose users include "TARGET.h". It is built again when the program or one of its
# imports changes, and for this machine's processor unless it is PORTABLE.
function(raido_add_library target program)
  cmake_parse_arguments(PARSE_ARGV 2 arg PORTABLE "BACKEND;PREFIX" OPTIONS)
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "raido_add_library: unexpected arguments: ${arg_UNPARSED_ARGUMENTS}")
  endif()
  if(NOT CMAKE_C_COMPILER_LOADED)
    message(FATAL_ERROR "raido_add_library needs C among the project's languages")
  endif()
  if(NOT arg_BACKEND)
    set(arg_BACKEND multicore)
  endif()
  if(arg_PREFIX)
    list(APPEND arg_OPTIONS --prefix=${arg_PREFIX})
  endif()

  get_filename_component(program "${program}" ABSOLUTE)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.raido")
  set(stem "${folder}/${target}")
  file(MAKE_DIRECTORY "${folder}")
  add_custom_command(
    OUTPUT "${stem}.c" "${stem}.h" "${stem}.json"
    COMMAND raido::compiler ${arg_BACKEND} --library ${arg_OPTIONS} --depfile "${stem}.d"
            -o "${stem}" "${program}"
    DEPENDS "${program}" raido::compiler
    DEPFILE "${stem}.d"
    VERBATIM)

  add_library(${target} "${stem}.c")
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${folder}>")
  target_link_libraries(${target} PRIVATE Threads::Threads m ${CMAKE_DL_LIBS})
  target_compile_options(${target} PRIVATE -O2 -ffp-contract=fast -fno-math-errno)
  if(NOT arg_PORTABLE AND NOT CMAKE_CROSSCOMPILING)
    target_compile_options(${target} PRIVATE -march=native)
  endif()
endfunction()

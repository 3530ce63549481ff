# The C++ API: a shared library that holds the compiler and exports only what include/ declares.

file(GLOB sources CONFIGURE_DEPENDS src/embed/*.cpp)
add_library(raido_library SHARED ${sources})
add_library(raido::raido ALIAS raido_library)
set_target_properties(raido_library PROPERTIES
  OUTPUT_NAME raido EXPORT_NAME raido SOVERSION ${PROJECT_VERSION_MAJOR})
target_compile_features(raido_library INTERFACE cxx_std_20)
target_include_directories(raido_library PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(raido_library PRIVATE raido_driver ${CMAKE_DL_LIBS} PUBLIC Threads::Threads)
raido_unify_folders(raido_library)
target_precompile_headers(raido_library REUSE_FROM raido_support)
# The build ID tells the cache entries of different builds apart. The library is never unloaded,
# since its threads run until the process ends.
target_link_options(raido_library PRIVATE
  LINKER:--build-id=sha1 LINKER:--exclude-libs,ALL LINKER:--no-undefined LINKER:-z,nodelete)

install(TARGETS raido_library EXPORT raido-targets)
install(DIRECTORY include/ TYPE INCLUDE)

foreach(name forms overheads)
  add_executable(${name} EXCLUDE_FROM_ALL benchmarks/embedded/${name}.cpp)
  target_link_libraries(${name} raido::raido)
endforeach()
add_executable(kernels EXCLUDE_FROM_ALL benchmarks/embedded/kernels.cpp)
target_link_libraries(kernels raido::raido OpenCL)
add_executable(kernel_examples EXCLUDE_FROM_ALL examples/kernels/main.cpp)
target_link_libraries(kernel_examples raido::raido)

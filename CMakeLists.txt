cmake_minimum_required(VERSION 3.25)
project(raido VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The layers also go into the shared library, which exports only the public API.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_COMPILE_OPTIONS_PIE -fPIC) # So that executables share the precompiled header.
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2")

option(RAIDO_UNITY "Compile each folder as one unit: faster from scratch, slower after an edit" ON)
option(RAIDO_STATIC "Link the executable fully statically, and libmd into the library" OFF)
option(RAIDO_SANITISE "Build under AddressSanitizer and UBSan" OFF)
option(RAIDO_PYTHON "Build the Python package, which needs nanobind" OFF)
option(RAIDO_TEST_EMBEDDING "Test the C++ API and the Python package; needs GoogleTest" OFF)

if(RAIDO_SANITISE)
  add_compile_options(-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()

include(cmake/Layers.cmake)
include(GNUInstallDirs)

find_package(fmt REQUIRED)
find_package(Threads REQUIRED)

raido_embed(embedded_files prelude library runtime web)

# Each layer may include only those listed before it.
raido_layer(support ${embedded_files})
# fmt is compiled into `support`, since not every system has a static library of it.
target_include_directories(raido_support SYSTEM PUBLIC
                           $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_definitions(raido_support PUBLIC
                           $<TARGET_PROPERTY:fmt::fmt,INTERFACE_COMPILE_DEFINITIONS>)
target_link_libraries(raido_support PUBLIC Threads::Threads)
foreach(layer ir target syntax check lower interpret optimise autodiff derive schedule loops print
              api driver tools debug literate format editor doc lsp)
  raido_layer(${layer})
endforeach()

if(RAIDO_STATIC)
  target_link_libraries(raido_api PUBLIC -l:libmd.a)
  target_link_libraries(raido_tools PUBLIC -static xxhash z stb edit tinfo bsd md)
else()
  target_link_libraries(raido_api PUBLIC md)
  target_link_libraries(raido_tools PUBLIC xxhash z stb edit)
endif()

target_link_libraries(raido_doc PUBLIC cmark-gfm-extensions cmark-gfm)

file(GLOB commands CONFIGURE_DEPENDS src/cli/*.cpp)
add_executable(raido ${commands})
raido_use_layers(raido)
target_compile_definitions(raido PRIVATE RAIDO_VERSION="${PROJECT_VERSION}")
if(NOT RAIDO_STATIC AND NOT RAIDO_SANITISE)
  # Halves the time for large programs. The C++ library comes first, since its `new` throws where
  # mimalloc's aborts.
  target_link_libraries(raido PRIVATE -Wl,--push-state,--no-as-needed stdc++ mimalloc -Wl,--pop-state)
endif()

include(cmake/Library.cmake)
if(RAIDO_PYTHON OR RAIDO_TEST_EMBEDDING)
  add_subdirectory(python)
endif()

include(CTest)
if(BUILD_TESTING AND EXISTS ${PROJECT_SOURCE_DIR}/tests/CMakeLists.txt)
  add_subdirectory(tests)
endif()

include(cmake/Install.cmake)

# Stand-ins for the vendors' libraries. The target `gpu_simulator` builds them all.
set(CMAKE_CXX_VISIBILITY_PRESET default)
link_libraries(${CMAKE_DL_LIBS})

add_library(simulated_gpu OBJECT gpu.cpp fibers.cpp counts.cpp traffic.cpp)
# Fibers jump between stacks, which neither a shadow stack nor a sanitiser can follow.
target_compile_options(simulated_gpu PUBLIC -fPIC -fcf-protection=none -fno-sanitize=all)
# A process may load both vendors' libraries, and each has a device of its own.
target_link_options(simulated_gpu PUBLIC -Wl,-Bsymbolic)

add_library(simulated_compiler OBJECT compiler.cpp)
target_compile_options(simulated_compiler PUBLIC -fPIC)
target_compile_definitions(simulated_compiler PRIVATE
  SIMULATOR_COMPILER="${CMAKE_CXX_COMPILER}" SIMULATOR_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")

add_library(gpu_simulator SHARED cuda.cpp)
set_target_properties(gpu_simulator PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
target_link_libraries(gpu_simulator simulated_gpu)

add_library(amdhip64 SHARED hip.cpp)
target_link_libraries(amdhip64 simulated_gpu)
add_library(hiprtc SHARED hiprtc.cpp)
target_link_libraries(hiprtc simulated_compiler)
set_target_properties(amdhip64 hiprtc PROPERTIES SOVERSION 7)
add_dependencies(gpu_simulator amdhip64 hiprtc)

# NVRTC, and the library of builtins that it opens. The simulator's need only exist.
function(simulated_nvrtc major folder)
  file(CONFIGURE OUTPUT builtins.c CONTENT "int builtins;\n")
  add_library(nvrtc_builtins_${major} SHARED ${CMAKE_CURRENT_BINARY_DIR}/builtins.c)
  set_target_properties(nvrtc_builtins_${major} PROPERTIES
    OUTPUT_NAME nvrtc-builtins SOVERSION ${major}.0 LIBRARY_OUTPUT_DIRECTORY ${folder})
  add_library(nvrtc_${major} SHARED nvrtc.cpp)
  set_target_properties(nvrtc_${major} PROPERTIES
    OUTPUT_NAME nvrtc SOVERSION ${major} LIBRARY_OUTPUT_DIRECTORY ${folder})
  target_compile_definitions(nvrtc_${major} PRIVATE SIMULATED_MAJOR=${major})
  target_link_libraries(nvrtc_${major} simulated_compiler)
  add_dependencies(gpu_simulator nvrtc_${major} nvrtc_builtins_${major})
endfunction()

simulated_nvrtc(12 ${CMAKE_CURRENT_BINARY_DIR})
simulated_nvrtc(13 ${CMAKE_CURRENT_BINARY_DIR}/newer)

# `make` alone builds without OpenCL's headers, which only the tests need.
find_path(OPENCL_HEADERS CL/cl.h)
if(OPENCL_HEADERS)
  add_library(opencl_faults SHARED opencl_faults.cpp)
  add_dependencies(gpu_simulator opencl_faults)
endif()

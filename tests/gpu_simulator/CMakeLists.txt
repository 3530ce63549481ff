# One library under two names stands in for the CUDA driver and for NVRTC.
add_library(gpu_simulator SHARED driver.cpp)
set_target_properties(gpu_simulator PROPERTIES OUTPUT_NAME cuda SOVERSION 1 CXX_VISIBILITY_PRESET default)
target_compile_definitions(gpu_simulator PRIVATE
  SIMULATOR_COMPILER="${CMAKE_CXX_COMPILER}" SIMULATOR_HEADER="${CMAKE_CURRENT_SOURCE_DIR}/device.h")
add_custom_command(TARGET gpu_simulator POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E create_symlink libcuda.so.1 libnvrtc.so)

raido_test(gpu/opencl raido test --backend=opencl ${programs}/gpu)
raido_test(gpu/cuda-simulator ${CMAKE_COMMAND} -E env LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR}
           $<TARGET_FILE:raido> test --backend=cuda ${programs}/gpu)

find_package(GTest REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(cpp_tests ${sources})
target_link_libraries(cpp_tests raido::raido GTest::gmock GTest::gtest_main)
target_compile_options(cpp_tests PRIVATE -O0)  # Only the code that they generate need be fast.
add_dependencies(cpp_tests gpu_simulator kernel_examples)

# Unoptimised, PoCL compiles these many small kernels in half the time.
raido_test(cpp/api ${CMAKE_COMMAND} -E env LD_LIBRARY_PATH=$<TARGET_FILE_DIR:gpu_simulator>
           POCL_WORK_GROUP_SPECIALIZATION=0 POCL_EXTRA_BUILD_FLAGS=-cl-opt-disable
           $<TARGET_FILE:cpp_tests> --gtest_filter=-*/vulkan)
raido_vulkan_test(cpp/vulkan $<TARGET_FILE:cpp_tests> --gtest_filter=Kernels.*/vulkan:Control.*/vulkan)
raido_test(cpp/kernel-examples ${CMAKE_COMMAND} -E env
           LD_LIBRARY_PATH=$<TARGET_FILE_DIR:gpu_simulator> $<TARGET_FILE:kernel_examples>)

find_package(GTest REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(loop_tests ${sources})
target_link_libraries(loop_tests raido_loops GTest::gmock GTest::gtest_main)
target_compile_options(loop_tests PRIVATE -O0)

raido_test(loops loop_tests)

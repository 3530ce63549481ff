# The arguments after the script are more variables for its environment.
function(python_test name script)
  raido_test(${name} ${CMAKE_COMMAND} -E env PYTHONPATH=${PROJECT_BINARY_DIR}/package
             LD_LIBRARY_PATH=$<TARGET_FILE_DIR:gpu_simulator> RAIDO_BUILD=${PROJECT_BINARY_DIR} ${ARGN}
             ${CMAKE_COMMAND} -E chdir ${CMAKE_CURRENT_SOURCE_DIR}
             ${Python_EXECUTABLE} -m unittest ${script})
endfunction()

file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
foreach(script ${scripts})
  string(REGEX REPLACE "test_(.*)\\.py" "\\1" name ${script})
  python_test(python/${name} ${script})
endforeach()

python_test(python/jax frameworks/test_jax.py)
raido_vulkan_test(python/vulkan ${CMAKE_COMMAND} -E env PYTHONPATH=${PROJECT_BINARY_DIR}/package
                  ${CMAKE_COMMAND} -E chdir ${CMAKE_CURRENT_SOURCE_DIR}
                  ${Python_EXECUTABLE} -m unittest on_vulkan.py)

# The standard library against NumPy and SciPy. The GPUs' host code and PoCL's kernels are not
# optimised, which would take most of the time.
file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} standard/test_*.py)
foreach(script ${scripts})
  string(REGEX REPLACE "test_(.*)\\.py" "\\1" name ${script})
  python_test(${name}/multicore ${script})
  foreach(backend opencl cuda)
    python_test(${name}/${backend} ${script} RAIDO_BACKEND=${backend} CFLAGS=-O0
                POCL_EXTRA_BUILD_FLAGS=-cl-opt-disable POCL_WORK_GROUP_SPECIALIZATION=0)
  endforeach()
endforeach()
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  foreach(name sort random)
    python_test(standard/${name}/narrower standard/test_${name}.py
                "CFLAGS=-O2 -march=native -mno-avx512f -ffp-contract=fast")
    python_test(standard/${name}/portable standard/test_${name}.py CFLAGS=-O1)
  endforeach()
endif()

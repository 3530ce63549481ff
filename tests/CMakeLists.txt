# The programs carry their own expected results, and `raido test` judges them.

set(programs ${CMAKE_CURRENT_SOURCE_DIR}/programs)

function(raido_test name)
  add_test(NAME ${name} COMMAND ${ARGN} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 ENVIRONMENT
    "RAIDO_VERIFY=1;RAIDO=$<TARGET_FILE:raido>;XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache;PYTHONDONTWRITEBYTECODE=1")
endfunction()

raido_test(diagnostics raido test ${programs}/errors)
raido_test(structure raido test -s ${programs})
raido_test(examples raido test --backend=multicore ${PROJECT_SOURCE_DIR}/examples)

foreach(folder language sizes optimise autodiff backend)
  foreach(backend c multicore)
    raido_test(${folder}/${backend} raido test --backend=${backend} ${programs}/${folder})
  endforeach()
  if(NOT "${folder}" MATCHES backend)
    raido_test(${folder}/interpreter raido test -i ${programs}/${folder})
  endif()
endforeach()

# Every folder of programs that run also runs on both GPU back ends. Most of the time would go to
# optimising, so host code is not optimised, and PoCL optimises only the kernels of `gpu`.
set(on_gpu ${CMAKE_COMMAND} -E env CFLAGS=-O0 LD_LIBRARY_PATH=$<TARGET_FILE_DIR:gpu_simulator>
           $<TARGET_FILE:raido> test)
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${programs} ${programs}/*)
list(REMOVE_ITEM folders errors)
foreach(folder ${folders})
  set(options --pass-option=--build-option=-cl-opt-disable)
  if("${folder}" STREQUAL gpu)
    set(options "")
  endif()
  raido_test(${folder}/opencl ${on_gpu} --backend=opencl ${options} ${programs}/${folder})
  raido_test(${folder}/cuda-simulator ${on_gpu} --backend=cuda ${programs}/${folder})
endforeach()

# HIP differs from CUDA in its driver, and in the width of its warps.
foreach(width 32 64)
  raido_test(gpu/hip-simulator-${width} ${CMAKE_COMMAND} -E env SIMULATED_WARP=${width} ${on_gpu}
             --backend=hip ${programs}/gpu)
endforeach()

function(raido_vulkan_test name)
  raido_test(${name} ${PROJECT_SOURCE_DIR}/tests/vulkan/on_lavapipe.sh ${PROJECT_BINARY_DIR} ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

raido_vulkan_test(gpu/vulkan ${on_gpu} --backend=vulkan ${programs}/gpu)
# On lavapipe the usual block is one subgroup, which would not show a missing barrier.
# A GPU has blocks of this size.
raido_vulkan_test(gpu/vulkan-large-blocks ${on_gpu} --backend=vulkan
                  --pass-option=--default-thread-block-size=256 ${programs}/gpu)
raido_vulkan_test(vulkan/commands python3 -m unittest vulkan/test_vulkan.py)
raido_vulkan_test(vulkan/maths ${PROJECT_BINARY_DIR}/python/bin/python
                  ${PROJECT_SOURCE_DIR}/benchmarks/shader_maths.py --raido $<TARGET_FILE:raido>
                  --count 200 --at-most 64)

# The vectors that need no instruction set, with threads and growing filters even for small inputs.
raido_test(backend/portable ${CMAKE_COMMAND} -E env
           "CFLAGS=-O1 -DRD_WORTH_SHARING=1.0f -DRD_FIRST_ROOM=300 -DRD_STRETCH=24"
           $<TARGET_FILE:raido> test --backend=multicore ${programs}/backend)

# A processor with AVX-512 would otherwise leave the code for AVX2 untested.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  raido_test(backend/narrower ${CMAKE_COMMAND} -E env "CFLAGS=-O1 -march=native -mno-avx512f"
             $<TARGET_FILE:raido> test --backend=multicore ${programs}/backend)
endif()

file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} commands/test_*.py)
foreach(script ${scripts})
  string(REGEX REPLACE "test_(.*)\\.py" "\\1" name ${script})
  raido_test(${name} python3 -m unittest ${script})
endforeach()

# `make test` installs the clients from PyPI.
raido_test(clients ${PROJECT_BINARY_DIR}/clients/bin/python -m unittest clients/test_clients.py)

raido_test(editor ${PROJECT_BINARY_DIR}/clients/bin/python -m pytest -q editor)

raido_test(backend/wasm raido test --backend=wasm ${programs}/backend)
raido_test(webassembly/commands python3 -m unittest webassembly/test_webassembly.py)
raido_test(webassembly/page ${PROJECT_BINARY_DIR}/clients/bin/python -m unittest webassembly/test_page.py)

add_subdirectory(fuzz)
add_subdirectory(gpu_simulator)

if(RAIDO_TEST_EMBEDDING)
  add_subdirectory(cpp)
  add_subdirectory(loops)
  add_subdirectory(python)
endif()

file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
foreach(script ${scripts})
  string(REGEX REPLACE "test_(.*)\\.py" "\\1" name ${script})
  raido_test(python/${name} ${CMAKE_COMMAND} -E env PYTHONPATH=${PROJECT_BINARY_DIR}/package
             LD_LIBRARY_PATH=$<TARGET_FILE_DIR:gpu_simulator> RAIDO_BUILD=${PROJECT_BINARY_DIR}
             ${CMAKE_COMMAND} -E chdir ${CMAKE_CURRENT_SOURCE_DIR}
             ${Python_EXECUTABLE} -m unittest ${script})
endforeach()

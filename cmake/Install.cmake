# What `cmake --install` and `cpack` deliver. Included last, once `raido-targets` is complete.

include(CMakePackageConfigHelpers)
set(packaging ${PROJECT_SOURCE_DIR}/packaging)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/raido)

set_target_properties(raido PROPERTIES EXPORT_NAME compiler)
install(TARGETS raido EXPORT raido-targets)

install(EXPORT raido-targets NAMESPACE raido:: DESTINATION ${package_folder})
write_basic_package_version_file(raidoConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${packaging}/raidoConfig.cmake ${PROJECT_BINARY_DIR}/raidoConfigVersion.cmake
        DESTINATION ${package_folder})

# The manual page takes its commands and options from `--help`.
install(CODE "set(RAIDO [[$<TARGET_FILE:raido>]])
              set(VERSION ${PROJECT_VERSION})
              set(OUTPUT [[${PROJECT_BINARY_DIR}/raido.1]])
              include([[${packaging}/Manual.cmake]])")
install(FILES ${PROJECT_BINARY_DIR}/raido.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ TYPE DOC)
install(FILES ${packaging}/completion.bash RENAME raido
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${packaging}/completion.zsh RENAME _raido
        DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)

# Installs a relative link called `futhark` in `folder`. Other arguments are those of `install`.
function(raido_install_link folder)
  file(RELATIVE_PATH target /${folder} /${CMAKE_INSTALL_BINDIR}/raido)
  set(link ${PROJECT_BINARY_DIR}/links/${folder}/futhark)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/links/${folder})
  file(CREATE_LINK ${target} ${link} SYMBOLIC)
  install(FILES ${link} DESTINATION ${folder} ${ARGN})
endfunction()

# Futhark's own compiler may be installed too, so the link beside `raido` must be asked for.
raido_install_link(${CMAKE_INSTALL_LIBEXECDIR}/raido)
raido_install_link(${CMAKE_INSTALL_BINDIR} COMPONENT futhark-link EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The Raido project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Optimising compiler for the Futhark language")
set(CPACK_PACKAGE_DESCRIPTION "Compiles Futhark programs to C, CUDA, HIP, OpenCL and Vulkan.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "gcc | c-compiler, libc6-dev")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS git)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "ocl-icd-libopencl1, libvulkan1, glslang-tools, emscripten")
include(CPack)

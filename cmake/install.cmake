option(BELIEFBENCH_INSTALL "Install the program, the library and its CMake package" ${PROJECT_IS_TOP_LEVEL})
if(NOT BELIEFBENCH_INSTALL)
  return()
endif()

set_target_properties(beliefbench_program PROPERTIES EXPORT_NAME program INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS beliefbench beliefbench_program EXPORT beliefbench)
install(PROGRAMS scripts/compare-revisions.sh scripts/record-revisions.sh TYPE BIN OPTIONAL)
install(DIRECTORY include/beliefbench TYPE INCLUDE)
install(DIRECTORY examples bench/studies DESTINATION ${CMAKE_INSTALL_DATADIR}/beliefbench OPTIONAL)
install(DIRECTORY docs TYPE DOC)
install(FILES README.md TYPE DOC OPTIONAL)

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/beliefbench)
write_basic_package_version_file(beliefbench-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT beliefbench FILE beliefbench-targets.cmake NAMESPACE beliefbench:: DESTINATION ${package_folder})
install(FILES cmake/beliefbench-config.cmake cmake/conda.cmake ${PROJECT_BINARY_DIR}/beliefbench-config-version.cmake
        DESTINATION ${package_folder})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The beliefbench maintainers")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
      "Builds belief networks with real weights, evaluates them exactly, and writes counts, error and time to HDF5.")
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # gnuplot draws the report's figures; the others are for linking the library.
  string(JOIN ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS
      "gnuplot-nox | gnuplot" libhdf5-dev libhwy-dev libfmt-dev libicu-dev libtomlplusplus-dev liblbfgs-dev libre2-dev
      libpugixml-dev)
  include(CPack)
endif()

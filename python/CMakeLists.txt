find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 2.10 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS core/*.cpp)
pybind11_add_module(beliefbench_core NO_EXTRAS ${sources})
beliefbench_configure(beliefbench_core)
set_source_files_properties(${sources} PROPERTIES UNITY_GROUP python)
target_compile_definitions(beliefbench_core PRIVATE BELIEFBENCH_VERSION="${PROJECT_VERSION}")
# Nothing here is hot, and pybind11's templates take long to optimise.
target_compile_options(beliefbench_core PRIVATE $<IF:$<BOOL:${BELIEFBENCH_QUICK}>,-O0,-O1>)
target_link_libraries(beliefbench_core PRIVATE beliefbench fmt::fmt)
target_link_options(beliefbench_core PRIVATE LINKER:--exclude-libs,ALL)
set(package ${CMAKE_CURRENT_BINARY_DIR}/beliefbench)
set_target_properties(beliefbench_core PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH_USE_LINK_PATH ON)

# The package has its own copy of the program, which measures the cases of a study.
file(GLOB scripts CONFIGURE_DEPENDS beliefbench/*.py beliefbench/*.pyi beliefbench/py.typed)
add_custom_target(beliefbench_python ALL
  COMMAND ${CMAKE_COMMAND} -E copy_if_different ${scripts} $<TARGET_FILE:beliefbench_program> ${package}
  DEPENDS beliefbench_core beliefbench_program VERBATIM)

if(SKBUILD)
  install(TARGETS beliefbench_core beliefbench_program DESTINATION beliefbench COMPONENT wheel EXCLUDE_FROM_ALL)
  install(TARGETS beliefbench_program DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT wheel EXCLUDE_FROM_ALL)
endif()

find_package(Catch2 REQUIRED)

add_library(beliefbench_test_support STATIC)
beliefbench_configure(beliefbench_test_support)
beliefbench_add_topic(beliefbench_test_support support)
set_target_properties(beliefbench_test_support PROPERTIES UNITY_BUILD OFF)
target_include_directories(beliefbench_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(beliefbench_test_support PUBLIC
  beliefbench Catch2::Catch2WithMain fmt::fmt HDF5::HDF5 hwy::hwy nlohmann_json::nlohmann_json Boost::headers)
# Optimising Catch2's macros takes longer than running them.
target_compile_options(beliefbench_test_support PUBLIC -O0)
target_compile_definitions(beliefbench_test_support PUBLIC
  BELIEFBENCH_PROGRAM="$<TARGET_FILE:beliefbench_program>" BELIEFBENCH_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
beliefbench_precompile(beliefbench_test_support support/catch.hpp)
get_target_property(precompiled beliefbench_test_support PRECOMPILE_HEADERS)

foreach(topic IN LISTS BELIEFBENCH_TOPICS)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${topic}/*.cpp")
  if(sources)
    add_executable(test_${topic})
    beliefbench_configure(test_${topic})
    beliefbench_add_topic(test_${topic} ${topic})
    target_link_libraries(test_${topic} PRIVATE beliefbench_test_support)
    if(precompiled)
      target_precompile_headers(test_${topic} REUSE_FROM beliefbench_test_support)
    endif()
    add_dependencies(test_${topic} beliefbench_program)
    add_test(NAME ${topic} COMMAND test_${topic})
    # Tests run side by side, and a spinning OpenMP thread would take a core from the others.
    set_tests_properties(${topic} PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive)
  endif()
endforeach()

# Programs with a registry of their own, which tests start.
file(GLOB programs CONFIGURE_DEPENDS programs/*.cpp)
foreach(file IN LISTS programs)
  cmake_path(GET file STEM name)
  add_executable(${name} ${file})
  beliefbench_configure(${name})
  target_compile_options(${name} PRIVATE -O0)
  target_link_libraries(${name} PRIVATE beliefbench)
endforeach()

# Only scripts/fuzz.sh builds this, with Clang.
add_executable(fuzz_readers EXCLUDE_FROM_ALL fuzz/readers.cpp)
beliefbench_configure(fuzz_readers)
target_include_directories(fuzz_readers PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(fuzz_readers PRIVATE beliefbench fmt::fmt -fsanitize=fuzzer)

# These play the user's part with other programs: h5py, pandas, LaTeX, mpirun, CMake.
file(GLOB python_tests CONFIGURE_DEPENDS python/test_*.py)
if(NOT BELIEFBENCH_BUILD_PYTHON)
  list(FILTER python_tests EXCLUDE REGEX "/test_package_[^/]*$")
endif()
foreach(file IN LISTS python_tests)
  cmake_path(GET file STEM name)
  string(REPLACE "test_" "python_" name ${name})
  add_test(NAME ${name} COMMAND ${BELIEFBENCH_PYTHON} -B -m pytest -q -p no:cacheprovider ${file})
  set_property(TEST ${name} PROPERTY LABELS python)
  set_property(TEST ${name} PROPERTY ENVIRONMENT
    BELIEFBENCH_PROGRAM=$<TARGET_FILE:beliefbench_program> BELIEFBENCH_BUILD_DIR=${PROJECT_BINARY_DIR}
    PYTHONPATH=${PROJECT_BINARY_DIR}/python CXX=${CMAKE_CXX_COMPILER} OMP_WAIT_POLICY=passive)
endforeach()
set_property(TEST python_install APPEND PROPERTY LABELS install)

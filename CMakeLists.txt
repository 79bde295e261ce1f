cmake_minimum_required(VERSION 3.22)
# C is enabled because FindHDF5 needs it.
project(beliefbench VERSION 1.0.0 LANGUAGES C CXX
        DESCRIPTION "Exact benchmarks of universal approximators built from stochastic binary units")

option(BELIEFBENCH_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(BELIEFBENCH_BUILD_BENCHMARKS "Build the Google Benchmark suites" ${PROJECT_IS_TOP_LEVEL})
option(BELIEFBENCH_WERROR "Treat warnings as errors" OFF)
option(BELIEFBENCH_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(BELIEFBENCH_UNITY "Compile each topic as one translation unit: faster from scratch" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

add_subdirectory(src)
include(cmake/install.cmake)
if(BELIEFBENCH_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(BELIEFBENCH_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()

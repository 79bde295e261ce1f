include(${CMAKE_CURRENT_LIST_DIR}/conda.cmake)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(HDF5 REQUIRED COMPONENTS C HL)
# Asked for 3.4, Eigen 5 would say that it is not compatible.
find_package(Eigen3 REQUIRED NO_MODULE)
if(Eigen3_VERSION VERSION_LESS 3.4)
  message(FATAL_ERROR "Eigen 3.4 or later is needed, but ${Eigen3_DIR} has ${Eigen3_VERSION}")
endif()
find_package(hwy REQUIRED)
find_package(fmt REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)
find_package(CLI11 REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(nlohmann_json REQUIRED)
# Debian 12 ships Boost's config file, and newer CMake has no FindBoost.
find_package(Boost REQUIRED CONFIG)
# libLBFGS ships no CMake package.
find_library(BELIEFBENCH_LBFGS_LIBRARY lbfgs REQUIRED)
find_path(BELIEFBENCH_LBFGS_INCLUDE_DIR lbfgs.h REQUIRED)

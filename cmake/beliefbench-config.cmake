# The library is static, so a program that links it also links what it uses.
include(CMakeFindDependencyMacro)
# FindHDF5 needs a C compiler, even in a project of C++ alone.
if(NOT CMAKE_C_COMPILER_LOADED)
  enable_language(C)
endif()
include(${CMAKE_CURRENT_LIST_DIR}/conda.cmake)
find_dependency(OpenMP COMPONENTS CXX)
find_dependency(HDF5 COMPONENTS C HL)
find_dependency(hwy)
find_dependency(fmt)
find_dependency(ICU COMPONENTS uc)
find_dependency(tomlplusplus)
find_dependency(pugixml)

include(${CMAKE_CURRENT_LIST_DIR}/beliefbench-targets.cmake)

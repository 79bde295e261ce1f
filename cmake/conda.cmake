# A conda environment's compiler must be given that environment's libraries, but CMake would find the system's first.
if(DEFINED ENV{CONDA_PREFIX})
  set(beliefbench_environment "$ENV{CONDA_PREFIX}")
  cmake_path(IS_PREFIX beliefbench_environment "${CMAKE_CXX_COMPILER}" NORMALIZE beliefbench_uses_conda)
  if(beliefbench_uses_conda)
    list(APPEND CMAKE_PREFIX_PATH "${beliefbench_environment}")
  endif()
endif()

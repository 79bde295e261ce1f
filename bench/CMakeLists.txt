find_package(benchmark REQUIRED)

add_executable(beliefbench_benchmarks)
beliefbench_configure(beliefbench_benchmarks)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
set_source_files_properties(${sources} PROPERTIES UNITY_GROUP bench)
target_sources(beliefbench_benchmarks PRIVATE ${sources})
target_include_directories(beliefbench_benchmarks PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(beliefbench_benchmarks PRIVATE beliefbench benchmark::benchmark OpenMP::OpenMP_CXX)
# The limits are built for this very CPU, unlike the library that is held against them.
set_source_files_properties(limits.cpp PROPERTIES COMPILE_OPTIONS "-O3;-march=native" SKIP_UNITY_BUILD_INCLUSION ON)
beliefbench_add_eigen_product(beliefbench_benchmarks native -O3 -march=native)

# For scripts/check-counts.sh. It has no code for this very CPU, which valgrind might not know.
add_executable(beliefbench_kernels kernels.cpp main.cpp)
beliefbench_configure(beliefbench_kernels)
target_compile_definitions(beliefbench_kernels PRIVATE BELIEFBENCH_ONLY_KERNELS)
target_include_directories(beliefbench_kernels PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(beliefbench_kernels PRIVATE beliefbench benchmark::benchmark OpenMP::OpenMP_CXX)

add_executable(beliefbench_time_network peers/time_network.cpp)
beliefbench_configure(beliefbench_time_network)
target_link_libraries(beliefbench_time_network PRIVATE beliefbench)

add_executable(beliefbench_time_wide peers/time_wide.cpp)
beliefbench_configure(beliefbench_time_wide)
# For its own loop, which is the limit that the library is held against.
set_source_files_properties(peers/time_wide.cpp PROPERTIES
  COMPILE_OPTIONS "-O3;-march=native" SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(beliefbench_time_wide PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(beliefbench_time_wide PRIVATE beliefbench fmt::fmt hwy::hwy)

add_subdirectory(tracking)

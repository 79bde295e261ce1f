# The programs behind the figures in docs/tracking.md. None is installed.

add_executable(beliefbench_simulated_histories simulated_histories.cpp)
beliefbench_configure(beliefbench_simulated_histories)
target_include_directories(beliefbench_simulated_histories PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(beliefbench_simulated_histories PRIVATE beliefbench fmt::fmt)

# The suite's own objects, linked so that calls to one kernel go through planted_slowdown.cpp.
add_executable(beliefbench_benchmarks_planted EXCLUDE_FROM_ALL
  planted_slowdown.cpp $<TARGET_OBJECTS:beliefbench_benchmarks> $<TARGET_OBJECTS:beliefbench_product_native>)
beliefbench_configure(beliefbench_benchmarks_planted)
set(kernel _ZN11beliefbench10evaluation14apply_channelsESt4spanIdLm18446744073709551615EES1_IKNS0_7ChannelELm18446744073709551615EE)
target_compile_definitions(beliefbench_benchmarks_planted PRIVATE BELIEFBENCH_KERNEL_SYMBOL="${kernel}")
target_include_directories(beliefbench_benchmarks_planted PRIVATE ${PROJECT_SOURCE_DIR}/src)
get_target_property(suite_libraries beliefbench_benchmarks LINK_LIBRARIES)
target_link_libraries(beliefbench_benchmarks_planted PRIVATE ${suite_libraries})
target_link_options(beliefbench_benchmarks_planted PRIVATE LINKER:--wrap=${kernel})

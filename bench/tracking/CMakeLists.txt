# The programs behind the figures in docs/tracking.md and docs/history.md. None is installed.

foreach(name simulated_histories simulated_pull_requests replayed_runs)
  add_executable(beliefbench_${name} ${name}.cpp)
  beliefbench_configure(beliefbench_${name})
  target_link_libraries(beliefbench_${name} PRIVATE beliefbench fmt::fmt)
endforeach()
target_include_directories(beliefbench_replayed_runs PRIVATE ${PROJECT_SOURCE_DIR}/tests)

# The suite's own objects, linked so that calls to one kernel go through planted_slowdown.cpp.
set(kernel _ZN11beliefbench10evaluation14apply_channelsESt4spanIdLm18446744073709551615EES1_IKNS0_7ChannelELm18446744073709551615EE)
get_target_property(suite_libraries beliefbench_benchmarks LINK_LIBRARIES)
foreach(percent 0 15)
  set(planted beliefbench_benchmarks_planted_${percent})
  add_executable(${planted} EXCLUDE_FROM_ALL
    planted_slowdown.cpp $<TARGET_OBJECTS:beliefbench_benchmarks> $<TARGET_OBJECTS:beliefbench_product_native>)
  beliefbench_configure(${planted})
  target_compile_definitions(${planted} PRIVATE
    BELIEFBENCH_KERNEL_SYMBOL="${kernel}" BELIEFBENCH_EXTRA_PERCENT=${percent})
  target_include_directories(${planted} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(${planted} PRIVATE ${suite_libraries})
  target_link_options(${planted} PRIVATE LINKER:--wrap=${kernel})
endforeach()

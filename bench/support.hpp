#pragma once

#include <benchmark/benchmark.h>

#include <string>
#include <utility>
#include <vector>

#include "beliefbench/constructions/registry.hpp"
#include "beliefbench/numerics/parallel.hpp"
#include "beliefbench/numerics/random.hpp"
#include "beliefbench/targets/generators.hpp"

namespace beliefbench::bench {

/// Google Benchmark 1.9.5 moved this class out of its internal namespace.
using Registered = decltype(benchmark::RegisterBenchmark("", std::declval<void (*)(benchmark::State&)>()));

/// Real time, and the CPU time of all threads. The last argument, "threads", is OpenMP's team and not the library's.
inline void use_process_times(Registered benchmark) {
  benchmark->UseRealTime()->MeasureProcessCPUTime()->Unit(benchmark::kMicrosecond);
}

inline void count_rate(benchmark::State& state, const std::string& what, double per_iteration) {
  state.counters[what + "_per_second"] = {per_iteration, benchmark::Counter::kIsIterationInvariantRate};
}

inline std::vector<double> random_values(std::size_t count) {
  Random random(1);
  std::vector<double> values(count);
  for (double& value : values) value = random.uniform();
  return values;
}

/// A target that the construction accepts.
inline Kernel target_for(const std::string& construction, int k, int n) {
  return generate_target(construction == "discriminator" ? "boolean" : "dirichlet", k, n, 1);
}

/// At the default tolerance.
inline std::unique_ptr<Network> build_network(const std::string& construction, int k, int n) {
  return builtin_constructions().get(construction)->build(target_for(construction, k, n), {}).network;
}

void register_fitting();
void register_kernels();
void register_limits();
void register_networks();

}  // namespace beliefbench::bench

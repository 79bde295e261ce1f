#include "study/provenance.hpp"
#include "support.hpp"

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  const beliefbench::RunRow run = beliefbench::describe_run({});
  benchmark::AddCustomContext("cpu", run.cpu);
  benchmark::AddCustomContext("simd_target", run.simd_target);
  benchmark::AddCustomContext("compiler", run.compiler);
  benchmark::AddCustomContext("build_type", run.build_type);
  if (!run.commit.empty()) benchmark::AddCustomContext("commit", run.commit);
  beliefbench::bench::register_kernels();
#ifndef BELIEFBENCH_ONLY_KERNELS
  beliefbench::bench::register_fitting();
  beliefbench::bench::register_limits();
  beliefbench::bench::register_networks();
#endif
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return 0;
}

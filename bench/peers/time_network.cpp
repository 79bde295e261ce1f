// Times the evaluator as the peers are timed: on a network file that is already in memory, the best of repeated runs.
// Prints the seconds, the error bound and the method, and saves the kernel.

#include <algorithm>
#include <cstdio>
#include <exception>

#include "beliefbench/evaluation/evaluate.hpp"
#include "beliefbench/io/kernel_file.hpp"
#include "beliefbench/io/network_file.hpp"
#include "beliefbench/numerics/parallel.hpp"
#include "beliefbench/numerics/stopwatch.hpp"
#include "beliefbench/text/parse.hpp"

int main(int argc, char** argv) try {
  using namespace beliefbench;
  if (argc != 5) {
    std::fputs("usage: beliefbench_time_network NETWORK.h5 KERNEL.h5 THREADS SECONDS\n", stderr);
    return 2;
  }
  const StoredNetwork network = StoredNetwork::copy_of(*open_network_file(argv[1]));
  set_thread_count(static_cast<int>(parse_integer(argv[3], "THREADS", 1, 4096)));
  const double duration = parse_positive(argv[4], "SECONDS");
  Evaluation result;
  double best = std::numeric_limits<double>::infinity();
  for (const Stopwatch total; total.seconds() < duration || result.method.empty();) {
    const Stopwatch watch;
    result = evaluate(network);
    best = std::min(best, watch.seconds());
  }
  write_kernel_file(argv[2], result.kernel);
  std::printf("%.9g %.9g %s\n", best, result.error_bound, result.method.c_str());
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}

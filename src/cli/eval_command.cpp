#include <fmt/core.h>

#include "beliefbench/io/kernel_file.hpp"
#include "beliefbench/io/network_file.hpp"
#include "cli/command.hpp"
#include "cli/network_figures.hpp"
#include "cli/network_options.hpp"
#include "cli/target_options.hpp"

namespace beliefbench::cli {
namespace {

int run_eval(const Invocation& invocation) {
  const EvaluationOptions options = apply_evaluation_options(invocation);
  const std::unique_ptr<Network> network = open_network_file(invocation.get_or("network", ""));
  require_network_bits(invocation, *network);
  check_output(invocation, kernel_format(), {"network", "--target", "--test"});
  const int kernels = 1 + (invocation.has("--target") ? 1 : 0) + (invocation.has("--test") ? 1 : 0);
  require_memory("the network's kernel", kernels * bytes_of_kernel(network->k(), network->n()), options);
  std::optional<Kernel> target;
  if (invocation.has("--target")) target = load_target_for(invocation, *network);
  const std::optional<Kernel> test_counts = load_held_out(invocation, "--test", {network->k(), network->n()});

  const Evaluation evaluation = evaluate(*network, options);
  if (const auto output = invocation.get("--out")) write_kernel_file(*output, evaluation);

  print_network_size(*network);
  print_figure("method", evaluation.method);
  print_figure("eval_seconds", fmt::format("{:.3g}", evaluation.eval_seconds));
  print_figure("error_bound", evaluation.error_bound);
  if (target) print_errors(*target, evaluation);
  if (test_counts) print_log_likelihood("test_log_likelihood", *test_counts, evaluation);
  return kSuccess;
}

}  // namespace

Command eval_command() {
  return {"eval", "Compute the kernel of a network file exactly, and its error against a target",
          with_evaluation_options(with_sample_options({
              {"network", "The network file", Option::kRequired},
              {"--target",
               "A generator, or a file of samples, counts or a kernel, to measure the error against (default: none)"},
              {"--seed", "The generator's seed (default: 1)"},
              {"--n", "Output bits, which must be the network's"},
              {"--k", "Input bits, which must be the network's"},
              {"--test", "Held-out samples, for their mean log-likelihood in nats (default: none)"},
              {"--out", "The kernel file to write (default: none)"},
          })),
          run_eval};
}

}  // namespace beliefbench::cli

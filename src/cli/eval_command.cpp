#include <fmt/core.h>

#include "beliefbench/evaluation/distance.hpp"
#include "beliefbench/io/kernel_file.hpp"
#include "beliefbench/io/network_file.hpp"
#include "beliefbench/model/errors.hpp"
#include "beliefbench/model/likelihood.hpp"
#include "beliefbench/model/text.hpp"
#include "beliefbench/targets/generators.hpp"
#include "cli/command.hpp"
#include "cli/network_options.hpp"
#include "cli/target_options.hpp"

namespace beliefbench::cli {
namespace {

void require_network_bits(const Invocation& invocation, const std::string& flag, int bits) {
  const std::optional<std::string> text = invocation.get(flag);
  if (text && parse_integer(*text, flag, 0, kMaxKernelBits) != bits) {
    throw InputError(fmt::format("{}: '{}' does not match the network, which has {}", flag, *text, bits));
  }
}

Kernel after_warnings(LoadedTarget loaded) {
  print_warnings(loaded.warnings);
  return std::move(loaded.kernel);
}

std::optional<Kernel> load_eval_target(const Invocation& invocation, const Network& network) {
  if (!invocation.has("--target")) return std::nullopt;
  const TargetRequest request = target_request(invocation);
  LoadedTarget loaded = load_target(request, network.k(), network.n(), target_seed(invocation));
  if (const auto own = own_shape(request, network.k()); own && own->n > network.n() && !invocation.has("--n")) {
    loaded.warnings.push_back(
        fmt::format("{}: the network has {} outputs, so it is compared with the first {} of {} columns", request.target,
                    network.n(), network.n(), own->n));
  }
  return after_warnings(std::move(loaded));
}

std::optional<Kernel> load_test_counts(const Invocation& invocation, const Network& network) {
  const std::optional<std::string> path = invocation.get("--test");
  if (!path) return std::nullopt;
  return after_warnings(load_held_out_counts(target_request(invocation), *path, network.k(), network.n()));
}

std::string_view caveat_on_logarithm(const Evaluation& evaluation, double least_supported) {
  if (evaluation.dropped_mass == 0 || evaluation.dropped_mass < least_supported) return {};
  return "rests on dropped mass, which error_bound does not cover in logarithms; a lower --resolution drops less";
}

void print_errors(const Kernel& target, const Evaluation& evaluation) {
  const Distance error = distance(target, evaluation.kernel);
  print_figure("target_hash", kernel_hash(target));
  print_figure("error_tv", error.tv);
  print_figure("error_tv_mean", error.tv_mean);
  print_figure("error_kl", error.kl, caveat_on_logarithm(evaluation, error.least_supported));
  print_figure("error_max_abs", error.max_abs);
}

int run_eval(const Invocation& invocation) {
  const EvaluationOptions options = apply_evaluation_options(invocation);
  const std::unique_ptr<Network> network = open_network_file(invocation.get_or("network", ""));
  require_network_bits(invocation, "--k", network->k());
  require_network_bits(invocation, "--n", network->n());
  check_output(invocation, {"network", "--target", "--test"});
  const int kernels = 1 + (invocation.has("--target") ? 1 : 0) + (invocation.has("--test") ? 1 : 0);
  require_memory("the network's kernel", kernels * bytes_of_kernel(network->k(), network->n()), options);
  const std::optional<Kernel> target = load_eval_target(invocation, *network);
  const std::optional<Kernel> test_counts = load_test_counts(invocation, *network);

  const Evaluation evaluation = evaluate(*network, options);
  if (const auto output = invocation.get("--out")) write_kernel_file(*output, evaluation);

  print_network_size(*network);
  print_figure("method", evaluation.method);
  print_figure("eval_seconds", fmt::format("{:.3g}", evaluation.eval_seconds));
  print_figure("error_bound", evaluation.error_bound);
  if (target) print_errors(*target, evaluation);
  if (test_counts) {
    const Likelihood likelihood = log_likelihood(*test_counts, evaluation.kernel);
    print_figure("test_log_likelihood", likelihood.mean_log,
                 caveat_on_logarithm(evaluation, likelihood.least_supported));
  }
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

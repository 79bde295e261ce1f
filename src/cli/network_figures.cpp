#include "cli/network_figures.hpp"

#include <fmt/core.h>

#include "beliefbench/evaluation/distance.hpp"
#include "beliefbench/model/errors.hpp"
#include "beliefbench/model/likelihood.hpp"
#include "beliefbench/model/text.hpp"
#include "beliefbench/targets/generators.hpp"
#include "cli/network_options.hpp"
#include "cli/target_options.hpp"

namespace beliefbench::cli {
namespace {

void require_bits(const Invocation& invocation, const std::string& flag, int bits) {
  const std::optional<std::string> text = invocation.get(flag);
  if (text && parse_integer(*text, flag, 0, kMaxKernelBits) != bits) {
    throw InputError(fmt::format("{}: '{}' does not match the network, which has {}", flag, *text, bits));
  }
}

Kernel after_warnings(LoadedTarget loaded) {
  print_warnings(loaded.warnings);
  return std::move(loaded.kernel);
}

std::string_view caveat_on_logarithm(const Evaluation& evaluation, double least_supported) {
  if (evaluation.dropped_mass == 0 || evaluation.dropped_mass < least_supported) return {};
  return "rests on dropped mass, which error_bound does not cover in logarithms; a lower --resolution drops less";
}

}  // namespace

void require_network_bits(const Invocation& invocation, const Network& network) {
  require_bits(invocation, "--k", network.k());
  require_bits(invocation, "--n", network.n());
}

Kernel load_target_for(const Invocation& invocation, const Network& network) {
  const TargetRequest request = target_request(invocation);
  LoadedTarget loaded = load_target(request, network.k(), network.n(), target_seed(invocation));
  if (const auto own = own_shape(request, network.k()); own && own->n > network.n() && !invocation.has("--n")) {
    loaded.warnings.push_back(
        fmt::format("{}: the network has {} outputs, so it is compared with the first {} of {} columns", request.target,
                    network.n(), network.n(), own->n));
  }
  return after_warnings(std::move(loaded));
}

std::optional<Kernel> load_held_out(const Invocation& invocation, const std::string& flag, KernelShape shape) {
  const std::optional<std::string> path = invocation.get(flag);
  if (!path) return std::nullopt;
  return after_warnings(load_held_out_counts(target_request(invocation), *path, shape.k, shape.n));
}

void print_errors(const Kernel& target, const Evaluation& evaluation) {
  const Distance error = distance(target, evaluation.kernel);
  print_figure("target_hash", kernel_hash(target));
  print_figure("error_tv", error.tv);
  print_figure("error_tv_mean", error.tv_mean);
  print_figure("error_kl", error.kl, caveat_on_logarithm(evaluation, error.least_supported));
  print_figure("error_max_abs", error.max_abs);
}

void print_log_likelihood(std::string_view name, const Kernel& counts, const Evaluation& evaluation) {
  const Likelihood likelihood = log_likelihood(counts, evaluation.kernel);
  print_figure(name, likelihood.mean_log, caveat_on_logarithm(evaluation, likelihood.least_supported));
}

}  // namespace beliefbench::cli

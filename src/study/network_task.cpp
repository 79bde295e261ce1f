#include "study/network_task.hpp"

#include <fmt/format.h>

#include "beliefbench/evaluation/distance.hpp"
#include "beliefbench/model/errors.hpp"
#include "beliefbench/model/likelihood.hpp"
#include "beliefbench/targets/generators.hpp"
#include "io/output_check.hpp"
#include "model/limits.hpp"
#include "study/case_options.hpp"

namespace beliefbench {

namespace {

std::string caveat_on_logarithm(const Evaluation& evaluation, double least_supported) {
  if (!rests_on_dropped(evaluation, least_supported)) return {};
  return "rests on dropped mass, which error_bound does not cover in logarithms; a lower resolution drops less";
}

}  // namespace

NetworkTask::NetworkTask(Task task, const NetworkOptions& options, const Registry& registry)
    : grid(task, options.settings, registry),
      row(grid.combinations().front()),
      request(grid.targets().front()),
      options_(options) {
  if (row.threads > 0) set_thread_count(static_cast<int>(row.threads));
}

void NetworkTask::warn(const std::string& warning) const {
  if (options_.on_warning && !warning.empty()) options_.on_warning(warning);
}

void NetworkTask::check_stop() const {
  if (options_.stop_requested && options_.stop_requested()) throw Cancelled();
}

CheckpointScope NetworkTask::within_limits(double seconds) const {
  return CheckpointScope([this, seconds] {
    check_stop();
    const double now = since_start_.seconds();
    if (now > seconds) throw stopped_at_time_limit(row.max_seconds);
    if (now - memory_checked_at_ < 0.05 || row.max_memory < 0) return;
    memory_checked_at_ = now;
    if (peak_resident_bytes("self") - bytes_before_ > row.max_memory) throw stopped_at_memory_limit(row.max_memory);
  });
}

void NetworkTask::check_out(const FileFormat& format, std::vector<std::filesystem::path> inputs) const {
  if (!is_generator(request.target)) inputs.emplace_back(request.target);
  for (const char* setting : {"test", "validation"}) inputs.emplace_back(grid.one(setting).value_or(""));
  if (const auto out = grid.one("out")) check_output(*out, format, inputs);
}

void NetworkTask::require_memory(std::string_view work, double bytes) const {
  Limits{static_cast<double>(row.max_memory)}.require(work, bytes);
}

KernelShape NetworkTask::shape(const Network* network) const {
  if (network == nullptr) return shape(std::nullopt);
  return shape(KernelShape{network->k(), network->n()});
}

KernelShape NetworkTask::shape(std::optional<KernelShape> network) const {
  const auto bits = [&](const char* name, int of_network) -> std::optional<int> {
    const std::optional<std::int64_t> given = grid.one<std::int64_t>(name);
    if (network && given && given != of_network) {
      throw InputError(
          fmt::format("{}: '{}' does not match the network, which has {}", field_name(name), *given, of_network));
    }
    return given;
  };
  const std::optional<int> k = bits("k", network ? network->k : 0);
  const std::optional<int> n = bits("n", network ? network->n : 0);
  if (network) return *network;
  const Kernel* const given = options_.target;
  const std::optional<KernelShape> own = given != nullptr ? KernelShape{given->k(), given->n()} : own_shape(request, k);
  if (!own && !n)
    throw InputError(
        fmt::format("{} is needed: the target '{}' has no size of its own", field_name("n"), request.target));
  const KernelShape fallback = own.value_or(KernelShape{});
  const KernelShape chosen{k.value_or(fallback.k), n.value_or(fallback.n)};
  if (chosen.k + chosen.n <= kMaxKernelBits) return chosen;
  throw TooLarge(fmt::format(
      "{}: k = {} and n = {} are too large: the limit on n + k is {}{}", request.target, chosen.k, chosen.n,
      kMaxKernelBits, own ? fmt::format("; pick columns with {} or {}", field_name("n"), field_name("outputs")) : ""));
}

LoadedTarget NetworkTask::after_warnings(LoadedTarget loaded) const {
  for (const std::string& warning : loaded.warnings) warn(warning);
  return loaded;
}

LoadedTarget NetworkTask::target(KernelShape shape) const {
  if (const Kernel* const given = options_.target) {
    if (shape != KernelShape{given->k(), given->n()}) {
      throw InputError(fmt::format("{} has k = {} and n = {}, but k = {} and n = {} are needed", field_name("target"),
                                   given->k(), given->n(), shape.k, shape.n));
    }
    if (!idle_setting_warnings(request).empty())
      warn("the target is a kernel, so a choice of columns or a pseudocount does not change it");
    return {*given, {}};
  }
  LoadedTarget loaded = load_target(request, shape.k, shape.n, row.seed);
  note_surplus_columns(request, shape, loaded);
  return after_warnings(std::move(loaded));
}

void NetworkTask::note_surplus_columns(const TargetRequest& source, KernelShape shape, LoadedTarget& loaded) const {
  const std::optional<KernelShape> own = own_shape(source, shape.k);
  if (!own || own->n <= shape.n || grid.was_given("n")) return;
  loaded.warnings.push_back(
      fmt::format("{0}: the network has {1} outputs, so it is compared with the first {1} of {2} columns",
                  source.target, shape.n, own->n));
}

std::optional<Kernel> NetworkTask::held_out(const std::string& setting, KernelShape shape) const {
  const std::optional<std::string> path = grid.one(setting);
  if (!path) return std::nullopt;
  LoadedTarget loaded = load_held_out_counts(request, *path, shape.k, shape.n);
  // Beside a file of samples it takes that file's columns.
  if (target_kind(request.target) != TargetKind::kSampleFile) {
    TargetRequest alone = request;
    alone.target = *path;
    note_surplus_columns(alone, shape, loaded);
  }
  return after_warnings(std::move(loaded)).kernel;
}

void NetworkTask::add(std::string name, Cell value, std::string caveat) {
  summary.figures.push_back({std::move(name), std::move(value), std::move(caveat)});
}

std::unique_ptr<Network> NetworkTask::format_weights(std::unique_ptr<Network> network, const Kernel* target) {
  if (format_.is_open()) {
    if (target == nullptr)
      throw InputError(field_name("precision") + " minimal needs a " + field_name("target") + " to meet");
    warn(format_.settle(*network, *target));
  }
  return format_.apply(std::move(network));
}

void NetworkTask::add_size(const Network& network) {
  const NetworkSize size = size_of(network);
  add("network_kind", name_of(network_kind(network.rbm() != nullptr)));
  add("k", network.k());
  add("n", network.n());
  add("layers", size.layers);
  add("max_width", size.max_width);
  add("hidden_units", size.hidden_units);
  add("parameters", size.parameters);
  if (format_.weight_bits() < 0) return;
  add("weight_bits", format_.weight_bits());
  add("total_bits", format_.total_bits(size.parameters));
}

void NetworkTask::add_errors(const Kernel& target, const Evaluation& evaluation) {
  const Distance error = distance(target, evaluation.kernel);
  add("target_hash", kernel_hash(target));
  add("error_tv", error.tv);
  add("error_tv_mean", error.tv_mean);
  add("error_kl", error.kl, caveat_on_logarithm(evaluation, error.least_supported));
  add("error_max_abs", error.max_abs);
}

void NetworkTask::add_likelihood(std::string name, const std::optional<Kernel>& counts, const Evaluation& evaluation) {
  if (!counts) return;
  const Likelihood likelihood = log_likelihood(*counts, evaluation.kernel);
  add(std::move(name), likelihood.mean_log, caveat_on_logarithm(evaluation, likelihood.least_supported));
}

}  // namespace beliefbench

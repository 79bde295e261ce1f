#include "study/network_task.hpp"

#include <fmt/format.h>

#include <cmath>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/targets/generators.hpp"
#include "io/output_check.hpp"
#include "model/limits.hpp"

namespace beliefbench {

NetworkTask::NetworkTask(Task task, const NetworkOptions& options, const Registry& registry)
    : grid(task, options.settings, registry),
      row(grid.combinations().front()),
      request(task == Task::kHardest ? TargetRequest() : grid.targets().front()),
      options_(options) {
  if (row.threads > 0) set_thread_count(static_cast<int>(row.threads));
  if (const auto held = options.samples.find("target"); held != options.samples.end()) {
    request.target = held->second.name;
    request.held = held->second.held;
  }
  if (task != Task::kEval || has_target()) row.target = request.target;
  row.pseudocount = request.pseudocount;
}

void NetworkTask::warn(const std::string& warning) const {
  if (options_.on_warning && !warning.empty()) options_.on_warning(warning);
}

void NetworkTask::check_stop() const {
  if (options_.stop_requested && options_.stop_requested()) throw Cancelled();
}

void NetworkTask::enforce_limits(double seconds) {
  limits_.emplace([this, seconds, limit = row.max_seconds] {
    check_stop();
    const double now = since_start_.seconds();
    if (now > seconds) throw stopped_at_time_limit(limit);
    if (now - memory_checked_at_ < 0.05 || row.max_memory < 0) return;
    memory_checked_at_ = now;
    if (peak_resident_bytes("self") - bytes_before_ > row.max_memory) throw stopped_at_memory_limit(row.max_memory);
  });
}

void NetworkTask::check_out(const FileFormat& format, std::vector<std::filesystem::path> inputs,
                            const std::string& setting) const {
  if (!is_generator(request.target)) inputs.emplace_back(request.target);
  for (const char* held_out : {"test", "validation"}) inputs.emplace_back(grid.one(held_out).value_or(""));
  if (const auto out = grid.one(setting)) check_output(*out, format, inputs);
}

void NetworkTask::require_memory(std::string_view work, double bytes) const {
  Limits{static_cast<double>(row.max_memory)}.require(work, bytes);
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
  return {k.value_or(fallback.k), n.value_or(fallback.n)};
}

bool NetworkTask::choose_route(KernelShape shape, const Blueprint& blueprint) {
  row.k = shape.k;
  row.n = shape.n;
  return goes_by_samples(row, blueprint, options_.target == nullptr && target_kind(request) == TargetKind::kSampleFile);
}

CaseInputs NetworkTask::read_data(KernelShape shape, BitColumns like, bool keeps_test_rows) {
  row.k = shape.k;
  row.n = shape.n;
  request.like = std::move(like);
  DataRequest data(grid, request, shape);
  data.keeps_test_rows = keeps_test_rows;
  if (options_.samples.contains("test")) data.test = options_.samples.at("test");
  if (options_.samples.contains("validation")) data.validation = options_.samples.at("validation");
  CaseInputs inputs = read_inputs(data, [&](const std::string& warning) { warn(warning); });
  const Kernel* const given = options_.target;
  for (const std::string& warning : row.target.empty() ? std::vector<std::string>() : idle_setting_warnings(request))
    warn(given != nullptr ? "the target is a kernel, so a choice of columns or a pseudocount does not change it"
                          : warning);
  if (given == nullptr) return inputs;
  if (shape != KernelShape{given->k(), given->n()}) {
    throw InputError(fmt::format("{} has k = {} and n = {}, but k = {} and n = {} are needed", field_name("target"),
                                 given->k(), given->n(), shape.k, shape.n));
  }
  inputs.target = *given;
  return inputs;
}

void NetworkTask::add(std::string name, Cell value, std::string caveat) {
  summary.figures.push_back({std::move(name), std::move(value), std::move(caveat)});
}

void NetworkTask::add_likelihood(std::string name, double value) {
  if (std::isnan(value)) return;
  add(std::move(name), value,
      row.log_error_bound < kNotableLogError
          ? ""
          : "may be off by log_error_bound, as when it rests on dropped mass; a lower resolution drops less");
}

void NetworkTask::add_size() {
  add("network_kind", name_of(row.network_kind));
  add("k", row.k);
  add("n", row.n);
  add("layers", row.layers);
  add("max_width", row.max_width);
  add("hidden_units", row.hidden_units);
  add("parameters", row.parameters);
  if (row.weight_bits < 0) return;
  add("used_precision", row.used_precision);
  add("weight_bits", row.weight_bits);
  add("total_bits", row.total_bits);
}

void NetworkTask::add_distances() {
  const bool is_loose = !(row.error_bound <= kLoosestBound);
  add("error_bound", row.error_bound,
      is_loose ? fmt::format("is over {}, so the kernel and the figures that it does not support are left out",
                             kLoosestBound)
               : "");
  if (!row.target_hash.empty()) add("target_hash", row.target_hash);
  const auto add_distance = [&](const char* name, double value) {
    if (is_loose ? value > row.error_bound : !std::isnan(value)) add(name, value);
  };
  add_distance("error_tv", row.error_tv);
  add_distance("error_tv_mean", row.error_tv_mean);
  if (!std::isnan(row.error_kl)) {
    add("error_kl", row.error_kl,
        row.kl_rests_on_dropped == 1
            ? "rests on dropped mass, which error_bound does not cover in logarithms; a lower resolution drops less"
            : "");
  }
  add_distance("error_max_abs", row.error_max_abs);
}

void NetworkTask::add_errors() {
  if (!std::isnan(row.error_bound)) add_distances();
  if (!std::isnan(row.log_error_bound)) {
    add("log_error_bound", row.log_error_bound,
        row.log_error_bound <= kLoosestBound
            ? ""
            : fmt::format("is over {}, so a logarithm may be far off, or left out", kLoosestBound));
  }
  if (!std::isnan(row.log_partition)) add("log_partition", row.log_partition);
  add_likelihood("train_log_likelihood", row.train_log_likelihood);
  add_likelihood("test_log_likelihood", row.test_log_likelihood);
}

NetworkSummary NetworkTask::finish(Measured measured) {
  warn(row.message);
  summary.network = std::move(measured.network);
  summary.log_likelihoods = std::move(measured.test_rows);
  if (row.error_bound <= kLoosestBound && measured.evaluation.kernel.n() > 0)
    summary.kernel = std::move(measured.evaluation.kernel);
  return std::move(summary);
}

}  // namespace beliefbench

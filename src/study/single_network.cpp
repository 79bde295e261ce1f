#include "beliefbench/study/single_network.hpp"

#include <fmt/format.h>

#include "beliefbench/evaluation/evaluate.hpp"
#include "beliefbench/io/network_file.hpp"
#include "beliefbench/study/auto_resolution.hpp"
#include "beliefbench/study/file_construction.hpp"
#include "beliefbench/study/minimal_sharpness.hpp"
#include "beliefbench/targets/generators.hpp"
#include "io/file_formats.hpp"
#include "io/output_check.hpp"
#include "model/limits.hpp"
#include "numerics/checkpoint.hpp"
#include "study/case_options.hpp"
#include "study/network_task.hpp"

namespace beliefbench {

namespace {

NetworkSummary evaluate_opened(const std::function<std::unique_ptr<Network>()>& open,
                               const std::vector<std::filesystem::path>& inputs, const NetworkOptions& options) {
  NetworkTask task(Task::kEval, options);
  const CheckpointScope limited = task.within_limits(task.row.max_seconds);
  task.summary.network = open();
  const KernelShape shape = task.shape(task.summary.network.get());
  task.check_out(kernel_format(), inputs);
  const int kernels = 1 + (task.has_target() ? 1 : 0) + (task.grid.was_given("test") ? 1 : 0);
  task.require_memory("the network's kernel", kernels * kernel_bytes(shape.k, shape.n));
  std::optional<Kernel> target;
  if (task.has_target()) target = task.target(shape).kernel;
  const std::optional<Kernel> test = task.held_out("test", shape);

  task.summary.network = task.format_weights(std::move(task.summary.network), target ? &*target : nullptr);

  const EvaluationOptions limits = evaluation_options_of(task.row);
  Evaluation evaluation = target && may_coarsen(task.row, test.has_value())
                              ? evaluate_as_needed(*task.summary.network, *target, std::nullopt, limits)
                              : evaluate(*task.summary.network, limits);
  if (const auto out = task.grid.one("out")) write_kernel_file(*out, evaluation);

  task.add_size(*task.summary.network);
  task.add("method", evaluation.method);
  task.add("eval_seconds", evaluation.eval_seconds);
  task.add("error_bound", evaluation.error_bound);
  if (target) task.add_errors(*target, evaluation);
  task.add_likelihood("test_log_likelihood", test, evaluation);
  task.summary.kernel = std::move(evaluation.kernel);
  return std::move(task.summary);
}

}  // namespace

NetworkSummary make_target(const NetworkOptions& options) {
  NetworkTask task(Task::kTarget, options);
  const CheckpointScope stoppable([&] { task.check_stop(); });
  task.check_out(kernel_format());
  LoadedTarget loaded = task.target(task.shape());
  const Kernel& target = task.summary.kernel.emplace(std::move(loaded.kernel));
  if (const auto out = task.grid.one("out")) write_kernel_file(*out, target);
  task.add("k", target.k());
  task.add("n", target.n());
  task.add("target_hash", kernel_hash(target));
  if (const auto& reading = loaded.reading) {
    task.add("rows", reading->rows);
    task.add("counts", reading->counts_column.empty() ? "none: each row is one sample" : reading->counts_column);
    task.add("samples", reading->samples);
    task.add("distinct_patterns", reading->distinct_patterns);
    for (std::size_t bit = 0; bit < reading->inputs.size(); ++bit)
      task.add(fmt::format("y{}", bit), reading->inputs[bit]);
    for (std::size_t bit = 0; bit < reading->outputs.size(); ++bit)
      task.add(fmt::format("x{}", bit), reading->outputs[bit]);
  }
  return std::move(task.summary);
}

NetworkSummary build_network(const NetworkOptions& options, const Registry& registry) {
  NetworkTask task(Task::kBuild, options, registry);
  const auto construction = registry.get(task.row.construction);
  BuildOptions build = build_options_of(task.row);
  build.max_seconds = task.row.max_seconds;
  const std::string& name = task.row.construction;
  task.check_out(network_file_format(),
                 {name.starts_with(kNetworkFilePrefix) ? name.substr(kNetworkFilePrefix.size()) : ""});

  const KernelShape shape = task.shape(construction->only_shape());
  const Blueprint blueprint = construction->blueprint(shape.k, shape.n);
  // A search keeps its own time, and settles for what it has.
  const CheckpointScope limited =
      task.within_limits(blueprint.searches ? std::numeric_limits<double>::infinity() : task.row.max_seconds);
  task.require_memory("the network", kernel_bytes(shape.k, shape.n) + (build.budget ? 0 : blueprint.build_bytes));
  const Kernel target = task.target(shape).kernel;
  if (blueprint.origin == SizeOrigin::kRefuted) task.warn(blueprint.note);
  if (task.row.asked_sharpness == kMinimalSharpness) {
    build.sharpness =
        minimal_sharpness(*construction, target, build, evaluation_options_of(task.row), may_coarsen(task.row, false));
    if (!build.sharpness) task.warn(kNoSharpnessFound);
  }
  BuiltNetwork built = construction->build(target, build);
  task.warn(built.remark);
  built.network = task.format_weights(std::move(built.network), &target);
  if (const auto out = task.grid.one("out")) write_network_file(*out, *built.network);

  task.add("construction", construction->name());
  task.add("target_hash", kernel_hash(target));
  task.add_size(*built.network);
  task.add("sharpness", built.sharpness);
  task.summary.network = std::move(built.network);
  return std::move(task.summary);
}

NetworkSummary evaluate_network(const std::filesystem::path& network, const NetworkOptions& options) {
  return evaluate_opened([&] { return open_network_file(network); }, {network}, options);
}

NetworkSummary evaluate_network(std::shared_ptr<const Network> network, const NetworkOptions& options) {
  return evaluate_opened([&] { return shared_view(std::move(network)); }, {}, options);
}

void save_network(const std::filesystem::path& path, const Network& network,
                  const std::function<bool()>& stop_requested) {
  const CheckpointScope stoppable([&] {
    if (stop_requested && stop_requested()) throw Cancelled();
  });
  check_output(path, network_file_format(), {});
  write_network_file(path, network);
}

}  // namespace beliefbench

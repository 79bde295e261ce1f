#include "beliefbench/study/single_network.hpp"

#include <numeric>

#include "beliefbench/io/network_file.hpp"
#include "beliefbench/study/file_construction.hpp"
#include "beliefbench/targets/generators.hpp"
#include "io/file_formats.hpp"
#include "io/output_check.hpp"
#include "model/limits.hpp"
#include "model/unit_names.hpp"
#include "study/network_task.hpp"

namespace beliefbench {

namespace {

constexpr double kNoTimeLimit = std::numeric_limits<double>::infinity();

NetworkSummary evaluate_opened(const std::function<std::unique_ptr<Network>()>& open,
                               const std::vector<std::filesystem::path>& inputs, const NetworkOptions& options) {
  NetworkTask task(Task::kEval, options);
  task.enforce_limits(task.row.max_seconds);
  std::unique_ptr<Network> network = open();
  const KernelShape shape = task.shape(shape_of_kernel(*network));
  task.check_out(kernel_format(), inputs);
  const bool has_test = task.grid.was_given("test") || options.samples.contains("test");
  task.require_memory("the network's kernel",
                      (1 + (task.has_target() ? 1 : 0) + (has_test ? 1 : 0)) * kernel_bytes(shape.k, shape.n));
  CaseKernels kernels = task.read_data(shape, network->columns);
  const auto as_it_is = [&](const Kernel&, const BuildOptions&) { return BuiltNetwork{std::move(network)}; };
  Measured measured = measure(task.row, task.row, std::move(kernels), as_it_is, Goal::kEvaluate);
  if (const auto out = task.grid.one("out")) write_kernel_file(*out, measured.evaluation);

  task.add_size();
  task.add("method", task.row.method);
  task.add_timing("eval_seconds", task.row.eval_seconds);
  task.add_errors();
  return task.finish(std::move(measured));
}

void add_reading(NetworkTask& task, const Samples& samples) {
  task.add("rows", samples.rows_read);
  task.add("counts", samples.counts_label.empty() ? "none: each row is one sample" : samples.counts_label);
  task.add("samples", std::accumulate(samples.counts.begin(), samples.counts.end(), 0.0));
  task.add("distinct_patterns", std::int64_t{std::ssize(samples.counts)});
  for (int bit = 0; bit < std::ssize(samples.labels); ++bit)
    task.add(visible_unit_name(bit, samples.k), samples.labels[bit]);
}

}  // namespace

NetworkSummary make_target(const NetworkOptions& options) {
  NetworkTask task(Task::kTarget, options);
  task.enforce_limits(kNoTimeLimit);
  task.check_out(kernel_format());
  const KernelShape shape = task.shape();
  LoadedTarget loaded = options.target != nullptr ? LoadedTarget{task.read_data(shape, {}).target.value(), {}}
                                                  : load_target(task.request, shape.k, shape.n, task.row.seed);
  for (const std::string& warning : loaded.warnings) task.warn(warning);
  const Kernel& target = task.summary.kernel.emplace(std::move(loaded.kernel));
  if (const auto out = task.grid.one("out")) write_kernel_file(*out, target);
  task.add("k", target.k());
  task.add("n", target.n());
  task.add("target_hash", kernel_hash(target));
  if (loaded.samples) add_reading(task, *loaded.samples);
  return std::move(task.summary);
}

NetworkSummary build_network(const NetworkOptions& options, const Registry& registry) {
  NetworkTask task(Task::kBuild, options, registry);
  const std::string& name = task.row.construction;
  const auto construction = registry.get(name);
  task.check_out(network_file_format(),
                 {name.starts_with(kNetworkFilePrefix) ? name.substr(kNetworkFilePrefix.size()) : ""});

  const KernelShape shape = task.shape(construction->only_shape());
  const Blueprint blueprint = construction->blueprint(shape.k, shape.n);
  task.row.searches = blueprint.searches ? 1 : 0;
  // A search keeps its own time, and settles for what it has.
  task.enforce_limits(blueprint.searches ? kNoTimeLimit : task.row.max_seconds);
  task.require_memory("the network",
                      kernel_bytes(shape.k, shape.n) + (task.row.budget >= 0 ? 0 : blueprint.build_bytes));
  CaseKernels kernels = task.read_data(shape, construction->columns());
  if (blueprint.origin == SizeOrigin::kRefuted) task.warn(blueprint.note);
  Measured measured = measure(task.row, task.row, std::move(kernels),
                              std::bind_front(&Construction::build, construction), Goal::kBuild);
  if (const auto out = task.grid.one("out")) write_network_file(*out, *measured.network);

  task.add("construction", construction->name());
  task.add("target_hash", task.row.target_hash);
  task.add_size();
  task.add("sharpness", task.row.sharpness);
  return task.finish(std::move(measured));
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

#include "beliefbench/study/single_network.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>
#include <utility>

#include "beliefbench/evaluation/log_likelihood.hpp"
#include "beliefbench/io/network_file.hpp"
#include "beliefbench/study/file_construction.hpp"
#include "beliefbench/targets/generators.hpp"
#include "io/file_formats.hpp"
#include "io/output_check.hpp"
#include "model/limits.hpp"
#include "model/unit_names.hpp"
#include "study/network_task.hpp"
#include "system/atomic_file.hpp"

namespace beliefbench {

namespace {

constexpr double kNoTimeLimit = std::numeric_limits<double>::infinity();

/// Whether the kernel costs so little that a test may as well come with its figures.
bool has_cheap_kernel(const Network& network) {
  constexpr std::size_t kFewUnits = 17;
  const std::size_t above = network.depth() == 0 ? 0 : network.width(network.depth() - 1);
  return std::cmp_less(network.k() + network.n(), kFewUnits) && (above <= kFewUnits || above > kMaxSummedUnits);
}

bool evaluates_by_samples(NetworkTask& task, const Network& network, bool may_list_kernel) {
  const KernelShape shape = task.shape(shape_of_kernel(network));
  Blueprint blueprint;
  blueprint.size = size_of(network);
  blueprint.takes_samples = true;
  const bool is_wide = task.choose_route(shape, blueprint);
  if (task.grid.was_given("out")) {
    require_kernel(field_name("out"), shape, field_name("per_sample") + " writes the likelihoods of samples");
    return false;
  }
  if (task.has_target()) return is_wide;
  if (!may_list_kernel) return true;
  if (task.has_test()) return !has_cheap_kernel(network);
  if (network.rbm() == nullptr) require_kernel("without " + field_name("test") + " samples, an evaluation", shape);
  return shape.k + shape.n > kMaxKernelBits;
}

void write_per_sample(const std::filesystem::path& path, const std::vector<double>& values) {
  write_text_file(path, fmt::format("{}\n{}\n", kPerSampleColumn, fmt::join(values, "\n")));
}

NetworkSummary evaluate_opened(const std::function<std::unique_ptr<Network>()>& open,
                               const std::vector<std::filesystem::path>& files, const NetworkOptions& options,
                               bool may_list_kernel = true) {
  NetworkTask task(Task::kEval, options);
  const std::optional<std::string> out = task.grid.one("out");
  const std::optional<std::string> per_sample = task.grid.one("per-sample");
  if (per_sample && !task.has_test())
    throw InputError(fmt::format("{} needs {}: the samples to score", field_name("per_sample"), field_name("test")));
  if (per_sample && out &&
      std::filesystem::weakly_canonical(std::filesystem::absolute(*out)) ==
          std::filesystem::weakly_canonical(std::filesystem::absolute(*per_sample)))
    throw InputError(fmt::format("{} and {} name the same file", field_name("per_sample"), field_name("out")));
  task.enforce_limits(task.row.max_seconds);
  std::unique_ptr<Network> network = open();
  const KernelShape shape = shape_of_kernel(*network);
  const bool by_samples = evaluates_by_samples(task, *network, may_list_kernel);
  task.check_out(kernel_format(), files);
  task.check_out(per_sample_format(), files, "per-sample");
  if (!by_samples)
    task.require_memory("the network's kernel", (task.has_target() ? 2 : 1) * kernel_bytes(shape.k, shape.n));
  CaseInputs inputs = task.read_data(shape, network->columns, per_sample || !may_list_kernel);
  const bool picks_columns = task.grid.was_given("n") || task.grid.was_given("outputs");
  if (!may_list_kernel && inputs.test && inputs.test->surplus_outputs > 0 && !picks_columns) {
    throw InputError(
        fmt::format("the samples have {} columns, but the network has k = {} and n = {}; pick some with {}",
                    shape.k + shape.n + inputs.test->surplus_outputs, shape.k, shape.n, field_name("outputs")));
  }
  const auto as_it_is = [&](const auto&, const BuildOptions&) { return BuiltNetwork{std::move(network)}; };
  Measured measured = measure(task.row, task.row, std::move(inputs),
                              by_samples ? AnyBuilder(SampleBuilder(as_it_is)) : Builder(as_it_is), Goal::kEvaluate,
                              {.on_progress = options.on_progress});
  if (out) write_kernel_file(*out, measured.evaluation);
  if (per_sample) write_per_sample(*per_sample, measured.test_rows);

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
  require_kernel("making a target", shape,
                 is_generator(task.request.target)
                     ? ""
                     : fmt::format("pick columns with {} or {}", field_name("n"), field_name("outputs")));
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
  // A network file that is too wide for the default target needs none.
  if (!task.has_target() && shape.k + shape.n > kMaxKernelBits && construction->only_shape()) task.row.target.clear();
  const bool by_samples = task.choose_route(shape, blueprint);
  task.require_memory("the network", (by_samples ? 0 : kernel_bytes(shape.k, shape.n)) +
                                         (task.row.budget >= 0 ? 0 : blueprint.build_bytes));
  CaseInputs inputs = task.read_data(shape, construction->columns());
  if (blueprint.origin == SizeOrigin::kRefuted) task.warn(blueprint.note);
  Measured measured =
      measure(task.row, task.row, std::move(inputs), builder_of(construction, by_samples), Goal::kBuild);
  if (const auto out = task.grid.one("out")) write_network_file(*out, *measured.network);

  task.add("construction", construction->name());
  if (!task.row.target_hash.empty()) task.add("target_hash", task.row.target_hash);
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

NetworkSummary score_network(std::shared_ptr<const Network> network, const NetworkOptions& options) {
  return evaluate_opened([&] { return shared_view(std::move(network)); }, {}, options, false);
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

#include <fmt/format.h>

#include "beliefbench/fitting/fit.hpp"
#include "beliefbench/io/network_file.hpp"
#include "beliefbench/model/errors.hpp"
#include "beliefbench/study/single_network.hpp"
#include "beliefbench/text/parse.hpp"
#include "fitting/architecture.hpp"
#include "io/file_formats.hpp"
#include "model/limits.hpp"
#include "study/network_task.hpp"

namespace beliefbench {

namespace {

FitOptions fit_options_of(const NetworkTask& task, const NetworkOptions& given) {
  FitOptions options;
  options.restarts = task.grid.one<std::int64_t>("restarts");
  options.iterations = task.grid.one<std::int64_t>("iterations");
  const std::optional<std::string> name = task.grid.one("architecture");
  const auto named = name ? fitting::parse_architecture(*name).objective : std::nullopt;
  options.objective = named.value_or(options.objective);
  if (const auto objective = task.grid.one("objective")) {
    options.objective = fitting::parse_objective(*objective, field_name("objective"));
    if (named && named != options.objective)
      throw InputError(fmt::format("{} is {}, which contradicts '{}'", field_name("objective"), *objective, *name));
  }
  options.seed = task.row.seed;
  options.tolerance = task.row.tolerance;
  options.weight_decays = task.grid.list<double>("weight-decay");
  options.max_seconds = task.row.max_seconds;
  options.max_bytes = static_cast<double>(task.row.max_memory);
  options.on_progress = given.on_fit_progress;
  options.stop_requested = given.stop_requested;
  return options;
}

/// Opens the network to start from. If an architecture is given too, it must describe that network.
std::shared_ptr<const Network> open_start(const NetworkTask& task, std::shared_ptr<const Network> start) {
  const Grid& grid = task.grid;
  const std::string architecture = field_name("architecture");
  const std::string from = field_name("from");
  std::optional<fitting::Architecture> asked;
  if (const auto name = grid.one("architecture")) asked = fitting::parse_architecture(*name);
  const std::optional<std::string> path = grid.one("from");
  if (!path && !start && !asked)
    throw InputError(fmt::format("fit needs {} ({}) or {}", architecture, joined(architecture_forms()), from));
  if (!path && !start) return nullptr;
  // The default target would quietly undo what the network was made for.
  if (!task.has_target())
    throw InputError(fmt::format("{} needs {}: a network does not hold its target", from, field_name("target")));
  if (path) start = open_network_file(*path);
  if (!asked) return start;
  if (asked->restarts || asked->iterations) {
    throw InputError(fmt::format("with {}, give the effort as {} and {}, not in {}", from, field_name("restarts"),
                                 field_name("iterations"), architecture));
  }
  if (const fitting::Shape shape = fitting::shape_of(*start); shape != asked->shape(shape.k, shape.n)) {
    const auto actual = fitting::architecture_of(shape);
    throw InputError(fmt::format("{} is {}, but the network in {} is {}; a fit keeps its start's shape", architecture,
                                 asked->name(), path.value_or(from), actual ? actual->name() : "of another shape"));
  }
  return start;
}

bool fits_by_samples(NetworkTask& task, const Network* start, KernelShape shape) {
  const auto of_start = start != nullptr ? fitting::architecture_of(fitting::shape_of(*start)) : std::nullopt;
  const std::string name = of_start ? of_start->name() : task.grid.one("architecture").value_or("");
  task.row.construction = name.empty() ? "a fit of this shape" : name;
  Registry fitted;
  add_fitted_architectures(fitted);
  const bool by_samples =
      task.choose_route(shape, name.empty() ? Blueprint() : fitted.get(name)->blueprint(shape.k, shape.n));
  if (!by_samples) task.require_memory("the target with its held-out counts", 4 * kernel_bytes(shape.k, shape.n));
  return by_samples;
}

}  // namespace

NetworkSummary fit_network(const NetworkOptions& options) {
  NetworkTask task(Task::kFit, options);
  FitOptions search = fit_options_of(task, options);
  const std::shared_ptr<const Network> start = open_start(task, options.start);
  // The output may be the start, which is read whole before the file is replaced.
  task.check_out(network_file_format());
  const KernelShape shape = task.shape(start ? std::optional(shape_of_kernel(*start)) : std::nullopt);
  const bool by_samples = fits_by_samples(task, start.get(), shape);
  CaseInputs inputs = task.read_data(shape, start ? start->columns : BitColumns());
  const BitColumns columns = start && inputs.columns.empty() ? start->columns : inputs.columns;
  // The search may use all the time, and a little more is worth an exact figure of what it found.
  Case asked = task.row;
  asked.searches = 1;
  asked.max_seconds = 1.1 * asked.max_seconds + 0.5;

  std::shared_ptr<FitResult> result;
  double fit_seconds = 0;
  const auto fit_and_save = [&](const auto& target, const BuildOptions& build) {
    search.validation = build.validation;
    search.validation_samples = build.validation_samples;
    const Stopwatch stopwatch;
    FitResult found =
        start ? fit(*start, target, search) : fit(task.grid.one("architecture").value_or(""), target, search);
    fit_seconds = stopwatch.seconds();
    found.network.columns = columns;
    const std::optional<std::string> out = task.grid.one("out");
    if (out) write_network_file(*out, found.network);
    if (!out) task.check_stop();
    if (!found.remark.empty())
      task.warn(fmt::format("{}; {} has the best weights so far", found.remark, out.value_or("the network")));
    task.check_stop();
    result = std::make_shared<FitResult>(std::move(found));
    task.enforce_limits(asked.max_seconds);
    return BuiltNetwork{shared_view({result, &result->network})};
  };
  Measured measured;
  try {
    measured = measure(asked, task.row, std::move(inputs),
                       by_samples ? AnyBuilder(SampleBuilder(fit_and_save)) : Builder(fit_and_save), Goal::kEvaluate,
                       {.on_progress = options.on_progress});
  } catch (const TooLarge&) {
    if (!result) throw;
    task.warn(
        "the error is not measured, since that does not fit within the limits on time and memory; eval can do it");
    measured.network = shared_view({result, &result->network});
  }

  if (!result->architecture.empty()) task.add("architecture", result->architecture);
  task.add_size();
  task.add("objective", fitting::objective_name(search.objective));
  task.add("starts", result->starts);
  task.add("starts_at_best", result->starts_at_best);
  task.add("cut_short_by", result->cut_short_by == SearchLimit::kNone ? "none" : name_of(result->cut_short_by));
  task.add("restart", result->restart);
  task.add("iteration", result->iteration);
  task.add("weight_decay", result->weight_decay);
  task.add_timing("fit_seconds", fit_seconds);
  if (task.row.method.empty()) return task.finish(std::move(measured));
  task.add("method", task.row.method);
  task.add_errors();
  task.add_likelihood("validation_log_likelihood", measured.validation_log_likelihood);
  return task.finish(std::move(measured));
}

}  // namespace beliefbench

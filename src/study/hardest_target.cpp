#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <numbers>
#include <utility>

#include "beliefbench/io/kernel_file.hpp"
#include "beliefbench/model/errors.hpp"
#include "beliefbench/study/single_network.hpp"
#include "fitting/hardest/hardest.hpp"
#include "io/file_formats.hpp"
#include "study/network_task.hpp"

namespace beliefbench {

NetworkSummary find_hardest_target(const NetworkOptions& options) {
  NetworkTask task(Task::kHardest, options);
  const std::optional<std::string> architecture = task.grid.one("architecture");
  if (!architecture || !task.grid.was_given("n") || task.has_target()) {
    throw InputError(
        fmt::format("hardest needs {} and {}, and takes no target", field_name("architecture"), field_name("n")));
  }
  task.check_out(kernel_format());
  task.row.k = task.grid.one<std::int64_t>("k").value_or(0);
  task.row.n = task.grid.one<std::int64_t>("n").value_or(0);

  const Stopwatch stopwatch;
  fitting::HardestResult found =
      fitting::find_hardest(*architecture, {static_cast<int>(task.row.k), static_cast<int>(task.row.n)},
                            {.restarts = static_cast<int>(task.grid.one<std::int64_t>("restarts").value_or(1)),
                             .iterations = task.grid.one<std::int64_t>("iterations"),
                             .seed = static_cast<std::uint64_t>(task.row.seed),
                             .tolerance = task.row.tolerance,
                             .max_seconds = task.row.max_seconds,
                             .max_bytes = static_cast<double>(task.row.max_memory),
                             .stop_requested = options.stop_requested,
                             .on_progress = options.on_search_progress});
  const double search_seconds = stopwatch.seconds();
  const Kernel& target = found.hardest.target;
  const std::optional<std::string> out = task.grid.one("out");
  if (out) write_kernel_file(*out, target);
  if (!out) task.check_stop();
  if (!found.remark.empty())
    task.warn(fmt::format("{}; {} is the hardest target so far", found.remark, out.value_or("the result")));
  task.check_stop();

  // The search may have used all the time, and these networks take very little.
  Case asked = task.row;
  asked.max_seconds += 10;
  CaseInputs inputs;
  inputs.target = target;
  const auto best_fit = [&](const Kernel&, const BuildOptions&) {
    return BuiltNetwork{std::make_unique<StoredNetwork>(found.hardest.best().network)};
  };
  Measured measured = measure(asked, task.row, std::move(inputs), Builder(best_fit), Goal::kEvaluate);

  task.add("architecture", *architecture);
  task.add_size();
  task.add("supports", found.tried_all_supports ? "all" : "some");
  task.add("targets_tried", found.targets_tried);
  task.add("restarts", found.restarts);
  task.add("cut_short_by", found.cut_short_by == SearchLimit::kNone ? "none" : name_of(found.cut_short_by));
  task.add_timing("search_seconds", search_seconds);
  task.add("support_size", std::int64_t{std::ranges::count_if(target.values(), [](double mass) { return mass > 0; })});
  task.add("method", task.row.method);
  task.add_errors();
  task.add("error_kl_bits", task.row.error_kl / std::numbers::ln2);
  const char* const verdict = found.hardest.best().misses ? "hard" : "fitted";
  task.add("verdict", found.is_decided ? verdict : "undecided",
           "is evidence, not proof: the search may have missed a better fit, or a harder target");
  NetworkSummary summary = task.finish(std::move(measured));
  summary.kernel = target;
  return summary;
}

}  // namespace beliefbench

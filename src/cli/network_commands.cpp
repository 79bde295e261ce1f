#include <fmt/format.h>

#include <cmath>
#include <optional>

#include "beliefbench/fitting/fit.hpp"
#include "beliefbench/numerics/stopwatch.hpp"
#include "beliefbench/reporting/network_view.hpp"
#include "beliefbench/study/single_network.hpp"
#include "cli/command.hpp"
#include "cli/interrupts.hpp"
#include "cli/notices.hpp"
#include "text/units.hpp"

namespace beliefbench::cli {

namespace {

NetworkOptions network_options(const Invocation& invocation, Task task) {
  // A sum shows nothing in its first second, and a log gets a line every ten.
  const auto show = [redraws = can_redraw(), since_start = std::optional<Stopwatch>(),
                     next = 1.0](double share) mutable {
    if (!since_start) since_start.emplace();
    const double seconds = since_start->seconds();
    if (seconds < next) return;
    next = seconds + (redraws ? 0.1 : 10);
    (redraws ? draw_progress
             : print_notice)(fmt::format("summing over states: {:.0f}%, {}", 100 * share, duration_text(seconds)));
  };
  return {.settings = read_settings(invocation, task), .on_warning = print_warning, .on_progress = show};
}

std::vector<Format> figure_formats() {
  return {Format::kText, Format::kJson};
}

/// The format is read first, so that a mistake in it costs no work.
Command task_command(std::string name, std::string summary, std::vector<Option> options,
                     const std::function<NetworkSummary(const Invocation&)>& run) {
  options.push_back(format_option(figure_formats()));
  return {std::move(name), std::move(summary), std::move(options), [run](const Invocation& invocation) {
            const Format format = read_format(invocation, figure_formats());
            const NetworkSummary result = run(invocation);
            erase_progress();
            fmt::print("{}", render_figures(result.figures, format));
            return kSuccess;
          }};
}

NetworkSummary run_fit(const Invocation& invocation) {
  NetworkOptions options = network_options(invocation, Task::kFit);
  options.stop_requested = stop_requested;
  // A log gets a line for each finished trial and every ten seconds, but never two within a second.
  options.on_fit_progress = [redraws = can_redraw(),
                             logged = FitProgress{.seconds = -10}](const FitProgress& progress) mutable {
    if (!redraws && progress.seconds - logged.seconds < (progress.trials_done > logged.trials_done ? 1 : 10)) return;
    logged = progress;
    std::string line = fmt::format("{}/{} trials, step {}, best KL {:.5g}", progress.trials_done, progress.trials,
                                   progress.iteration, progress.kl);
    if (!std::isnan(progress.validation_log_likelihood))
      line += fmt::format(", validation {:.5f}", progress.validation_log_likelihood);
    (redraws ? draw_progress : print_notice)(line + ", " + duration_text(progress.seconds));
  };
  return fit_network(options);
}

NetworkSummary run_hardest(const Invocation& invocation) {
  NetworkOptions options = network_options(invocation, Task::kHardest);
  options.stop_requested = stop_requested;
  // A log gets a line for each stage and every ten seconds.
  options.on_search_progress = [redraws = can_redraw(), since_start = Stopwatch(), next = 0.0](
                                   int done, int steps, const std::string& stage) mutable {
    const double seconds = since_start.seconds();
    if (!redraws && done > 1 && seconds < next) return;
    next = seconds + 10;
    (redraws ? draw_progress : print_notice)(fmt::format("{}: {}/{}, {}", stage, done, steps, duration_text(seconds)));
  };
  return find_hardest_target(options);
}

}  // namespace

Command target_command() {
  return task_command(
      "target", "Generate or read a target, and write it as a kernel file", with_setting_options({}, Task::kTarget),
      [](const Invocation& invocation) { return make_target(network_options(invocation, Task::kTarget)); });
}

Command build_command() {
  return task_command("build", "Build one network for a target, and write it as a network file",
                      with_setting_options({}, Task::kBuild, {"construction", "out"}),
                      [](const Invocation& invocation) {
                        return build_network(network_options(invocation, Task::kBuild), invocation.registry);
                      });
}

Command eval_command() {
  return task_command("eval", "Compute a network file's kernel, its error against a target, or likelihoods of samples",
                      with_setting_options({{"network", "The network file", Option::kRequired}}, Task::kEval),
                      [](const Invocation& invocation) {
                        return evaluate_network(invocation.get_or("network", ""),
                                                network_options(invocation, Task::kEval));
                      });
}

Command fit_command() {
  return task_command("fit", "Fit a network of a given size to a target, and write it as a network file",
                      with_setting_options({}, Task::kFit, {"out"}), run_fit);
}

Command hardest_command() {
  return task_command("hardest", "Search for the target that an architecture fits worst, and write it as a kernel file",
                      with_setting_options({}, Task::kHardest, {"architecture", "n"}), run_hardest);
}

}  // namespace beliefbench::cli

#include <fmt/format.h>

#include "beliefbench/text/parse.hpp"
#include "beliefbench/tracking/counts.hpp"
#include "cli/command.hpp"
#include "cli/criteria_options.hpp"
#include "cli/interrupts.hpp"
#include "cli/notices.hpp"

namespace beliefbench::cli {
namespace {

int run_count(const Invocation& invocation) {
  tracking::CountOptions options{.on_warning = print_warning, .stop_requested = stop_requested};
  options.filter = read_criteria(invocation).filter;
  options.arguments = read_arguments(invocation);
  if (const auto text = invocation.get("--jobs"))
    options.jobs = static_cast<int>(parse_integer(*text, "--jobs", 1, 4096));
  if (const auto text = invocation.get("--max-seconds")) options.max_seconds = parse_positive(*text, "--max-seconds");
  if (can_redraw()) {
    options.on_progress = [](std::size_t done, std::size_t cases) {
      draw_progress(fmt::format("{} of {} cases counted", done, cases));
    };
  }
  const std::string out = *invocation.get("--out");
  const auto [counted, missed] = tracking::count_program(*invocation.get("PROGRAM"), out, options);
  print_notice(fmt::format("{}: counted {} of {} cases", out, counted, counted + missed));
  return missed == 0 ? kSuccess : kFinding;
}

}  // namespace

Command count_command() {
  return {"count",
          "Count the instructions of a Google Benchmark suite under valgrind; exit 1 if a case gave no count",
          {{"PROGRAM", "The suite, as it is", Option::kRequired},
           {"--out", "The JSON file to write, which compare and history add read", Option::kRequired},
           {"--filter", "Only the cases whose names match this regular expression"},
           {"--args", "Arguments for the suite, in one quoted string"},
           {"--jobs", "How many cases run at a time (default: one on each core)"},
           {"--max-seconds", "The limit for one run of one case (default 300)"}},
          run_count};
}

}  // namespace beliefbench::cli

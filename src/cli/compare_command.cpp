#include <fmt/format.h>

#include <cstdio>
#include <functional>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/text/parse.hpp"
#include "beliefbench/tracking/comparison_report.hpp"
#include "cli/command.hpp"
#include "cli/criteria_options.hpp"
#include "cli/interrupts.hpp"
#include "cli/notices.hpp"

namespace beliefbench::cli {
namespace {

constexpr int kBlind = 3;

std::vector<Format> comparison_formats() {
  return {Format::kText, Format::kMarkdown, Format::kJson};
}

tracking::ProgramOptions program_options(const Invocation& invocation) {
  tracking::ProgramOptions options{.arguments = read_arguments(invocation), .stop_requested = stop_requested};
  if (const auto text = invocation.get("--max-seconds")) options.max_seconds = parse_positive(*text, "--max-seconds");
  if (const auto text = invocation.get("--sample-seconds"))
    options.sample_seconds = parse_positive(*text, "--sample-seconds");
  options.on_progress = [reported = std::size_t{0}](std::size_t pairs, std::size_t open_cases) mutable {
    if (open_cases == 0 || pairs < 2 * reported) return;
    reported = pairs;
    print_notice(fmt::format("{} pairs of samples; cases still open: {}", pairs, open_cases));
  };
  return options;
}

int run_compare(const Invocation& invocation) {
  const Format format = read_format(invocation, comparison_formats());
  const tracking::Criteria criteria = read_criteria(invocation);
  for (const std::string flag : {"--args", "--max-seconds", "--sample-seconds"}) {
    if (invocation.has(flag) && !invocation.has("--run")) throw InputError(flag + " needs --run");
  }
  for (const std::string flag : {"--machine", "--last", "--base"}) {
    if (invocation.has(flag) && invocation.has("--run")) throw InputError(flag + " is for a history, not for --run");
  }
  const int if_inconclusive =
      parse_integer(invocation.get_or("--exit-inconclusive", "0"), "--exit-inconclusive", 0, 255);
  const std::string before = invocation.get_or("OLD", "");
  const std::string after = invocation.get_or("NEW", "");
  const tracking::Comparison comparison =
      invocation.has("--run") ? tracking::compare_programs(before, after, criteria, program_options(invocation))
                              : tracking::compare_files(before, after, criteria,
                                                        {invocation.get_or("--machine", ""), read_last(invocation),
                                                         invocation.get_or("--base", "")});
  for (const std::string& warning : comparison.warnings) print_warning(warning);
  const bool strict = invocation.has("--strict");
  fmt::print("{}", tracking::render_comparison(comparison, format, strict));
  if (comparison.fails(strict)) return kFinding;
  // A bisection asks for a code that skips the commit, and would take ours for a bad one.
  if (comparison.is_blind()) return if_inconclusive != 0 ? if_inconclusive : kBlind;
  return comparison.count(tracking::Verdict::kInconclusive) > 0 ? if_inconclusive : kSuccess;
}

}  // namespace

Command compare_command() {
  std::vector<Option> options = with_criteria_options({
      {"OLD", "A file of measurements or a history; with --run, a program", Option::kRequired},
      {"NEW", "Another of the same kind; after a history, a file of measurements", Option::kRequired},
      format_option(comparison_formats()),
      {"--strict", "Also exit 1 if a figure is inconclusive or a case has vanished", Option::kSwitch},
      {"--exit-inconclusive",
       "The exit code if nothing fails but a figure is inconclusive (default 0, and 3 if the comparison was blind)"},
  });
  options =
      with_group(options, "Against a history",
                 {{"--machine", "The machine whose commits count (default: the one that NEW names)"},
                  {"--last", "How many of the newest commits to look at (default 100)"},
                  {"--base", "The commit that NEW's branch left from; later ones do not count (default: the newest)"}});
  options = with_group(
      options, "Running two programs",
      {{"--run",
        "Run two builds of a Google Benchmark suite or of beliefbench in turn; with --metric instructions, count them",
        Option::kSwitch},
       {"--args", "Arguments for both suites, or for `run`, in one quoted string"},
       {"--max-seconds", "The time for the whole comparison, or for counting one case (default 300)"},
       {"--sample-seconds", "The length of one sample of a suite (default 0.02)"}});
  return {"compare", "Compare results with older ones or a history, or two programs, and exit 1 on a regression",
          options, run_compare};
}

}  // namespace beliefbench::cli

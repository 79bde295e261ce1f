#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <system_error>

#include "beliefbench/reporting/results_table.hpp"
#include "beliefbench/study/study.hpp"
#include "beliefbench/text/parse.hpp"
#include "cli/command.hpp"
#include "cli/interrupts.hpp"
#include "cli/notices.hpp"
#include "render/escape.hpp"
#include "text/units.hpp"

namespace beliefbench::cli {

namespace {

std::string whole_seconds(double seconds) {
  return duration_text(std::max(1.0, std::round(seconds)));
}

std::string time_left(const StudyProgress& progress) {
  const std::string left = whole_seconds(progress.seconds_left);
  if (!progress.is_overdue) return fmt::format("about {} left", left);
  return progress.seconds_left < 1 ? "slower than forecast" : fmt::format("slower than forecast, then {} left", left);
}

/// On a terminal, one line that is drawn again. In a log, a line every few seconds. A failure always gets its own.
class ProgressLines {
 public:
  void operator()(const StudyProgress& progress) {
    constexpr double kLogSeconds = 5;
    const ResultRow& row = progress.row;
    const std::string name =
        case_name(row) + (row.repetition > 0 ? fmt::format(", repetition {}", row.repetition) : "");
    const std::string count =
        fmt::format("[{}/{}]", progress.rows_done + (progress.is_finished ? 0 : 1), progress.rows);
    if (progress.is_finished && row.status == Status::kFailed) {
      print_notice(fmt::format("{} {}: {} ({})", count, name, name_of(row.status), row.message));
    } else if (progress.rows_done == progress.rows) {
      if (!can_redraw()) print_notice(fmt::format("{} done in {}", count, duration_text(progress.seconds)));
    } else if (!progress.is_finished && (can_redraw() || progress.seconds >= logged_at_ + kLogSeconds)) {
      logged_at_ = progress.seconds;
      const std::string line =
          fmt::format("{} {} so far, {}: {}", count, whole_seconds(progress.seconds), time_left(progress), name);
      (can_redraw() ? draw_progress : print_notice)(line);
    }
  }

 private:
  double logged_at_ = 0;
};

void print_next_steps(const Invocation& invocation, const std::filesystem::path& results) {
  std::error_code ignored;
  const auto shortest = [&](const std::filesystem::path& path) {
    const std::string near = std::filesystem::proximate(path, ignored).string();
    return path.is_absolute() && !near.empty() && !near.starts_with("..")
               ? (near.find('/') == std::string::npos ? "./" + near : near)
               : path.string();
  };
  const std::string program = shell_word(shortest(invocation.command_line.front()));
  const std::string file = shell_word(shortest(results));
  fmt::print("\nEvery case:  {0} table {1}\nFigures:     {0} report {1} --out report.html\n", printable(program),
             printable(file));
}

int run_run(const Invocation& invocation) {
  const Format format = read_format(invocation);
  const StudyOptions options{.settings = read_settings(invocation, Task::kRun),
                             .file = invocation.get("study"),
                             .worker = kThisProgram,
                             .command_line = invocation.command_line,
                             .on_warning = print_warning,
                             .on_start = print_notice,
                             .on_progress = ProgressLines(),
                             .stop_requested = stop_requested};
  if (invocation.has("--dry-run")) {
    fmt::print("{}", render(plan_sheet(plan_study(options, invocation.registry)), format));
    return kSuccess;
  }
  const StudyResult study = run_study(options, invocation.registry);
  erase_progress();
  if (stop_requested()) {
    print_notice(fmt::format("interrupted with {} rows to do; '{}' has the others, and the same command goes on",
                             study.missing_rows, study.out.string()));
  } else if (study.results.results.rows() > 0) {  // A shard may be dealt nothing.
    fmt::print("{}", format == Format::kText ? results_overview(study.results)
                                             : results_table(study.results, {.format = format}));
    if (format == Format::kText) print_next_steps(invocation, study.out);
  }
  return study.failed_rows > 0 ? kFinding : kSuccess;
}

}  // namespace

Command run_command() {
  std::vector<Option> options = with_setting_options(
      {{"study", "A TOML file whose keys are named like these flags, which override them"}}, Task::kRun);
  options.push_back(
      {"--dry-run", "List the cases with their expected time and memory, and write nothing", Option::kSwitch});
  options.push_back(format_option());
  return {"run", "Run a study: build and evaluate every combination of the lists given, and print its table", options,
          run_run};
}

}  // namespace beliefbench::cli

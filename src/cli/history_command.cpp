#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/text/parse.hpp"
#include "beliefbench/tracking/history_report.hpp"
#include "cli/command.hpp"
#include "cli/criteria_options.hpp"
#include "cli/notices.hpp"

namespace beliefbench::cli {
namespace {

int add_files(const Invocation& invocation) {
  const std::filesystem::path path = *invocation.get("HISTORY");
  if (!invocation.has("FILES")) throw InputError("name the history, and then a file of measurements");
  const tracking::Criteria criteria = read_criteria(invocation);
  tracking::Placement placement{invocation.get_or("--commit", ""), invocation.get_or("--machine", "")};
  if (const auto time = invocation.get("--time")) placement.time = tracking::parse_time(*time, "--time");
  placement.pool = invocation.has("--pool");

  const std::vector<std::string> files = invocation.all("FILES");
  for (const auto& [entry, figures, warnings] :
       tracking::add_to_history(path, {files.begin(), files.end()}, placement, criteria)) {
    for (const std::string& warning : warnings) print_warning(warning);
    print_notice(fmt::format("Added {} figures from {} for commit {} on {}.", figures, entry.source,
                             tracking::short_commit(entry.commit), entry.machine));
  }
  return kSuccess;
}

tracking::HistoryQuery read_history_query(const Invocation& invocation) {
  tracking::HistoryQuery query{read_criteria(invocation), invocation.get_or("--machine", ""),
                               invocation.get_or("--since", "")};
  query.last = read_last(invocation).value_or(query.last);
  return query;
}

std::vector<tracking::Timeline> queried_timelines(const Invocation& invocation) {
  const tracking::HistoryQuery query = read_history_query(invocation);
  return analyse_history(tracking::read_history(*invocation.get("HISTORY")), query);
}

int show_history(const Invocation& invocation) {
  const Format format = read_format(invocation);
  fmt::print("{}", render(values_sheet(queried_timelines(invocation)), format));
  return kSuccess;
}

int check_history(const Invocation& invocation) {
  const Format format = read_format(invocation);
  const std::vector<tracking::Timeline> timelines = queried_timelines(invocation);
  fmt::print("{}", render_changes(timelines, format));
  return history_fails(timelines, invocation.has("--strict")) ? kFinding : kSuccess;
}

int report_history(const Invocation& invocation) {
  const std::filesystem::path out = invocation.get_or("--out", "history.html");
  tracking::DashboardOptions options{.commit_url = invocation.get_or("--commit-url", "")};
  options.title = invocation.get_or("--title", options.title);
  const std::vector<std::string> summary =
      write_history_dashboard(*invocation.get("HISTORY"), out, read_history_query(invocation), options);
  print_notice(fmt::format("Wrote {}. {}", out.string(), joined(summary, " ")));
  return kSuccess;
}

}  // namespace

Command history_command() {
  const Option file{"HISTORY", "The history file", Option::kRequired};
  const Option machine{"--machine", "Only this machine (default: each on its own)"};
  const Option last{"--last", "Only this many of the newest commits (default 1000)"};
  const Option since{"--since", "Accept the changes up to this commit"};
  const Option format = format_option();
  const Command add{"add", "Add one commit's results to a history, which is made if need be",
                    with_selection_options({
                        file,
                        {"FILES", "Files of measurements, in any format that `compare` reads", Option::kMany},
                        {"--commit", "The commit that was measured (default: the one that the file names)"},
                        {"--machine", "The machine's name (default: the file's CPU, or else its host)"},
                        {"--time", "The commit's time, which orders the history (default: after all others)"},
                        {"--pool", "The files repeat one measurement: keep the median of them all, not the last file's",
                         Option::kSwitch},
                    }),
                    add_files};
  const Command show{"show", "List each figure by commit", with_selection_options({file, machine, last, format}),
                     show_history};
  const Command check{
      "check", "Find steps and creep, name their commits, and exit 1 if one for the worse still stands",
      with_criteria_options({file,
                             since,
                             machine,
                             last,
                             format,
                             {"--strict", "Also exit 1 if a case stopped being measured", Option::kSwitch}}),
      check_history};
  const Command report{
      "report", "Write one self-contained HTML page with the alarms and a chart of every series",
      with_criteria_options({
          file,
          {"--out", "The HTML file (default history.html)"},
          {"--commit-url", "The address of a commit, with {} for its name, as in https://example.org/commit/{}"},
          {"--title", "The page's title (default: Benchmark history)"},
          since,
          machine,
          last,
      }),
      report_history};
  return {
      "history", "Keep results by commit and machine, and find where they changed", {}, {}, {add, show, check, report}};
}

}  // namespace beliefbench::cli

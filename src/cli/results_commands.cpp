#include <fmt/format.h>

#include <filesystem>
#include <iostream>

#include "beliefbench/reporting/results_table.hpp"
#include "beliefbench/text/parse.hpp"
#include "beliefbench/tracking/history_report.hpp"
#include "cli/caption_options.hpp"
#include "cli/command.hpp"
#include "cli/interrupts.hpp"
#include "cli/notices.hpp"

namespace beliefbench::cli {
namespace {

/// The flags of `run` that name a column too.
std::vector<std::string> filter_flags() {
  std::vector<std::string> names;
  for (const SettingInfo& setting : settings_of(Task::kRun)) {
    if (setting.is_listed_column) names.push_back(setting.name);
  }
  return names;
}

/// The results file, the command's `own` options, and the flags that choose rows.
std::vector<Option> with_row_options(const std::vector<Option>& own) {
  std::vector<Option> options{{"RESULTS", "The results file", Option::kRequired}};
  options.insert(options.end(), own.begin(), own.end());
  std::vector<Option> filters{
      {"--where", "Keep rows with COLUMN=VALUES, or !=, <, <=, >, >=; may be repeated", Option::kMany}};
  for (const std::string& name : filter_flags())
    filters.push_back({"--" + name, "Short for --where " + name + "=VALUE"});
  return with_group(options, "Choosing rows", filters);
}

RowFilters row_filters(const Invocation& invocation) {
  RowFilters filters = invocation.all("--where");
  for (const std::string& name : filter_flags()) {
    const std::optional<std::string> values = invocation.get("--" + name);
    if (values && !(name == "construction" && values == "all")) filters.push_back(name + "=" + *values);
  }
  return filters;
}

std::vector<std::string> chosen_columns(const Invocation& invocation) {
  const std::optional<std::string> list = invocation.get("--columns");
  return list ? split(*list, ',') : std::vector<std::string>();
}

int run_table(const Invocation& invocation) {
  TableOptions options = read_caption_options(invocation);
  options.view = invocation.get_or("--view", options.view);
  options.filters = row_filters(invocation);
  options.columns = chosen_columns(invocation);
  options.baseline = invocation.get("--baseline");
  options.lower_bound = invocation.has("--lower-bound");
  options.pivot = invocation.get_or("--pivot", options.pivot);
  options.spread = invocation.get_or("--spread", options.spread);
  fmt::print("{}", results_table(read_results(invocation.get_or("RESULTS", ""), print_warning), options));
  return kSuccess;
}

int run_export(const Invocation& invocation) {
  const Format format = read_format(invocation, {Format::kCsv, Format::kJson});
  const Results results = read_results(invocation.get_or("RESULTS", ""), print_warning);
  write_results_rows(std::cout, format, results, row_filters(invocation), chosen_columns(invocation));
  return kSuccess;
}

int run_report(const Invocation& invocation) {
  const std::filesystem::path input = invocation.get_or("RESULTS", "");
  const std::filesystem::path out = invocation.get_or("--out", "report.html");
  const std::string title = invocation.get_or("--title", "beliefbench: " + input.filename().string());
  Page page = results_report(read_results(input, print_warning), title, row_filters(invocation));
  if (const auto history = invocation.get("--history")) tracking::add_trend_section(page, *history);
  write_page(page, out, invocation.get("--figures"), stop_requested);
  print_notice("Wrote " + out.string());
  return kSuccess;
}

}  // namespace

std::vector<Command> results_commands() {
  const Command table{
      "table", "Summarise a results file: medians over seeds and repetitions, ratios and scaling laws",
      with_row_options(with_caption_options({
          format_option(),
          {"--view", joined(kTableViews) + " (default: auto)"},
          {"--columns", "Columns of the file, or seconds, such as parameters,layers (default: size, error and cost)"},
          {"--baseline", "Add ratios of size, time and memory to this construction"},
          {"--lower-bound", "Add ratios of size to the lower bounds", Option::kSwitch},
          {"--pivot", "What goes side by side: " + joined(kTablePivots) + " (default: auto)"},
          {"--spread", "Beside a median: " + joined(kTableSpreads) + " (default: mad)"},
      })),
      run_table};
  const Command export_rows{"export", "Print every row of a results file, at full precision",
                            with_row_options({
                                format_option({Format::kCsv, Format::kJson}),
                                {"--columns", "Columns of /results or /runs; default all of /results"},
                            }),
                            run_export};
  const Command report{
      "report", "Write one self-contained HTML page with a study's figures, tables and provenance",
      with_row_options({
          {"--out", "The HTML file; default report.html"},
          {"--figures", "A folder to keep each figure in, as SVG and PDF with its data and gnuplot script"},
          {"--history", "A history file, whose trends are added"},
          {"--title", "The page's title; by default from the file's name"},
      }),
      run_report};
  return {table, export_rows, report};
}

}  // namespace beliefbench::cli

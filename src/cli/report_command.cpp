#include <filesystem>

#include "beliefbench/reporting/results_table.hpp"
#include "beliefbench/tracking/history_report.hpp"
#include "cli/interrupts.hpp"
#include "cli/notices.hpp"
#include "cli/row_options.hpp"

namespace beliefbench::cli {
namespace {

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

Command report_command() {
  return {"report", "Write one self-contained HTML page with a study's figures, tables and provenance",
          with_row_options({
              {"--out", "The HTML file; default report.html"},
              {"--figures", "A folder to keep each figure in, as SVG and PDF with its data and gnuplot script"},
              {"--history", "A history file, whose trends are added"},
              {"--title", "The page's title; by default from the file's name"},
          }),
          run_report};
}

}  // namespace beliefbench::cli

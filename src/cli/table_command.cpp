#include <fmt/format.h>

#include "beliefbench/reporting/results_table.hpp"
#include "beliefbench/text/parse.hpp"
#include "cli/notices.hpp"
#include "cli/row_options.hpp"

namespace beliefbench::cli {
namespace {

int run_table(const Invocation& invocation) {
  TableOptions options;
  options.format = read_format(invocation);
  options.view = invocation.get_or("--view", options.view);
  options.filters = row_filters(invocation);
  options.columns = chosen_columns(invocation);
  options.baseline = invocation.get("--baseline");
  options.lower_bound = invocation.has("--lower-bound");
  options.pivot = invocation.get_or("--pivot", options.pivot);
  options.spread = invocation.get_or("--spread", options.spread);
  options.caption = invocation.get("--caption");
  options.label = invocation.get("--label");
  fmt::print("{}", results_table(read_results(invocation.get_or("RESULTS", ""), print_warning), options));
  return kSuccess;
}

}  // namespace

Command table_command() {
  return {
      "table", "Summarise a results file: medians over seeds and repetitions, ratios and scaling laws",
      with_row_options({
          format_option(),
          {"--view", joined(kTableViews) + " (default: auto)"},
          {"--columns", "Columns of the file, or seconds, such as parameters,layers (default: size, error and cost)"},
          {"--baseline", "Add ratios of size, time and memory to this construction"},
          {"--lower-bound", "Add ratios of size to the lower bounds", Option::kSwitch},
          {"--pivot", "What goes side by side: " + joined(kTablePivots) + " (default: auto)"},
          {"--spread", "Beside a median: " + joined(kTableSpreads) + " (default: mad)"},
          {"--caption", "The table's title (default: its subject and settings)"},
          {"--label", "With --format latex: the float's label, such as tab:sizes"},
      }),
      run_table};
}

}  // namespace beliefbench::cli

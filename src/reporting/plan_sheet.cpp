#include <fmt/format.h>

#include <algorithm>

#include "beliefbench/reporting/results_table.hpp"
#include "reporting/cells.hpp"
#include "study/setting_specs.hpp"
#include "text/units.hpp"

namespace beliefbench {

Sheet plan_sheet(const StudyPlan& plan) {
  Sheet sheet;
  std::vector<const SettingSpec*> listed = identifying_settings();
  std::erase_if(listed, [](const SettingSpec* spec) { return spec->arity != SettingSpec::kList; });
  for (const SettingSpec* spec : listed) sheet.columns.push_back({spec->name});
  sheet.columns.insert(
      sheet.columns.end(),
      {{"rows_to_do", "to do"}, {"parameters"}, {"expected_seconds", "time"}, {"expected_bytes", "memory"}, {"plan"}});
  const auto known = [](double value) { return value > 0 ? value : std::numeric_limits<double>::quiet_NaN(); };
  std::int64_t rows = 0;
  double seconds = 0;
  double bytes = 0;
  for (const PlannedCase& each : plan.cases) {
    const bool will_run = each.rows_to_do > 0 && each.row.status == Status::kPending;
    std::vector<SheetCell>& cells = sheet.rows.emplace_back();
    for (const SettingSpec* spec : listed) cells.push_back(reporting::stored_cell(spec->value_in(each.row)));
    cells.insert(cells.end(),
                 {SheetCell::integer(each.rows_to_do), reporting::stored_cell(each.row.parameters),
                  SheetCell::seconds(known(each.expected_seconds)), SheetCell::bytes(known(each.expected_bytes)),
                  SheetCell::text(will_run               ? "run"
                                  : each.rows_to_do == 0 ? "done"
                                                         : name_of(each.row.status))});
    rows += each.rows_to_do;
    if (!will_run) continue;
    seconds += static_cast<double>(each.rows_to_do) * std::min(each.expected_seconds, each.row.max_seconds);
    bytes = std::max(bytes, each.expected_bytes);
  }
  sheet.notes = {"Time and memory are rough forecasts for one repetition on one core.",
                 fmt::format("{} cases, with {} rows to do for {}: about {}, and up to {}.", plan.cases.size(), rows,
                             plan.out.string(), duration_text(seconds), size_text(bytes))};
  return sheet;
}

}  // namespace beliefbench

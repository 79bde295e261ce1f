#include "beliefbench/reporting/results_table.hpp"
#include "render/sheet_formats.hpp"
#include "reporting/cells.hpp"
#include "reporting/lists.hpp"
#include "reporting/row_filter.hpp"

namespace beliefbench {
namespace {

/// Gives `use` a sheet's head, and the means to make its rows one at a time.
void export_rows(const Results& results, const RowFilters& filters, const std::vector<std::string>& names,
                 const std::function<void(const Sheet&, const RowSource&)>& use) {
  using namespace reporting;
  const std::vector<std::size_t> rows = matching_rows(results, filters);
  RowColumns available(results);
  std::vector<const Column*> chosen;
  for (const std::string& name : names.empty() ? mapped(results.results.columns, &Column::name) : names) {
    const Column* column = &available.at(name, field_name("columns"));
    if (std::ranges::count(chosen, column) == 0) chosen.push_back(column);
  }
  const auto cells = [&](std::size_t index) {
    return mapped(chosen, [&](const Column* column) { return stored_cell(column->cell(rows[index])); });
  };
  use({"Results", mapped(chosen, [](const Column* column) { return SheetColumn{column->name}; })},
      {rows.size(), cells});
}

}  // namespace

Sheet results_rows(const Results& results, const RowFilters& filters, const std::vector<std::string>& columns) {
  Sheet sheet;
  export_rows(results, filters, columns, [&](const Sheet& head, const RowSource& rows) {
    sheet = head;
    for (std::size_t index = 0; index < rows.count; ++index) sheet.rows.push_back(rows.row(index));
  });
  return sheet;
}

void write_results_rows(std::ostream& out, Format format, const Results& results, const RowFilters& filters,
                        const std::vector<std::string>& columns) {
  if (!is_for_programs(format)) throw InputError(field_name("format") + ": rows are written as CSV or JSON");
  export_rows(results, filters, columns,
              std::bind_front(format == Format::kCsv ? write_csv : write_json, std::ref(out)));
}

}  // namespace beliefbench

#include <algorithm>

#include "beliefbench/reporting/results_table.hpp"
#include "render/sheet_formats.hpp"
#include "reporting/row_filter.hpp"

namespace beliefbench {

namespace {

/// A sheet's head, and the means to make its rows one at a time.
class Export {
 public:
  Export(const Results& results, const RowFilters& filters, const std::vector<std::string>& names)
      : rows(reporting::matching_rows(results, filters)), available_(results) {
    for (const std::string& name : names) {
      const Column* column = &available_.at(name, field_name("columns"));
      if (std::find(chosen_.begin(), chosen_.end(), column) == chosen_.end()) chosen_.push_back(column);
    }
    for (const Column& column : results.results.columns) {
      if (names.empty()) chosen_.push_back(&column);
    }
    for (const Column* column : chosen_) head.columns.push_back({column->name});
  }

  std::vector<SheetCell> cells(std::size_t index) const {
    std::vector<SheetCell> row;
    row.reserve(chosen_.size());
    for (const Column* column : chosen_) row.push_back(reporting::stored_cell(column->cell(rows[index])));
    return row;
  }

  Sheet head{"Results"};
  const std::vector<std::size_t> rows;

 private:
  reporting::RowColumns available_;
  std::vector<const Column*> chosen_;
};

}  // namespace

Sheet results_rows(const Results& results, const RowFilters& filters, const std::vector<std::string>& columns) {
  const Export source(results, filters, columns);
  Sheet sheet = source.head;
  for (std::size_t index = 0; index < source.rows.size(); ++index) sheet.rows.push_back(source.cells(index));
  return sheet;
}

void write_results_rows(std::ostream& out, Format format, const Results& results, const RowFilters& filters,
                        const std::vector<std::string>& columns) {
  if (!is_for_programs(format)) throw InputError(field_name("format") + ": rows are written as CSV or JSON");
  const Export source(results, filters, columns);
  const RowSource rows{source.rows.size(), [&](std::size_t index) { return source.cells(index); }};
  (format == Format::kCsv ? write_csv : write_json)(out, source.head, rows);
}

}  // namespace beliefbench

#include <fmt/format.h>

#include <optional>
#include <utility>
#include <variant>

#include "beliefbench/reporting/results_table.hpp"
#include "beliefbench/reporting/theory_sheets.hpp"
#include "beliefbench/text/parse.hpp"
#include "beliefbench/tracking/comparison_report.hpp"
#include "beliefbench/tracking/history_report.hpp"
#include "beliefbench/verification/bounds.hpp"
#include "call.hpp"
#include "convert.hpp"

namespace beliefbench::python {

namespace {

using ResultColumns = std::pair<py::dict, py::dict>;
using ResultsSource = std::variant<std::string, ResultColumns>;

/// Every declared column, in its declared type, and then the user's own.
template <class Row>
Table as_declared(const py::dict& columns, std::vector<Row> (&rows_of)(const Table&)) {
  const Table given = to_table(columns);
  Table table = beliefbench::to_table(rows_of(given));
  for (const Column& column : given.columns) {
    if (table.find(column.name) == nullptr) table.columns.push_back(column);
  }
  return table;
}

Results results_of(const ResultsSource& source, const py::function& warn) {
  if (const auto* columns = std::get_if<ResultColumns>(&source))
    return {as_declared(columns->first, result_rows), as_declared(columns->second, run_rows)};
  Call call;
  return call.run([&] { return read_results(std::get<std::string>(source), call.warnings_to(warn)); });
}

py::tuple result_columns(const std::string& path, bool newest, const py::function& warn) {
  Results results = results_of(path, warn);
  if (newest) results = newest_measurements(results);
  return py::make_tuple(to_columns(results.results), to_columns(results.runs));
}

py::str table(const ResultsSource& source, const std::string& format, const TableOptions& given,
              const py::function& warn) {
  TableOptions options = given;
  options.format = parse_format(format);
  const Results results = results_of(source, warn);
  return to_text(Call().run([&] { return results_table(results, options); }));
}

void report(const ResultsSource& source, const std::string& out, const std::string& title, const RowFilters& filters,
            const std::optional<std::string>& figures, const std::optional<std::string>& history,
            const py::function& warn) {
  const Results results = results_of(source, warn);
  Call call;
  call.run([&] {
    Page page = results_report(results, title, filters);
    if (history) tracking::add_trend_section(page, *history);
    write_page(page, out, figures, call.stop_requested());
  });
}

std::string bounds(const std::string& k, const std::string& n) {
  const auto ks = parse_integer_list(k, field_name("k"), 0, kMaxBoundBits);
  const auto ns = parse_integer_list(n, field_name("n"), 1, kMaxBoundBits);
  return Call().run([&] { return render(bounds_sheet(builtin_constructions(), ks, ns), Format::kJson); });
}

std::string verify(const std::optional<std::string>& sharpness, const py::function& progress) {
  Call call;
  VerifyOptions options;
  if (sharpness) options.sharpness = parse_positive(*sharpness, field_name("sharpness"));
  options.on_progress = [&, done = 0](const CheckedClaim& claim) mutable {
    call.tell([&] { call_python(progress, py::make_tuple(++done, py::none(), claim.result)); });
  };
  options.stop_requested = call.stop_requested();
  return call.run(
      [&] { return render(verification_sheet(verify_papers(builtin_constructions(), options)), Format::kJson); });
}

tracking::Criteria criteria_of(SettingWords& words) {
  tracking::Criteria criteria;
  for (const std::string& filter : words["filter"]) criteria.filter = tracking::Pattern(filter);
  for (const std::string& name : split(joined(words["metric"], ","), ',')) {
    if (!name.empty()) criteria.metrics.insert(name);
  }
  for (const std::string& threshold : words["threshold"]) criteria.add_threshold(threshold);
  for (const std::string& alpha : words["alpha"]) criteria.alpha = parse_real(alpha, field_name("alpha"));
  return criteria;
}

/// As JSON, and as text for people.
py::tuple compare(const std::string& before, const std::string& after, bool run, bool strict, SettingWords words,
                  const py::function& progress) {
  Call call;
  const tracking::Criteria criteria = criteria_of(words);
  tracking::ProgramOptions options{.arguments = words["args"], .stop_requested = call.stop_requested()};
  for (const std::string& text : words["max-seconds"])
    options.max_seconds = parse_positive(text, field_name("max_seconds"));
  for (const std::string& text : words["sample-seconds"])
    options.sample_seconds = parse_positive(text, field_name("sample_seconds"));
  options.on_progress = [&](std::size_t pairs, std::size_t open_cases) {
    call.tell([&] {
      call_python(progress, py::make_tuple(pairs, py::none(), fmt::format("{} cases still open", open_cases)));
    });
  };
  const tracking::Comparison comparison = call.run([&] {
    return run ? tracking::compare_programs(before, after, criteria, options)
               : tracking::compare_files(before, after, criteria);
  });
  return py::make_tuple(to_text(tracking::comparison_as_json(comparison, strict)),
                        to_text(tracking::render_comparison(comparison, Format::kText, strict)));
}

}  // namespace

void bind_reports(py::module_& module) {
  py::class_<TableOptions>(module, "TableOptions")
      .def(py::init())
      .def_readwrite("view", &TableOptions::view)
      .def_readwrite("filters", &TableOptions::filters)
      .def_readwrite("columns", &TableOptions::columns)
      .def_readwrite("baseline", &TableOptions::baseline)
      .def_readwrite("lower_bound", &TableOptions::lower_bound)
      .def_readwrite("pivot", &TableOptions::pivot)
      .def_readwrite("spread", &TableOptions::spread)
      .def_readwrite("caption", &TableOptions::caption)
      .def_readwrite("label", &TableOptions::label)
      .def_readwrite("latex_caption", &TableOptions::latex_caption)
      .def_readwrite("notes", &TableOptions::notes);
  module.def("read_results", result_columns);
  module.def("table", table);
  module.def("report", report);
  module.def("bounds", bounds);
  module.def("verify", verify);
  module.def("compare", compare);
}

}  // namespace beliefbench::python

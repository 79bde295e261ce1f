// How counts, time and memory grow with the size of the problem.
#include <fmt/format.h>

#include "reporting/notes.hpp"
#include "reporting/power_law.hpp"
#include "reporting/tabulator.hpp"
#include "reporting/views.hpp"

namespace beliefbench::reporting {
namespace {

// Such as "0,2..4".
std::string range_list(const std::set<std::int64_t>& values) {
  return joined(distinct(mapped(values,
                                [&](std::int64_t first) -> std::string {
                                  if (values.contains(first - 1)) return "";
                                  std::int64_t last = first;
                                  while (values.contains(last + 1)) ++last;
                                  return last == first ? std::to_string(first) : fmt::format("{}..{}", first, last);
                                })),
                ",");
}

struct CostFit {
  std::string method = {};
  const ColumnSpec* cost = nullptr;
  Observations points = {};
  bool is_above_floor = true;
};

// One observation for each size, so that repetitions do not narrow the interval. Below the floor a figure is mostly
// fixed cost.
std::vector<CostFit> fits_of(const Group& series, const ColumnSpec& cost, double floor) {
  std::map<std::string, Observations> by_method;
  for (const Summary* summary : series) {
    std::map<std::string, std::vector<double>> values;
    for (const ResultRow* row : summary->rows) values[row->method].push_back(cost.number(*row));
    for (const auto& [method, own] : values) {
      const double x = summary->median(column::parameters);
      const double y = spread_of(own).median;
      if (x > 0 && y > 0 && std::isfinite(y)) by_method[method].emplace_back(x, y);
    }
  }
  const auto has_law = [](const Observations& points) { return !std::isnan(fit_power_law(points).exponent); };
  std::vector<CostFit> fits;
  for (const auto& [method, points] : by_method) {
    const Observations large = those_that(points, [&](const auto& point) { return point.second >= floor; });
    if (has_law(points)) fits.push_back({method, &cost, has_law(large) ? large : points, has_law(large)});
  }
  return fits;
}

// A fit without a cost stands for a series that has none.
void add_fit(Tabulator& table, const CostFit& fit) {
  const auto given = [&](const SheetCell& cell) { return fit.cost ? cell : SheetCell::missing(); };
  const auto two_places = [&](double value) {
    return given(SheetCell::real(value).shown_as(fmt::format("{:.2f}", std::abs(value) < 0.005 ? 0 : value)));
  };
  const PowerLaw law = fit_power_law(fit.points);
  const Spread sizes = spread_of(mapped(fit.points, &Observations::value_type::first));
  const SheetColumn cost = fit.cost ? head_of(*fit.cost, Format::kText) : SheetColumn();
  if (!fit.cost) table.note("No fit: fewer than three sizes were evaluated by one method.");
  table.add({"method"}, words_cell(fit.method));
  table.add({"cost"}, given(SheetCell::text(cost.name).shown_as(cost.heading)));
  table.add({"exponent"}, two_places(law.exponent));
  if (!fit.is_above_floor)
    table.note(
        "Fewer than three sizes are above the floor, so all are fitted, and fixed costs hide some of the growth.");
  table.add({"exponent_low", "from", "95% interval"}, two_places(law.exponent - law.reach));
  table.add({"exponent_high", "to", "95% interval"}, two_places(law.exponent + law.reach));
  table.add({"coefficient"}, SheetCell::real(law.coefficient));
  table.add({"r_squared", "R^2"}, SheetCell::real(law.r_squared));
  table.add({"sizes"}, given(SheetCell::integer(std::ssize(fit.points))));
  table.add({"least_parameters", "from", "parameters"}, given(SheetCell::integer(std::llround(sizes.least))));
  table.add({"most_parameters", "to", "parameters"}, given(SheetCell::integer(std::llround(sizes.most))));
}

}  // namespace

Sheet formula_sheet(const Digest& digest, const TableOptions& options) {
  const Group summaries = those_that(digest.summaries, [](const Summary* each) {
    return each->worst.budget < 0 && each->worst.status != Status::kUnsupported &&
           each->worst.network_kind != NetworkKind::kUnknown;
  });
  const auto formula_of = [](const Summary* each) { return each->worst.parameter_formula; };
  Tabulator table(summaries, options, {kConstruction}, all_keys_but({kConstruction}));
  for (const Group& own : group_by(summaries, {kConstruction})) {
    std::set<std::string> shown;
    for (const std::string& formula : mapped(own, formula_of)) {
      if (!shown.insert(formula).second) continue;
      const Group alike = those_that(own, [&](const Summary* each) { return formula_of(each) == formula; });
      const auto inputs = mapped(alike, [](const Summary* each) { return each->worst.k; });
      table.start_row(*own.front());
      table.add({"k"}, SheetCell::text(range_list({inputs.begin(), inputs.end()})));
      table.add({"parameter_formula", "parameters"},
                formula.empty() ? SheetCell::missing().shown_as("no closed form") : SheetCell::text(formula));
      for (const Summary* each : alike) table.note_size(*each);
    }
  }
  return table.end("Parameters in closed form", kind_notes(summaries));
}

Sheet fit_sheet(const Digest& digest, const TableOptions& options) {
  const Group summaries = those_that(digest.exact, &Summary::measured);
  double least_bytes = HUGE_VAL;
  for (const Summary* summary : summaries)
    least_bytes = std::fmin(least_bytes, summary->spread(column::peak_bytes).least);
  Tabulator table(summaries, options, {kInputs, kConstruction}, {kOutputs});
  for (const Group& series : group_by(summaries, all_keys_but({kOutputs}))) {
    std::vector<CostFit> fits = fits_of(series, column::build_seconds, 1e-3);
    append(fits, fits_of(series, column::eval_seconds, 1e-3));
    append(fits, fits_of(series, column::peak_bytes, 2 * least_bytes));
    if (fits.empty()) fits.emplace_back();
    table.add_break();
    for (const CostFit& fit : fits) {
      table.start_row(*series.front());
      for (const Summary* summary : series) {
        table.note_size(*summary);
        table.note_outcome(*summary);
      }
      add_fit(table, fit);
    }
  }
  const std::vector<std::string> notes{
      "cost = coefficient parameters^exponent, in seconds or bytes, by least squares on the logarithms of the medians.",
      "A fit needs three sizes of one method. The floor is 1 ms, or twice the least memory of any case."};
  return table.end("Cost as a power of the parameters", with_general_notes(summaries, notes));
}

}  // namespace beliefbench::reporting

// How counts, time and memory grow with the size of the problem.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "beliefbench/text/parse.hpp"
#include "reporting/annotations.hpp"
#include "reporting/power_law.hpp"
#include "reporting/views.hpp"

namespace beliefbench::reporting {
namespace {

// Such as "0,2..4".
std::string range_list(const std::set<std::int64_t>& values) {
  std::vector<std::string> parts;
  for (const std::int64_t first : values) {
    if (values.contains(first - 1)) continue;
    std::int64_t last = first;
    while (values.contains(last + 1)) ++last;
    parts.push_back(last == first ? std::to_string(first) : fmt::format("{}..{}", first, last));
  }
  return joined(parts, ",");
}

struct FittedCost {
  const char* column;
  const char* words;
  /// Below this a figure is mostly fixed cost.
  double floor;
};

// One observation for each size, so that repetitions do not narrow the interval.
std::map<std::string, std::vector<Observation>> observations_by_method(const Digest& digest, const Group& series,
                                                                       const std::string& column) {
  std::map<std::string, std::vector<Observation>> by_method;
  for (const Summary* summary : series) {
    std::map<std::string, std::vector<double>> values;
    for (const std::size_t row : summary->rows) values[digest.row(row).method].push_back(digest.value(row, column));
    for (const auto& entry : values) {
      const Observation point{digest.spread(*summary, "parameters").median, spread_of(entry.second).median};
      if (point.x > 0 && point.y > 0 && std::isfinite(point.y)) by_method[entry.first].push_back(point);
    }
  }
  return by_method;
}

// Empty if there are too few sizes.
std::vector<SheetCell> fit_cells(std::vector<Observation> points, double floor, Annotator& annotator) {
  std::vector<Observation> large = points;
  std::erase_if(large, [&](const Observation& point) { return point.y < floor; });
  const bool above_floor = fit_power_law(large).has_value();
  if (above_floor) points = large;
  const std::optional<PowerLaw> law = fit_power_law(points);
  if (!law) return {};
  const auto two_places = [](double value) {
    return SheetCell::real(value).shown_as(fmt::format("{:.2f}", std::abs(value) < 0.005 ? 0 : value));
  };
  SheetCell exponent = two_places(law->exponent);
  if (!above_floor) {
    exponent.notes.insert(annotator.footnote(
        "Fewer than three sizes are above the floor, so all are fitted, and fixed costs hide some of the growth."));
  }
  const auto by_x = [](const Observation& left, const Observation& right) { return left.x < right.x; };
  return {exponent,
          two_places(law->low),
          two_places(law->high),
          SheetCell::real(law->coefficient),
          SheetCell::real(law->r_squared),
          SheetCell::integer(static_cast<std::int64_t>(points.size())),
          SheetCell::integer(std::llround(std::min_element(points.begin(), points.end(), by_x)->x)),
          SheetCell::integer(std::llround(std::max_element(points.begin(), points.end(), by_x)->x))};
}

NoteSet notes_of_series(const Group& series, Annotator& annotator) {
  NoteSet notes;
  for (const Summary* summary : series) notes.merge(annotator.on_all(*summary));
  return notes;
}

}  // namespace

Sheet formula_sheet(const Digest& digest, Format format) {
  const Group summaries = those_that(digest.summaries(), [](const Summary& each) {
    return each.worst.budget < 0 && each.worst.status != Status::kUnsupported &&
           each.worst.network_kind != NetworkKind::kUnknown;
  });
  Sheet sheet{"Parameters in closed form", {{"construction"}, {"k"}, {"parameter_formula", "parameters"}}};
  Annotator annotator(digest, sheet, format);
  for (const Group& group : group_by(summaries, {kConstruction})) {
    std::set<std::string> listed;
    for (const Summary* first : group) {
      const std::string& formula = first->worst.parameter_formula;
      if (!listed.insert(formula).second) continue;
      SheetCell cell = formula.empty() ? SheetCell::missing().shown_as("no closed form") : SheetCell::text(formula);
      std::set<std::int64_t> inputs;
      for (const Summary* each : group) {
        if (each->worst.parameter_formula != formula) continue;
        inputs.insert(each->worst.k);
        cell.notes.merge(annotator.on_size(*each));
      }
      sheet.rows.push_back({first->setting[kConstruction].cell, SheetCell::text(range_list(inputs)), cell});
    }
  }
  sheet.notes = kind_notes(summaries);
  return sheet;
}

Sheet fit_sheet(const Digest& digest, Format format) {
  const Group summaries =
      those_that(digest.summaries(), [](const Summary& each) { return each.measured() && !each.trades_off(); });
  double least_bytes = HUGE_VAL;
  for (const Summary* summary : summaries)
    least_bytes = std::fmin(least_bytes, digest.spread(*summary, "peak_bytes").least);
  const Keys ignored{kOutputs};
  const Framing framing(summaries, format, {kInputs, kConstruction}, ignored);
  Sheet sheet = framing.sheet("Cost as a power of the parameters", {{"method"},
                                                                    {"cost"},
                                                                    {"exponent"},
                                                                    {"exponent_low", "from", "95% interval"},
                                                                    {"exponent_high", "to", "95% interval"},
                                                                    {"coefficient"},
                                                                    {"r_squared", "R^2"},
                                                                    {"sizes"},
                                                                    {"least_parameters", "from", "parameters"},
                                                                    {"most_parameters", "to", "parameters"}});
  Annotator annotator(digest, sheet, format);
  const std::array<FittedCost, 3> costs{
      {{"build_seconds", "build", 1e-3}, {"eval_seconds", "eval", 1e-3}, {"peak_bytes", "memory", 2 * least_bytes}}};
  for (const Group& series : group_ignoring(summaries, ignored)) {
    const std::size_t rows_before = sheet.rows.size();
    sheet.breaks.insert(rows_before);
    for (const FittedCost& cost : costs) {
      for (const auto& entry : observations_by_method(digest, series, cost.column)) {
        const std::vector<SheetCell> fit = fit_cells(entry.second, cost.floor, annotator);
        if (fit.empty()) continue;
        std::vector<SheetCell> row = framing.cells(*series.front());
        row.back().notes = notes_of_series(series, annotator);
        row.insert(row.end(), {SheetCell::text(entry.first), SheetCell::text(cost.column).shown_as(cost.words)});
        row.insert(row.end(), fit.begin(), fit.end());
        sheet.rows.push_back(std::move(row));
      }
    }
    if (sheet.rows.size() > rows_before) continue;
    std::vector<SheetCell> gap = framing.cells(*series.front());
    gap.back().notes = {annotator.footnote("No fit: fewer than three sizes were evaluated by one method.")};
    gap.resize(sheet.columns.size());
    sheet.rows.push_back(std::move(gap));
  }
  sheet.notes = general_notes(digest, summaries);
  sheet.notes.insert(
      sheet.notes.begin(),
      {"cost = coefficient parameters^exponent, in seconds or bytes, by least squares on the logarithms of the "
       "medians.",
       "A fit needs three sizes of one method. The floor is 1 ms, or twice the least memory of any case."});
  return sheet;
}

}  // namespace beliefbench::reporting

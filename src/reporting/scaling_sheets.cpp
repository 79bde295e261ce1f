// How counts, time and memory grow with the size of the problem.
#include <fmt/format.h>

#include <cmath>
#include <map>
#include <optional>
#include <tuple>

#include "reporting/growth.hpp"
#include "reporting/notes.hpp"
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

Group largest_sizes(const Group& series) {
  return {series.end() - static_cast<std::ptrdiff_t>(std::min(series.size(), kMostSizes)), series.end()};
}

// One for each size, so that repetitions do not narrow an interval.
template <class Place>
Observations observations_of(const Group& series, const ColumnSpec& column, Place x) {
  return mapped(series, [&](const Summary* each) { return Observation{x(*each), each->median(column)}; });
}

Group with_values(const Group& series, const ColumnSpec& column) {
  return those_that(
      series, [&](const Summary* each) { return each->median(column) > 0 && std::isfinite(each->median(column)); });
}

// Costs by different methods follow different laws. Seeds may differ in method too.
Group by_method(const Group& series, const std::string& method) {
  return those_that(series, [&](const Summary* each) {
    return std::ranges::all_of(each->rows, [&](const ResultRow* row) { return row->method == method; });
  });
}

CostScale scale_of(const ColumnSpec& cost) {
  return cost.noise == Noise::kTiming ? CostScale{0.1, 1e-3} : CostScale{0.02};
}

std::string with_interval(double value, double low, double high) {
  const bool is_point = fmt::format("{:.2f}", low) == fmt::format("{:.2f}", high);
  return is_point ? fmt::format("{:.2f}", value) : fmt::format("{:.2f} ({:.2f}–{:.2f})", value, low, high);
}

void start_series(Tabulator& table, const Group& sizes) {
  table.start_row(*sizes.back());
  for (const Summary* each : sizes) {
    table.note_size(*each);
    table.note_outcome(*each);
  }
}

/// One construction's ranked cases, which differ in n alone or in k alone.
struct BitSeries {
  const ColumnSpec* bits;
  Group sizes;
};

// People get one for each construction in each set of conditions: that which reaches furthest. Among equals, n grows at
// the least k, and k at the largest n.
std::vector<BitSeries> series_along(const Digest& digest, Key axis, Format format) {
  const ColumnSpec* bits = axis == kOutputs ? &column::n : &column::k;
  const auto reach = [&](const Group& sizes) {
    const ResultRow& last = sizes.back()->worst;
    return std::tuple(bits->number(last), -last.k, last.n);
  };
  std::vector<BitSeries> chosen;
  const Group ranked = those_that(with_values(digest.exact, column::parameters), &Summary::ranked);
  for (const Group& alike : group_by(ranked, all_keys_but({kInputs, kOutputs, kConstruction}))) {
    for (const Group& own : group_by(alike, {kConstruction})) {
      std::vector<Group> all = those_that(group_by(own, all_keys_but({axis})),
                                          [](const Group& sizes) { return sizes.size() >= kFewestSizes; });
      if (!all.empty() && !is_for_programs(format)) all = {std::ranges::max(all, {}, reach)};
      for (Group& sizes : all) {
        // The step from k = 0 adds an input layer, and is no sample of the steps after it.
        const bool gains_layer =
            sizes.front()->worst.k == 0 && sizes.back()->worst.network_kind == NetworkKind::kFeedForward;
        if (axis == kInputs && gains_layer && sizes.size() > kFewestSizes) sizes.erase(sizes.begin());
        chosen.push_back({bits, sizes});
      }
    }
  }
  return chosen;
}

void add_sizes(Tabulator& table, const BitSeries& series, Format format) {
  const Group sizes = largest_sizes(series.sizes);
  const auto end = [&](const ColumnSpec* bits, const Summary* at) {
    return SheetCell::integer(std::llround(at->median(*bits)));
  };
  const bool for_programs = is_for_programs(format);
  for (const auto& [key, bits] : {std::pair(kInputs, &column::k), std::pair(kOutputs, &column::n)}) {
    const SheetCell last = end(bits, sizes.back());
    const SheetCell range =
        for_programs ? SheetCell::missing() : last.shown_as(end(bits, sizes.front()).shown + "–" + last.shown);
    table.add_key(key, bits == series.bits ? range : last);
  }
  table.add({"bit"}, SheetCell::formula(std::string(series.bits->name)));
  if (!for_programs) return;
  table.add({"least_bits"}, end(series.bits, sizes.front()));
  table.add({"most_bits"}, end(series.bits, sizes.back()));
}

void add_factor(Tabulator& table, const BitSeries& series, const ColumnSpec& figure, Format format) {
  const bool is_count = figure.noise == Noise::kNone;
  const Group all = with_values(series.sizes, figure);
  const Group sizes = is_count ? largest_sizes(all) : by_method(all, series.sizes.back()->worst.method);
  const Observations points =
      observations_of(sizes, figure, [&](const Summary& each) { return each.median(*series.bits); });
  const std::optional<Growth> growth = !is_count           ? growth_of_cost(points, scale_of(figure))
                                       : points.size() > 1 ? std::optional(growth_of_count(points))
                                                           : std::nullopt;
  const Growth rates = growth.value_or(Growth{.rate = NAN, .low = NAN, .high = NAN});
  const SheetColumn head = head_of(figure, format);
  SheetCell& cell = table.add({head.name + "_factor", head.heading}, SheetCell::real(std::exp2(rates.rate)));
  if (growth) {
    cell.shown = with_interval(std::exp2(rates.rate), std::exp2(rates.low), std::exp2(rates.high));
    table.note_doubts(largest_sizes(sizes), figure);
    if (largest_sizes(sizes) != largest_sizes(series.sizes))
      table.note("Of those sizes that were evaluated by the same method as the largest.");
  }
  if (!is_for_programs(format)) return;
  table.add({head.name + "_factor_low"}, SheetCell::real(std::exp2(rates.low)));
  table.add({head.name + "_factor_high"}, SheetCell::real(std::exp2(rates.high)));
}

void add_fit(Tabulator& table, const Group& sizes, const ColumnSpec& cost, const Growth& law, Format format) {
  const auto count = [](const Summary* at) { return SheetCell::integer(std::llround(at->median(column::parameters))); };
  const SheetColumn head = head_of(cost, Format::kText);
  start_series(table, sizes);
  table.add({.name = "method", .is_key = true}, words_cell(sizes.back()->worst.method));
  table.add({.name = "cost", .is_key = true}, SheetCell::text(head.name).shown_as(head.heading));
  table.add({"exponent"}, SheetCell::real(law.rate).shown_as(with_interval(law.rate, law.low, law.high)));
  table.note_doubts(sizes, cost);
  if (is_for_programs(format)) {
    table.add({"exponent_low"}, SheetCell::real(law.low));
    table.add({"exponent_high"}, SheetCell::real(law.high));
    table.add({"coefficient"}, SheetCell::real(law.coefficient));
    table.add({"fixed_cost"}, SheetCell::real(law.fixed));
    table.add({"r_squared"}, SheetCell::real(law.r_squared));
    table.add({"sizes"}, SheetCell::integer(std::ssize(sizes)));
  }
  table.add({"least_parameters", "from", "parameters"}, count(sizes.front()));
  table.add({"most_parameters", "to", "parameters"}, count(sizes.back()));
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
      table.add_key(kInputs, SheetCell::text(range_list({inputs.begin(), inputs.end()})));
      table.add({"parameter_formula", "parameters"},
                formula.empty() ? SheetCell::missing().shown_as("no closed form") : SheetCell::formula(formula));
      for (const Summary* each : alike) table.note_size(*each);
    }
  }
  return table.end("Parameters in closed form", kind_notes(summaries));
}

Sheet growth_sheet(const Digest& digest, const TableOptions& options) {
  std::vector<BitSeries> all = series_along(digest, kOutputs, options.format);
  append(all, series_along(digest, kInputs, options.format));
  Group summaries;
  for (const BitSeries& series : all) append(summaries, series.sizes);
  Tabulator table(summaries, options, {kConstruction}, {kInputs, kOutputs});
  const BitSeries* previous = nullptr;
  for (const BitSeries& series : all) {
    if (previous != nullptr &&
        (previous->bits != series.bits ||
         group_by({previous->sizes.back(), series.sizes.back()}, all_keys_but({kInputs, kOutputs, kConstruction}))
                 .size() > 1))
      table.add_break();
    previous = &series;
    start_series(table, largest_sizes(series.sizes));
    add_sizes(table, series, options.format);
    for (const ColumnSpec* figure : {&column::parameters, &column::layers, &column::seconds, &column::peak_bytes})
      add_factor(table, series, *figure, options.format);
  }
  const std::vector<std::string> notes{
      "Each factor is the mean over the sizes shown, the largest that are ranked; beyond them it may differ. Counts "
      "are exact, and their interval runs from the least step to the greatest.",
      "Time and memory are those of beliefbench, to build and evaluate, less a fitted fixed cost. Their interval is "
      "the 95% one, widened to hold the factor over any half of the sizes. Where there is no factor, the sizes are too "
      "few or too small to tell it from noise and fixed costs."};
  return table.end("The factor for each extra bit", with_general_notes(summaries, notes));
}

Sheet fit_sheet(const Digest& digest, const TableOptions& options) {
  const Group measured = those_that(with_values(digest.exact, column::parameters), &Summary::measured);
  if (measured.empty()) return {};
  const auto log_size = [](const Summary& each) { return std::log2(each.median(column::parameters)); };
  std::vector<std::tuple<Group, const ColumnSpec*, Growth>> fits;
  Group fitted;
  for (const Group& series : group_by(measured, all_keys_but({kOutputs}))) {
    std::map<double, const Summary*> by_size;
    for (const Summary* each : series) by_size[log_size(*each)] = each;
    const Group ordered = mapped(by_size, [](const auto& entry) { return entry.second; });
    for (const ColumnSpec* cost : {&column::build_seconds, &column::eval_seconds, &column::peak_bytes}) {
      for (const std::string& method :
           distinct(mapped(ordered, [](const Summary* each) { return each->worst.method; }))) {
        const Group sizes = by_method(with_values(ordered, *cost), method);
        const std::optional<Growth> law = growth_of_cost(observations_of(sizes, *cost, log_size), scale_of(*cost));
        if (!law) continue;
        fits.emplace_back(largest_sizes(sizes), cost, *law);
        append(fitted, sizes);
      }
    }
  }
  Tabulator table(fits.empty() ? measured : fitted, options, {kInputs, kConstruction}, {kOutputs});
  for (const auto& [sizes, cost, law] : fits) add_fit(table, sizes, *cost, law, options.format);
  // A table without rows has its columns all the same.
  if (fits.empty()) add_fit(table, {measured.front()}, column::seconds, {}, options.format);
  const std::vector<std::string> notes{
      "At the largest sizes, P parameters cost f + c P^b. The interval of the exponent b is the 95% one, widened to "
      "hold the exponent over any half of the sizes.",
      "A fit is shown only where three sizes were evaluated by one method, two of them clear of the fixed cost f and "
      "of 1 ms, and the interval is under 1 wide."};
  Sheet sheet = table.end("Cost as a power of the parameters", with_general_notes(fitted, notes));
  if (fits.empty()) sheet = {sheet.title, sheet.columns, {}, {"No fit. " + notes.back()}};
  return sheet;
}

}  // namespace beliefbench::reporting

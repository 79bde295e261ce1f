#include "reporting/panels.hpp"

#include <fmt/format.h>

#include <cmath>

namespace beliefbench::reporting {

Axis axis_of(const ColumnSpec& column) {
  const Quantity quantity = column.quantity();
  const std::string unit = quantity.unit == kBytes ? "bytes" : quantity.unit;
  const std::string title = unit.empty() ? quantity.label : fmt::format("{} ({})", quantity.label, unit);
  return {column.axis.empty() ? title : std::string(column.axis), column.better == Better::kLower};
}

PlotPoint point_of(const Summary& summary, const ColumnSpec& x, const ColumnSpec& y) {
  if (!summary.measured() && summary.worst.status != Status::kTooLarge) return {NAN, NAN};
  const bool is_limit = summary.is_under_bound(y);
  const Spread spread = is_limit ? spread_of({}) : summary.spread(y);
  const bool is_ringed = !summary.comparable() || (y.noise == Noise::kTiming && !summary.doubts(y).empty());
  return {summary.median(x), summary.safe_median(y), spread.least, spread.most, is_ringed, is_limit};
}

Curve curve_of(std::string name, std::vector<PlotPoint> points, Curve::Style style, std::optional<std::size_t> colour) {
  std::erase_if(points, [](const PlotPoint& point) { return std::isnan(point.x) || std::isnan(point.y); });
  std::ranges::stable_sort(points, {}, &PlotPoint::x);
  return {std::move(name), std::move(points), style, colour};
}

Panel panel_of(const Group& slice, const ColumnSpec& x, const ColumnSpec& y, const ColumnSpec* reference) {
  Panel panel{axis_of(x), axis_of(y)};
  for (const Group& own : group_by(slice, {kConstruction})) {
    const std::string& name = own.front()->worst.construction;
    const auto points = mapped(own, [&](const Summary* each) { return point_of(*each, x, y); });
    panel.curves.push_back(curve_of(name, points, Curve::Style::kJoined, own.front()->digest.colour_of(name)));
  }
  if (reference == nullptr) return panel;
  const auto points = mapped(group_by(slice, all_keys_but({kConstruction})), [&](const Group& place) {
    return PlotPoint{place.front()->median(x), place.front()->median(*reference)};
  });
  panel.curves.push_back(curve_of(axis_of(*reference).title, points, Curve::Style::kReference));
  return panel;
}

Figure figure_of(const Group& slice, const std::string& name, Keys unnamed, std::string caption,
                 std::vector<Panel> panels) {
  // More cannot be told apart, and gnuplot reads all the points once for each curve.
  constexpr std::size_t kMostCurves = 40;
  bool has_bars = false;
  bool has_limits = false;
  std::size_t curves = 0;
  for (Panel& panel : panels) {
    std::size_t count = 0;
    std::erase_if(panel.curves, [&](const Curve& curve) {
      return curve.style == Curve::Style::kJoined && !curve.points.empty() && ++count > kMostCurves;
    });
    curves = std::max(curves, count);
    for (const Curve& curve : panel.curves) {
      has_bars |= std::ranges::any_of(curve.points, [](const PlotPoint& point) { return point.low < point.high; });
      has_limits |= std::ranges::any_of(curve.points, &PlotPoint::is_upper_limit);
    }
  }
  if (curves > kMostCurves)
    caption +=
        fmt::format(" These are the first {} of {} curves; a filter on the rows chooses others.", kMostCurves, curves);
  if (has_bars) caption += " Points are medians, and bars span all seeds and repetitions.";
  if (has_limits)
    caption += " An arrow down marks an upper limit: that error is too small for the evaluation to resolve.";
  if (!std::ranges::all_of(slice, &Summary::measured))
    caption += " Cases that were not measured show at most their closed-form counts.";
  if (std::ranges::any_of(slice, &Summary::is_outdated))
    caption += " Some points are of a construction's earlier version.";
  const Summary& first = *slice.front();
  const Keys& varying = first.digest.varying;
  // The machine is named only if the file has several.
  append(unnamed, without({kMachine}, varying));
  unnamed.push_back(kConstruction);
  return {name + " " + describe(first.keys, without(varying, unnamed)), describe(first.keys, all_keys_but(unnamed)),
          std::move(caption), std::move(panels), "not ranked; the tables say why"};
}

}  // namespace beliefbench::reporting

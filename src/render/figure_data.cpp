#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "render/escape.hpp"
#include "render/figure_script.hpp"

namespace beliefbench {
namespace {

bool axis_can_show(const Axis& axis, double value) {
  return std::isfinite(value) && (!axis.logarithmic || value > 0);
}

// A line is broken where a point is left out, so that it does not pass for a value there.
std::vector<Curve> drawable_pieces(const Panel& panel, const Curve& curve, std::size_t& left_out) {
  const Curve blank{curve.name, {}, curve.style, curve.colour};
  std::vector<Curve> pieces{blank};
  for (PlotPoint point : curve.points) {
    if (!axis_can_show(panel.y, point.low) || !axis_can_show(panel.y, point.high)) point.low = point.high = NAN;
    if (point.is_upper_limit) {
      point.low = 0;
      point.high = point.y;
    }
    if (axis_can_show(panel.x, point.x) && axis_can_show(panel.y, point.y)) {
      pieces.back().points.push_back(point);
      continue;
    }
    ++left_out;
    if (curve.style == Curve::Style::kJoined) pieces.push_back(blank);
  }
  std::erase_if(pieces, [](const Curve& piece) { return piece.points.empty(); });
  return pieces;
}

}  // namespace

Figure drawable_part(Figure figure) {
  std::size_t left_out = 0;
  for (Panel& panel : figure.panels) {
    std::vector<Curve> curves;
    for (const Curve& curve : panel.curves) {
      for (Curve& piece : drawable_pieces(panel, curve, left_out)) curves.push_back(std::move(piece));
    }
    panel.curves = std::move(curves);
  }
  std::erase_if(figure.panels, [](const Panel& panel) { return panel.curves.empty(); });
  if (std::ranges::all_of(figure.panels, &Panel::is_data_only)) figure.panels.clear();
  if (left_out > 0) {
    figure.caption += fmt::format("{}Points that the axes cannot show, such as 0 on a logarithmic one: {}.",
                                  figure.caption.empty() ? "" : " ", left_out);
  }
  return figure;
}

std::string figure_data(const Figure& figure) {
  // The numbers come first, so that gnuplot never has to read past a name.
  Sheet data{"", {{"curve"}, {"x"}, {"y"}, {"low"}, {"high"}, {"ringed"}, {"name"}, {"x_axis"}, {"y_axis"}}};
  std::int64_t number = 0;
  for (const Panel& panel : figure.panels) {
    for (const Curve& curve : panel.curves) {
      ++number;
      for (const PlotPoint& point : curve.points) {
        data.rows.push_back({SheetCell::integer(number), SheetCell::real(point.x), SheetCell::real(point.y),
                             SheetCell::real(point.low), SheetCell::real(point.high),
                             SheetCell::integer(point.ringed ? 1 : 0), SheetCell::text(printable(curve.name)),
                             SheetCell::text(printable(panel.x.title)), SheetCell::text(printable(panel.y.title))});
      }
    }
  }
  return render(data, Format::kCsv);
}

}  // namespace beliefbench

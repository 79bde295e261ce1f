#include <fmt/core.h>

#include <cmath>

#include "reporting/escape.hpp"
#include "reporting/figure_script.hpp"

namespace beliefbench::reporting {
namespace {

bool axis_can_show(const Axis& axis, double value) {
  return std::isfinite(value) && (!axis.logarithmic || value > 0);
}

}  // namespace

Figure drawable_part(Figure figure) {
  std::size_t left_out = 0;
  for (Panel& panel : figure.panels) {
    for (Curve& curve : panel.curves) {
      left_out += std::erase_if(curve.points, [&](const PlotPoint& point) {
        return !axis_can_show(panel.x, point.x) || !axis_can_show(panel.y, point.y);
      });
      for (PlotPoint& point : curve.points) {
        if (!axis_can_show(panel.y, point.low) || !axis_can_show(panel.y, point.high)) point.low = point.high = NAN;
      }
    }
    std::erase_if(panel.curves, [](const Curve& curve) { return curve.points.empty(); });
  }
  std::erase_if(figure.panels, [](const Panel& panel) { return panel.curves.empty(); });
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

}  // namespace beliefbench::reporting

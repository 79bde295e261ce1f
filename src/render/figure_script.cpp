#include "render/figure_script.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "render/escape.hpp"
#include "text/units.hpp"

namespace beliefbench {
namespace {

// Okabe and Ito's palette for colour-blind readers, with a darker yellow, and four more. Shapes differ too.
constexpr std::array kCurveColours{"#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9",
                                   "#000000", "#999933", "#882255", "#332288", "#8C564B", "#44AA99"};
constexpr std::array kPointShapes{7, 4, 9, 13, 11, 5, 2, 8, 12, 10};

// Sizes in pixels.
constexpr double kLonePanelWidth = 520;
constexpr double kPanelWidth = 350;
// A panel for a paper is laid out at this width, and then shrunk to 3.4 inches.
constexpr double kColumnPanelWidth = 410;
constexpr double kColumnScale = 3.4 * 96 / kColumnPanelWidth;
constexpr double kPlotHeight = 250;
constexpr double kAxisRoom = 88;
constexpr double kRightRoom = 16;
constexpr double kLineHeight = 18;
constexpr double kLetterWidth = 7.2;
constexpr double kLegendLetterWidth = 8.4;  // What gnuplot allows for, which is more than a letter takes.

// An upper limit's arrow ends this many times lower.
constexpr double kLimitArrow = 8;

// The first curve of each name.
std::vector<Curve> legend_of(const Figure& figure) {
  std::vector<Curve> legend;
  for (const Panel& panel : figure.panels) {
    for (const Curve& curve : panel.curves) {
      if (std::ranges::find(legend, curve.name, &Curve::name) != legend.end()) continue;
      legend.push_back({curve.name, {}, curve.style, curve.colour});
    }
  }
  return legend;
}

std::size_t colour_of(const std::vector<Curve>& legend, std::vector<Curve>::const_iterator entry) {
  return entry->colour.value_or(entry - legend.begin());
}

std::string curve_style(const Curve& curve, std::size_t colour) {
  const bool line_only = curve.style == Curve::Style::kReference || curve.style == Curve::Style::kSteps;
  if (line_only) {
    return fmt::format("{} dt 2 lw 1.3 lc rgb '{}'", curve.style == Curve::Style::kSteps ? "steps" : "lines",
                       curve.colour ? kCurveColours[colour % kCurveColours.size()] : "#666666");
  }
  return fmt::format("{} pt {} ps 0.6 lw 1.4 lc rgb '{}'",
                     curve.style == Curve::Style::kJoined ? "linespoints" : "points",
                     kPointShapes[colour % kPointShapes.size()], kCurveColours[colour % kCurveColours.size()]);
}

std::string short_log_ticks(double low, double high) {
  std::vector<std::string> ticks;
  for (auto power = static_cast<int>(std::floor(std::log10(low))); power <= std::log10(high); ++power) {
    for (const int digit : {1, 2, 5}) {
      const double value = digit * std::pow(10, power);
      if (value >= low && value <= high) ticks.push_back(fmt::format("'{}' {}", significant_digits(value, 1), value));
    }
  }
  return fmt::format("({})", fmt::join(ticks, ", "));
}

// The first tick and the factor between ticks. Given the factor alone, gnuplot starts off the powers of ten.
std::string long_log_ticks(double low, double high) {
  const double decades = std::ceil((std::log10(high) - std::log10(low)) / 8);
  const double first = std::max(decades * std::floor(std::log10(low) / decades), -307.0);
  return fmt::format("1e{}, 1e{}", static_cast<int>(first), decades);
}

// The range is always given, since gnuplot refuses to choose one for a single value.
std::string axis_commands(char name, const Axis& axis, const std::vector<double>& values) {
  double low = std::ranges::min(values);
  double high = std::ranges::max(values);
  const bool whole = std::ranges::all_of(values, [](double value) { return value == std::round(value); });

  if (axis.logarithmic) {
    const double margin = std::max(std::pow(high, 0.04) / std::pow(low, 0.04), high / low < 4 ? 1.7 : 1.1);
    low = std::max(low / margin, 1e-307);
    high = std::min(high * margin, 1e308);
  } else {
    // A narrower range than this would give all its ticks the same text.
    const double margin = std::max({(high - low) / 20, std::abs(high) / 500, low == high && whole ? 0.5 : 1e-300});
    low -= margin;
    high += margin;
  }
  std::string ticks = whole && !axis.logarithmic && high - low < 9 ? "1" : "autofreq";
  // gnuplot 6 would put ticks between the powers of a short axis, and label them all alike.
  const bool powers = axis.logarithmic && high / low >= 2e3;
  if (axis.logarithmic) ticks = powers ? long_log_ticks(low, high) : short_log_ticks(low, high);
  return fmt::format(
      "  unset logscale {0}; set {0}range [{1}:{2}]{3}\n"
      "  unset {0}tics; set {0}tics nomirror out scale 0.6,0.3 {4} {5}; set format {0} '{6}'; set m{0}tics {7}\n",
      name, low, high, axis.logarithmic ? fmt::format("; set logscale {}", name) : "",
      powers ? "enhanced" : "noenhanced", ticks, powers ? "10^{%T}" : "%g", powers && high / low < 2e4 ? 10 : 1);
}

std::string panel_settings(const Panel& panel, double plot_width) {
  std::vector<double> xs;
  std::vector<double> ys;
  for (const Curve& curve : panel.curves) {
    for (const PlotPoint& point : curve.points) {
      xs.push_back(point.x);
      ys.push_back(point.y);
      if (point.is_upper_limit) {
        ys.push_back(point.y / kLimitArrow);
      } else if (!std::isnan(point.low)) {
        ys.insert(ys.end(), {point.low, point.high});
      }
    }
  }
  std::string out = axis_commands('x', panel.x, xs) + axis_commands('y', panel.y, ys) + "  unset label\n";
  // gnuplot would put an axis's title off the page when its ticks are long.
  out += fmt::format(
      "  set label {} at graph 0.5,{:.3f} center noenhanced\n  set label {} at graph {:.3f},0.5 center rotate by 90 "
      "noenhanced\n",
      gnuplot_string(panel.x.title), -kLineHeight * 2.4 / kPlotHeight, gnuplot_string(panel.y.title),
      (kLineHeight - kAxisRoom) / plot_width);
  return out;
}

std::string curve_plots(const Curve& curve, std::size_t number, std::size_t colour) {
  const auto any_point = [&](auto test) { return std::ranges::any_of(curve.points, test); };
  std::string out = fmt::format("data skip 1 using (curve({})):3 with {} notitle", number, curve_style(curve, colour));
  const char* rgb = kCurveColours[colour % kCurveColours.size()];
  if (any_point([](const PlotPoint& point) { return point.low < point.high && !point.is_upper_limit; })) {
    // gnuplot's own error bars blank out the point.
    out += fmt::format(
        ", \\\n    data skip 1 using (curve({})):4:(0):($5 - $4) with vectors nohead lw 0.7 lc rgb '{}' notitle",
        number, rgb);
  }
  if (any_point(&PlotPoint::is_upper_limit)) {
    out += fmt::format(
        ", \\\n    data skip 1 using (limit({})):3:(0):($3 / {} - $3) with vectors head size screen 0.012,30 fixed lc "
        "rgb '{}' notitle",
        number, kLimitArrow, rgb);
  }
  if (any_point(&PlotPoint::ringed)) {
    out += fmt::format(", \\\n    data skip 1 using (ringed({})):3 with points pt 6 ps 1.5 lc rgb '{}' notitle", number,
                       rgb);
  }
  return out;
}

struct FigureLayout {
  double scale = 1;
  double width = 0;
  double height = 0;
  double top = 0;
  double bottom = 0;
  std::size_t legend_rows = 0;
  std::size_t ring_rows = 0;
};

FigureLayout layout_of(const Figure& figure, const std::vector<Curve>& legend, bool for_column) {
  FigureLayout layout;
  layout.scale = for_column ? kColumnScale : 1;
  layout.width = for_column                  ? kColumnPanelWidth
                 : figure.panels.size() == 1 ? kLonePanelWidth
                                             : kPanelWidth * figure.panels.size();
  std::size_t longest = 0;
  for (const Curve& curve : legend) longest = std::max(longest, curve.name.size());
  const double entry_width = (longest + 6) * kLegendLetterWidth;
  layout.width = std::max({layout.width, entry_width, figure.title.size() * kLetterWidth});
  const auto columns = static_cast<std::size_t>(layout.width / entry_width);
  layout.legend_rows = longest == 0 ? 0 : (legend.size() + columns - 1) / columns;
  const auto has_rings = [](const Curve& curve) { return std::ranges::any_of(curve.points, &PlotPoint::ringed); };
  for (const Panel& panel : figure.panels) {
    if (!figure.ring_meaning.empty() && std::ranges::any_of(panel.curves, has_rings)) layout.ring_rows = 1;
  }
  layout.top = kLineHeight * (figure.title.empty() ? 1 : 2.2);
  layout.bottom = kLineHeight * (layout.legend_rows + layout.ring_rows + 3.7);
  layout.height = layout.top + kPlotHeight + layout.bottom;
  return layout;
}

std::string script_opening(const Figure& figure, const FigureLayout& layout) {
  constexpr double kPixelsPerInch = 96;
  const double width = layout.scale * layout.width;
  const double height = layout.scale * layout.height;
  return fmt::format(
      "# Run `gnuplot {0}.gp` in this folder to draw {0}.svg and {0}.pdf from {0}.csv.\n"
      "if (!exists('formats')) {{ formats = 'svg pdf' }}\n"
      "data = '{0}.csv'\n"
      "set encoding utf8\n"
      "set datafile separator comma\n"
      "curve(number) = column(1) == number ? column(2) : NaN\n"
      "ringed(number) = column(6) == 1 ? curve(number) : NaN\n"
      "limit(number) = column(4) == 0 && column(5) == column(3) ? curve(number) : NaN\n"
      "set border 3 lc rgb '#444444'\n"
      "set grid lt 1 lw 0.6 lc rgb '#E4E4E4'\n"
      "do for [format in formats] {{\n"
      "  if (format eq 'svg') {{\n"
      "    set terminal svg size {1:.0f},{2:.0f} font 'Arial,{12:.3g}' background '#FFFFFF'\n"
      "  }} else {{\n"
      "    set terminal pdfcairo size {3:.2f}in,{4:.2f}in font 'Arial,{12:.3g}' linewidth 0.75\n"
      "    set pointsize 0.9\n"
      "  }}\n"
      "  set output '{0}.'.format\n"
      "  unset key\n"
      "  set multiplot title {5} noenhanced layout 1,{6} margins {7:.4f},{8:.4f},{9:.4f},{10:.4f} spacing {11:.4f},0\n",
      figure.name, width, height, width / kPixelsPerInch, height / kPixelsPerInch, gnuplot_string(figure.title),
      figure.panels.size(), kAxisRoom / layout.width, 1 - kRightRoom / layout.width, layout.bottom / layout.height,
      1 - layout.top / layout.height, (kAxisRoom + kRightRoom) / layout.width, 12 * layout.scale);
}

}  // namespace

std::string figure_script(Figure figure, bool for_column) {
  std::erase_if(figure.panels, std::mem_fn(&Panel::is_data_only));
  const std::vector<Curve> legend = legend_of(figure);
  const FigureLayout layout = layout_of(figure, legend, for_column);
  std::string out = script_opening(figure, layout);
  std::size_t number = 0;
  for (const Panel& panel : figure.panels) {
    out += "\n" + panel_settings(panel, layout.width / figure.panels.size() - kAxisRoom - kRightRoom);
    std::string plots;
    for (const Curve& curve : panel.curves) {
      const auto entry = std::ranges::find(legend, curve.name, &Curve::name);
      plots += (plots.empty() ? "" : ", \\\n    ") + curve_plots(curve, ++number, colour_of(legend, entry));
    }
    if (&panel == &figure.panels.back() && layout.legend_rows > 0) {
      out += fmt::format(
          "  set key at screen 0.5,{:.4f} center top vertical maxrows {} Left reverse samplen 2 width -2 noenhanced\n",
          kLineHeight * (layout.legend_rows + layout.ring_rows + 0.5) / layout.height, layout.legend_rows);
      for (auto entry = legend.begin(); entry != legend.end(); ++entry) {
        plots += fmt::format(", \\\n    keyentry with {} title {}", curve_style(*entry, colour_of(legend, entry)),
                             gnuplot_string(entry->name));
      }
    }
    if (&panel == &figure.panels.back() && layout.ring_rows > 0) {
      out += fmt::format("  set label {} at screen 0.5,{:.4f} center noenhanced tc rgb '#555555'\n",
                         gnuplot_string("Ringed: " + figure.ring_meaning), kLineHeight * 0.7 / layout.height);
    }
    out += "  plot " + plots + "\n";
  }
  return out + "  unset multiplot\n  unset output\n}\n";
}

}  // namespace beliefbench

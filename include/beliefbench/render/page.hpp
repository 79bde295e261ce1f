#pragma once

#include <filesystem>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "beliefbench/render/sheet.hpp"

namespace beliefbench {

/// Figures and the HTML page that holds them. As in a Sheet, all text is plain.

struct PlotPoint {
  double x = 0;
  double y = 0;
  /// The ends of an error bar, if there is one.
  double low = std::numeric_limits<double>::quiet_NaN();
  double high = std::numeric_limits<double>::quiet_NaN();
  /// Drawn with a ring, which Figure::ring_meaning explains.
  bool ringed = false;
  /// Drawn with an arrow down: the value is somewhere from 0 to y.
  bool is_upper_limit = false;
};

struct Curve {
  enum class Style {
    kJoined,     ///< Points joined by a line.
    kPoints,     ///< Points alone.
    kReference,  ///< A dashed line without points.
    kSteps,      ///< A dashed staircase without points.
  };

  /// Curves of one name share a colour and an entry in the legend.
  std::string name = {};
  std::vector<PlotPoint> points = {};
  Style style = Style::kJoined;
  /// A number that keeps a curve's colour the same across figures. Without it, colours go by order.
  std::optional<std::size_t> colour = {};
};

struct Axis {
  std::string title = {};
  bool logarithmic = false;
};

struct Panel {
  Axis x = {};
  Axis y = {};
  std::vector<Curve> curves = {};
  /// Its points go into the figure's CSV, and are not drawn. Such panels come last.
  bool is_data_only = false;
};

/// Panels side by side, over one legend. A point that its axes cannot show is left out, and the page says so.
struct Figure {
  /// For its files. It is reduced to letters, digits and hyphens, and numbered if another figure has it too.
  std::string name = {};
  std::string title = {};
  std::string caption = {};
  std::vector<Panel> panels = {};
  /// The legend's entry for ringed points, if there are any.
  std::string ring_meaning = {};
};

/// A word or two, and what there is to say about it.
struct Term {
  std::string name;
  std::string text;
};

struct Section {
  std::string title = {};
  std::vector<std::string> paragraphs = {};
  std::vector<Figure> figures = {};
  std::vector<Sheet> sheets = {};
  /// Shown after the paragraphs.
  std::vector<Term> terms = {};
  /// A whole HTML document, which is shown last, in a frame that keeps its style and script to itself.
  std::string inner_page = {};
};

struct Page {
  std::string title = {};
  std::string subtitle = {};
  std::vector<Section> sections = {};
  /// What a reader should see first. It stands above the other sections.
  std::vector<Section> opening = {};
};

/// One HTML document that needs no other file. gnuplot draws the figures; throws InputError if it is needed and
/// missing. `figure_folder` is made if need be, and gets each figure as NAME.svg and NAME.pdf, with NAME.csv and
/// NAME.gp, the data and the script that draw it again, and each panel alone as NAME-a and so on, at a paper's column
/// width. A file there that we did not write, or that was edited, is refused before anything is written. Once
/// `stop_requested` answers true, Cancelled is thrown.
std::string render_page(const Page& page, const std::optional<std::filesystem::path>& figure_folder = std::nullopt,
                        const std::function<bool()>& stop_requested = {});

}  // namespace beliefbench

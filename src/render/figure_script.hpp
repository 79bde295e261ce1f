#pragma once

#include <string>

#include "beliefbench/render/page.hpp"

namespace beliefbench {

/// The figure without the points that its axes cannot show, and without the curves and panels that this empties.
/// The caption counts what was left out.
Figure drawable_part(Figure figure);

/// The content of NAME.csv: a row for each point.
std::string figure_data(const Figure& figure);

/// The content of NAME.gp, which reads NAME.csv and writes NAME.svg and NAME.pdf. The figure must be drawable.
/// With `for_column`, one panel is as wide as a column of a two-column paper.
std::string figure_script(Figure figure, bool for_column);

}  // namespace beliefbench

#pragma once

#include "reporting/digest.hpp"

namespace beliefbench::reporting {

/// Logarithmic if the column is a cost, of which less is better.
Axis axis_of(const ColumnSpec& column);
/// The median with its range, or its upper limit.
PlotPoint point_of(const Summary& summary, const ColumnSpec& x, const ColumnSpec& y);
/// Without the points that are NaN, and in the order of x.
Curve curve_of(std::string name, std::vector<PlotPoint> points, Curve::Style style,
               std::optional<std::size_t> colour = {});

/// A curve for each construction. `reference` is a column to draw once, dashed.
Panel panel_of(const Group& slice, const ColumnSpec& x, const ColumnSpec& y, const ColumnSpec* reference = nullptr);

/// Its name and title get the slice's conditions, but for the `unnamed` keys, and its caption how to read its marks.
Figure figure_of(const Group& slice, const std::string& name, Keys unnamed, std::string caption,
                 std::vector<Panel> panels);

}  // namespace beliefbench::reporting

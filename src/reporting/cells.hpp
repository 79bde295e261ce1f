#pragma once

#include "beliefbench/render/sheet.hpp"
#include "beliefbench/results/column_spec.hpp"

namespace beliefbench::reporting {

/// What was not measured is NaN, or missing.
double number_in(const Cell& cell);
SheetCell stored_cell(const Cell& cell);
SheetCell words_cell(const std::string& words);
/// With the rounding and the unit that the column declares.
SheetCell value_cell(const ColumnSpec& column, double value);

/// A terminal is narrow, and gets the brief heading; a paper's reader has no manual at hand.
SheetColumn head_of(const ColumnSpec& column, Format format);

/// What kind of figure a column holds, by its noise and its direction.
enum class Subject { kSize, kError, kCost, kOther };
Subject subject_of(const ColumnSpec& column);

}  // namespace beliefbench::reporting

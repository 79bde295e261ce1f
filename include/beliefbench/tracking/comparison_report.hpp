#pragma once

#include <string>

#include "beliefbench/render/sheet.hpp"
#include "beliefbench/tracking/comparison.hpp"

namespace beliefbench::tracking {

/// A value in the unit that suits its kind; `text` is a status's name.
SheetCell metric_cell(MetricKind kind, double value, const std::string& text);

/// Text, Markdown or JSON. Only JSON lists what is unchanged, or unsupported on both sides.
std::string render_comparison(const Comparison& comparison, Format format, bool strict);
std::string comparison_as_json(const Comparison& comparison, bool strict);

}  // namespace beliefbench::tracking

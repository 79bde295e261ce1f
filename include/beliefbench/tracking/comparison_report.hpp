#pragma once

#include <string>

#include "beliefbench/render/sheet.hpp"
#include "beliefbench/tracking/comparison.hpp"

namespace beliefbench::tracking {

/// Text, Markdown or JSON. Only JSON lists what is unchanged.
std::string render_comparison(const Comparison& comparison, Format format, bool strict);
std::string comparison_as_json(const Comparison& comparison, bool strict);

}  // namespace beliefbench::tracking

#pragma once

#include <string>

#include "beliefbench/tracking/timeline.hpp"

namespace beliefbench::tracking {

/// What the table and the pages of a history say alike.

/// How a summary starts if nothing is wrong and all was judged.
inline constexpr const char* kAllClear = "No alarm";

const char* shape_name(Change::Shape shape);
/// What a reader should know beside the size of a change, or nothing.
std::string change_note(const Timeline& timeline, const Change& change);

struct Unit {
  double size = 1;
  std::string symbol = {};
};

/// The unit in which a value has one to three digits before the point.
Unit unit_for(MetricKind kind, double value);
/// That of a timeline's median.
Unit unit_for(const Timeline& timeline);

}  // namespace beliefbench::tracking

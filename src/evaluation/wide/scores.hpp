#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "evaluation/wide/state_weights.hpp"

namespace beliefbench::evaluation {

inline constexpr double kUnbounded = std::numeric_limits<double>::infinity();

/// What one way of summing found.
struct Scores {
  std::vector<BoundedLog> rows;
  std::optional<BoundedLog> partition = std::nullopt;
  std::string method = {};
};

inline BoundedLog operator-(const BoundedLog& left, const BoundedLog& right) {
  const long double value = left.value - right.value;
  if (!std::isfinite(value)) return {kLogOfZero, kUnbounded};
  return {value, left.error + right.error + wide_error(static_cast<double>(std::abs(value)))};
}

/// The error in a log whose argument is off by this share of either its true or its computed value.
inline double log_error_of_share(double share) {
  return share < 1 ? -std::log1p(-share) : kUnbounded;
}

inline EvaluationCost operator+(const EvaluationCost& first, const EvaluationCost& then) {
  return {first.seconds + then.seconds, first.bytes + then.bytes};
}

}  // namespace beliefbench::evaluation

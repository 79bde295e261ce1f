#pragma once

#include <algorithm>
#include <cmath>

namespace beliefbench {

/// The probabilities of a unit's two states, each with a small relative error however far out the logit is.
struct UnitOdds {
  double off;
  double on;
};

inline UnitOdds unit_odds(double logit) {
  const double ratio = std::exp(-std::abs(logit));
  const double likely = 1 / (1 + ratio);
  const double unlikely = ratio * likely;
  return logit < 0 ? UnitOdds{likely, unlikely} : UnitOdds{unlikely, likely};
}

inline double sigmoid(double logit) {
  return unit_odds(logit).on;
}

/// log(1 + exp(x)), without overflow.
inline double softplus(double x) {
  return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x)));
}

}  // namespace beliefbench

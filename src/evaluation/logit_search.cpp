#include "evaluation/logit_search.hpp"

#include <algorithm>
#include <cmath>

namespace beliefbench::evaluation {

LogitSearch::LogitSearch(std::span<const double> weights, long double constant, double sign, State skipped)
    : top_value_(sign * constant) {
  flips_.reserve(weights.size());
  for (std::size_t bit = 0; bit < weights.size(); ++bit) {
    const State mask = unit_mask(static_cast<int>(bit));
    if ((mask & skipped) != 0) continue;
    if (sign * weights[bit] > 0) {
      top_state_ |= mask;
      top_value_ += sign * weights[bit];
    }
    flips_.push_back({std::abs(weights[bit]), mask});
  }
  std::sort(flips_.begin(), flips_.end(),
            [](const Flip& a, const Flip& b) { return a.cost < b.cost || (a.cost == b.cost && a.mask < b.mask); });
}

}  // namespace beliefbench::evaluation

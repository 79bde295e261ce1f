#include "evaluation/logit_search.hpp"

#include <cmath>

namespace beliefbench::evaluation {

LogitSearch::LogitSearch(std::span<const double> weights, long double constant, double sign, State skipped)
    : top_value_(sign * constant) {
  for (std::size_t bit = 0; bit < weights.size(); ++bit) {
    const State mask = unit_mask(static_cast<int>(bit));
    if ((mask & skipped) != 0) continue;
    if (sign * weights[bit] > 0) {
      top_state_ |= mask;
      top_value_ += sign * weights[bit];
    }
    insert_flip(flips_.data(), flip_count_++, {std::abs(weights[bit]), mask});
  }
}

}  // namespace beliefbench::evaluation

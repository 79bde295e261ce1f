#pragma once

#include <array>
#include <bit>
#include <limits>

#include "evaluation/lazy/step.hpp"
#include "evaluation/logits.hpp"
#include "evaluation/row_pattern.hpp"

namespace beliefbench::evaluation {

/// What the weights of a unit on the other bits add up to, and the cheapest ways to leave an extreme state.
struct RowExtremes {
  SplitSum highest;  ///< The sum of the positive weights.
  SplitSum lowest;   ///< The sum of the negative ones.
  double size;       ///< The sum of their sizes.
  /// The three smallest sizes, in rising order, and the largest.
  std::array<double, 3> costs;
  double dearest;
};

inline RowExtremes row_extremes(std::span<const double> weights, int unit, const RowPattern& pattern) {
  constexpr double kNone = std::numeric_limits<double>::infinity();
  const SplitSum common = SplitSum::of(pattern.common_size);
  RowExtremes row{common * pattern.common_positives,
                  common * (pattern.common_positives - pattern.commons),
                  pattern.common_size * pattern.commons,
                  {pattern.common_size, pattern.commons > 1 ? pattern.common_size : kNone,
                   pattern.commons > 2 ? pattern.common_size : kNone},
                  pattern.common_size};
  const NarrowState others = ((1U << weights.size()) - 1) & ~(1U << unit);
  for (NarrowState rest = others & ~pattern.common; rest != 0; rest &= rest - 1) {
    const int bit = std::countr_zero(rest);
    const double cost = std::abs(weights[bit]);
    const SplitSum weight = SplitSum::of(weights[bit]);
    const double positive = bit_of(pattern.positive, bit);
    row.highest = row.highest + weight * positive;
    row.lowest = row.lowest + weight * (1 - positive);
    row.size += cost;
    row.dearest = std::max(row.dearest, cost);
    row.costs = {std::min(row.costs[0], cost), std::min(std::max(cost, row.costs[0]), row.costs[1]),
                 std::min(std::max(cost, row.costs[1]), row.costs[2])};
  }
  return row;
}

/// The odds of a unit at the two values of one bit. Most units repeat the one above them, so the last is remembered.
class RememberedOdds {
 public:
  /// Index 0 has the logit `bias`, and index 1 has bias + weight.
  [[gnu::always_inline]] const std::array<UnitOdds, 2>& at(double bias, double weight) {
    if (bias != bias_ || weight != weight_) {
      bias_ = bias;
      weight_ = weight;
      odds_ = {precise_odds(bias, 0), precise_odds(static_cast<long double>(bias) + weight)};
    }
    return odds_;
  }

 private:
  double bias_ = std::numeric_limits<double>::quiet_NaN();
  double weight_ = 0;
  std::array<UnitOdds, 2> odds_{};
};

}  // namespace beliefbench::evaluation

#pragma once

#include <array>
#include <bit>
#include <limits>

#include "evaluation/lazy_step.hpp"
#include "evaluation/logits.hpp"
#include "evaluation/row_pattern.hpp"

namespace beliefbench::evaluation {

/// What the weights of a unit on the other bits add up to, and the cheapest ways to leave an extreme state.
struct RowExtremes {
  long double highest = 0;  ///< The sum of the positive weights.
  long double lowest = 0;   ///< The sum of the negative ones.
  /// The three smallest sizes of a weight, in rising order, and the bit of the first.
  std::array<double, 3> costs;
  int cheapest_bit = 0;
  /// The number of terms in each sum.
  std::size_t terms = 1;
};

inline RowExtremes row_extremes(std::span<const double> weights, int unit, const RowPattern& pattern) {
  constexpr double kNone = std::numeric_limits<double>::infinity();
  const int common_count = std::popcount(pattern.common);
  const int positive_count = std::popcount(pattern.common & pattern.positive);
  const long double size = pattern.common_size;
  RowExtremes row{size * positive_count,
                  size * (positive_count - common_count),
                  {common_count > 0 ? pattern.common_size : kNone, common_count > 1 ? pattern.common_size : kNone,
                   common_count > 2 ? pattern.common_size : kNone},
                  std::countr_zero(pattern.common)};
  const NarrowState others = ((1U << weights.size()) - 1) & ~(1U << unit);
  for (NarrowState rest = others & ~pattern.common; rest != 0; rest &= rest - 1) {
    const int bit = std::countr_zero(rest);
    const double cost = std::abs(weights[bit]);
    row.highest += (weights[bit] + cost) / 2;
    row.lowest += (weights[bit] - cost) / 2;
    if (cost < row.costs[0]) row.cheapest_bit = bit;
    row.costs = {std::min(row.costs[0], cost), std::clamp(cost, row.costs[0], row.costs[1]),
                 std::clamp(cost, row.costs[1], row.costs[2])};
    ++row.terms;
  }
  return row;
}

/// The odds of a unit at the two values of one bit. Most units repeat the one above them, so the last is remembered.
class RememberedOdds {
 public:
  /// Index 0 has the logit `bias`, and index 1 has bias + weight.
  const std::array<UnitOdds, 2>& at(double bias, double weight) {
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

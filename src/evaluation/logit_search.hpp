#pragma once

#include <array>
#include <span>

#include "beliefbench/model/kernel.hpp"

namespace beliefbench::evaluation {

/// What an affine function of the bits loses when one of them is flipped.
template <class Cost>
struct BitFlip {
  Cost cost;
  State mask;
};

/// Puts `flip` among the `count` flips that are in order of cost. This is quick where most costs are alike.
template <class Cost>
void insert_flip(BitFlip<Cost>* flips, std::size_t count, BitFlip<Cost> flip) {
  for (; count > 0 && flips[count - 1].cost > flip.cost; --count) flips[count] = flips[count - 1];
  flips[count] = flip;
}

/// Calls visit(state, value), while it returns true, for each set of one or more `flips` that leaves `value` above
/// `floor`. The flips are in order of cost. Returns whether all were visited.
template <class Cost, class Value, class Visit>
bool for_each_flip_set(std::span<const BitFlip<Cost>> flips, State state, Value value, Cost floor, Visit&& visit) {
  for (std::size_t index = 0; index < flips.size(); ++index) {
    const Value next = value - flips[index].cost;
    if (next <= floor) break;
    if (!visit(state ^ flips[index].mask, next)) return false;
    if (index + 1 < flips.size() && next - flips[index + 1].cost > floor &&
        !for_each_flip_set(flips.subspan(index + 1), state ^ flips[index].mask, next, floor, visit))
      return false;
  }
  return true;
}

/// The same, beginning with the empty set.
template <class Cost, class Value, class Visit>
bool search_from(std::span<const BitFlip<Cost>> flips, State state, Value value, Cost floor, Visit&& visit) {
  return value <= floor || (visit(state, value) && for_each_flip_set(flips, state, value, floor, visit));
}

/// Finds the states at which an affine function of the bits is above a floor, in time proportional to their number.
/// It starts at the maximum and flips bits in order of cost. Each value is summed from at most 2 * bits + 1 numbers.
class LogitSearch {
 public:
  /// The function is `sign` * (constant + weights . state). The bits of `skipped` have no weight and stay 0.
  LogitSearch(std::span<const double> weights, long double constant, double sign, State skipped = 0);

  /// Calls visit(state, value) while it returns true. Returns whether the search was completed.
  template <class Visit>
  bool run(double floor, Visit&& visit) const {
    return search_from(std::span(flips_).first(flip_count_), top_state_, top_value_, floor, visit);
  }

 private:
  std::array<BitFlip<double>, 64> flips_;
  std::size_t flip_count_ = 0;
  State top_state_ = 0;
  long double top_value_;
};

}  // namespace beliefbench::evaluation

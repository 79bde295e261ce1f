#pragma once

#include <span>

#include "beliefbench/model/kernel.hpp"
#include "beliefbench/numerics/sigmoid.hpp"

namespace beliefbench::evaluation {

/// Fills `table` with `scale` times the product distribution of the units: one rounding for each unit.
inline void fill_product_table(std::span<const UnitOdds> units, double scale, double* table) {
  table[0] = scale;
  std::size_t size = 1;
  for (const UnitOdds odds : units) {
    double* __restrict off = table;
    double* __restrict on = table + size;
#pragma omp simd
    for (std::size_t state = 0; state < size; ++state) {
      on[state] = off[state] * odds.on;
      off[state] *= odds.off;
    }
    size *= 2;
  }
}

/// A unit that toggles the bits of `mask` with probability odds.on.
struct Toggle {
  State mask;
  UnitOdds odds;
};

/// Calls visit(state, mass) for the outcomes of independent toggles of `state`, and returns the mass of the branches
/// that it left out. That is at most `allowance`.
template <class Visit>
double for_each_outcome(std::span<const Toggle> toggles, State state, double mass, double allowance, Visit&& visit) {
  double dropped = 0;
  // The likely path is a loop, and each unlikely turn off it gets an equal share of the allowance.
  const double share = allowance / static_cast<double>(std::max<std::size_t>(toggles.size(), 1));
  for (std::size_t index = 0; index < toggles.size(); ++index) {
    const Toggle& toggle = toggles[index];
    if (toggle.odds.on > toggle.odds.off) state ^= toggle.mask;
    const double turn = mass * std::min(toggle.odds.on, toggle.odds.off);
    dropped +=
        turn <= share ? turn : for_each_outcome(toggles.subspan(index + 1), state ^ toggle.mask, turn, share, visit);
    mass *= std::max(toggle.odds.on, toggle.odds.off);
  }
  visit(state, mass);
  return dropped;
}

}  // namespace beliefbench::evaluation

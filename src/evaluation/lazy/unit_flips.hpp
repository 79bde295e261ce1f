#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <span>

#include "evaluation/faint_weights.hpp"
#include "evaluation/lazy/sharp_unit.hpp"

namespace beliefbench::evaluation {

constexpr bool has_at_most(int count, NarrowState bits) {
  for (; count > 0; --count) bits &= bits - 1;
  return bits == 0;
}

/// Where a unit that is no copy flips.
///
/// It is most likely to flip at one state, its centre, and each other bit that differs from the centre takes its cost,
/// the size of its weight, off the logit of a flip. A bit is cheap if it costs clearly less than the dearest, or leaves
/// a flip too likely to be a fault. The other bits are dear. With the unit's own bit as at the centre:
///
///     bits that differ from the centre      the flip is
///     none, or one cheap                    a move: the state is a source
///     a source's and one dear; two cheap    a misfire, or left out if it is negligible
///     two dear; any three                   left out: at most what the least such costs leave of the logit
///
/// A plain move has no cheap bit, twins have one, and a star has one for each leaf. With the own bit's other value,
/// every weight counts the other way, so the likeliest flip is at the centre's complement. That one may be a misfire;
/// the rest are rarer by the least cost, and are left out.
struct UnitShape {
  UnitShape(const Layer& layer, int unit, const RowPattern& pattern, double blunt_logit)
      : weights(layer.row(unit)),
        row(row_extremes(weights, unit, pattern)),
        own(1U << unit),
        all((1U << layer.units) - 1) {
    const SplitSum bias = SplitSum::of(layer.biases[unit]);
    // The logit of a flip from 0 is the unit's logit, and from 1 its negative.
    const std::array tops{bias + row.highest, SplitSum() - bias - SplitSum::of(weights[unit]) - row.lowest};
    const NarrowState side = tops[1].coarse > tops[0].coarse ? 1 : 0;
    centre = pattern.positive ^ (side * all);
    top = tops[side];
    opposite_top = tops[1 - side];

    // Costs that differ by less may be alike but for noise.
    constexpr double kLeastCheapGap = 2;
    const double cheap_under = std::max(row.dearest - kLeastCheapGap, top.rounded() - blunt_logit);
    const auto add_if_dear = [&](NarrowState bits, double size) {
      if (size < cheap_under) return;
      dear |= bits;
      least_dear = std::min(least_dear, size);
    };
    add_if_dear(pattern.common, pattern.common_size);
    for (NarrowState rest = all & ~own & ~pattern.common; rest != 0; rest &= rest - 1)
      add_if_dear(rest & -rest, cost(rest));
    cheap = all & ~own & ~dear;
  }

  /// Of the lowest of these bits.
  double cost(NarrowState bits) const { return std::abs(weights[std::countr_zero(bits)]); }
  bool is_star() const { return !has_at_most(1, cheap); }

  /// The most that the logit can be in the table's last row. Of two dear bits, the dearer costs at least the second
  /// least of all costs, or the third if a cheap one is among those.
  double far_logit() const {
    const double three = row.costs[0] + row.costs[1] + row.costs[2];
    const double two_dear = least_dear + std::max(least_dear, cheap == 0 ? row.costs[1] : row.costs[2]);
    return top.rounded() - (has_at_most(1, dear) ? three : std::min(three, two_dear));
  }

  std::span<const double> weights;
  RowExtremes row;
  NarrowState own;
  NarrowState all;
  NarrowState centre;
  /// The logits of a flip at the centre, and at its complement.
  SplitSum top;
  SplitSum opposite_top;
  NarrowState cheap;
  NarrowState dear = 0;
  double least_dear = std::numeric_limits<double>::infinity();
};

/// Appends a unit's moves and misfires to a batch. A state is in one row of the table above, so the unit adds its
/// likeliest misfire to a step's `faults`, and its likeliest flip of the rest to `left_out`.
class UnitLister {
 public:
  UnitLister(const UnitShape& unit, const StepLimits& limits, LazyBatch& batch)
      : unit_(unit), limits_(limits), batch_(batch), left_out_logit_(unit.far_logit()) {}

  /// Returns false, and lists nothing, for a unit that is plainly too blunt. Any such unit looks like a star.
  bool list(const RowPattern& pattern, StepErrors& errors) {
    if (unit_.is_star() && left_out_logit_ > 2 * limits_.blunt_logit) return false;
    errors.left_out += choose_shared_rate(pattern);
    if (unit_.is_star()) {
      add_star();
    } else if (unit_.cheap != 0) {
      add_twins();
    } else {
      add_source(unit_.centre, unit_.top, 0);
    }
    add_opposite();
    errors.faults += worst_misfire_;
    errors.left_out += exp_upper_bound(left_out_logit_ + 1e-6);
    return true;
  }

 private:
  /// Dear bits of one cost misfire at one rate, and need no transfers. If the limits allow, costs that noise has set a
  /// little apart are all taken for the one in their middle. Returns what that changes a misfire by, at most.
  double choose_shared_rate(const RowPattern& pattern) {
    alike_ = unit_.dear & pattern.common;
    alike_cost_ = pattern.common_size;
    if (alike_ == unit_.dear) return 0;
    const double middle = (unit_.least_dear + unit_.row.dearest) / 2;
    const double off_by = exp_upper_bound(unit_.top.rounded() - middle + 1e-6) *
                          FaintWeights::change_of_odds(std::max(unit_.row.dearest - middle, middle - unit_.least_dear));
    if (off_by > limits_.allowance / static_cast<double>(16 * unit_.weights.size())) return 0;
    alike_ = unit_.dear;
    alike_cost_ = middle;
    return off_by;
  }

  bool leaves_out(double logit) {
    if (logit > limits_.negligible_logit) return false;
    left_out_logit_ = std::max(left_out_logit_, logit);
    return true;
  }

  void add_misfire(NarrowState state, SplitSum logit) {
    batch_.transfers.push_back({state, state, state ^ unit_.own, logit.odds().on});
    worst_misfire_ = std::max(worst_misfire_, batch_.transfers.back().rate);
  }

  /// With its misfires across the dear bits.
  [[gnu::always_inline]] void add_source(NarrowState state, SplitSum logit, NarrowState twin) {
    Move& move = batch_.moves.emplace_back(Move{state, unit_.own, twin, 0, logit.odds(), 0});
    if (leaves_out(logit.rounded() - unit_.least_dear)) return;
    move.misfire_bits = alike_;
    move.misfire = alike_ != 0 ? (logit - SplitSum::of(alike_cost_)).odds().on : 0;
    worst_misfire_ = std::max(worst_misfire_, move.misfire);
    for (NarrowState rest = unit_.dear & ~alike_; rest != 0; rest &= rest - 1)
      add_misfire(state ^ (rest & -rest), logit - SplitSum::of(unit_.cost(rest)));
  }

  [[gnu::always_inline]] void add_twins() {
    const std::array logits{unit_.top, unit_.top - SplitSum::of(unit_.row.costs[0])};
    const int centre_end = (unit_.centre & unit_.cheap) != 0 ? 1 : 0;
    add_source(unit_.centre & ~unit_.cheap, logits[centre_end], unit_.cheap);
    add_source(unit_.centre | unit_.cheap, logits[1 - centre_end], unit_.cheap);
  }

  void add_star() {
    add_source(unit_.centre, unit_.top, 0);
    const bool pairs_matter = !leaves_out(unit_.top.rounded() - unit_.row.costs[0] - unit_.row.costs[1]);
    for (NarrowState rest = unit_.cheap; rest != 0; rest &= rest - 1) {
      const NarrowState leaf = unit_.centre ^ (rest & -rest);
      const SplitSum logit = unit_.top - SplitSum::of(unit_.cost(rest));
      add_source(leaf, logit, 0);
      for (NarrowState later = pairs_matter ? rest & (rest - 1) : 0; later != 0; later &= later - 1) {
        if (!leaves_out(logit.rounded() - unit_.cost(later)))
          add_misfire(leaf ^ (later & -later), logit - SplitSum::of(unit_.cost(later)));
      }
    }
  }

  void add_opposite() {
    double logit = unit_.opposite_top.rounded();
    // Listing the likeliest helps only if the next is clearly rarer, as it is not across the bit between twins.
    const bool helps = unit_.row.costs[0] > 1 || unit_.weights.size() == 2;
    if (helps && logit > std::max(left_out_logit_ + 1, limits_.negligible_logit)) {
      add_misfire(unit_.centre ^ unit_.all, unit_.opposite_top);
      logit -= unit_.row.costs[0];
    }
    left_out_logit_ = std::max(left_out_logit_, logit);
  }

  const UnitShape& unit_;
  const StepLimits& limits_;
  LazyBatch& batch_;
  double left_out_logit_;
  double worst_misfire_ = 0;
  NarrowState alike_ = 0;
  double alike_cost_ = 0;
};

}  // namespace beliefbench::evaluation

#include "evaluation/lazy_moves.hpp"

#include <algorithm>

namespace beliefbench::evaluation {
namespace {

// A misfire under this logit, 1e-30, is not worth a transfer of its own.
constexpr double kNegligibleLogit = -69;

// A misfire at a state that is another unit's source meets both ends of that move, so the moved share of it is shifted.
void split_misfire(const Move& move, int misfiring_unit, double rate, LazyBatch& batch) {
  const NarrowState stayed = move.source;
  const NarrowState moved = stayed ^ (1U << move.unit);
  const NarrowState flip = 1U << misfiring_unit;
  batch.transfers.push_back({stayed, stayed ^ flip, stayed, rate * move.odds.on});
  batch.transfers.push_back({stayed, moved, moved ^ flip, rate * move.odds.on});
}

// Returns false if two moves have one source.
bool split_misfires_at_sources(const LazyStep& step, LazyBatch& batch) {
  const std::span<const Move> moves = batch.moves_of(step);
  const std::size_t listed_end = batch.transfers.size();
  for (std::size_t index = 0; index < moves.size(); ++index) {
    const Move& move = moves[index];
    for (const Move& other : moves.first(index)) {
      const NarrowState difference = move.source ^ other.source;
      if ((difference & (difference - 1)) != 0) continue;
      if (difference == 0) return false;
      if ((difference & other.misfire_bits) != 0) split_misfire(move, other.unit, other.misfire, batch);
      if ((difference & move.misfire_bits) != 0) split_misfire(other, move.unit, move.misfire, batch);
    }
    for (std::size_t listed = step.first_transfer; listed < listed_end; ++listed) {
      const Transfer misfire = batch.transfers[listed];
      if (misfire.trigger == move.source)
        split_misfire(move, std::countr_zero(misfire.from ^ misfire.to), misfire.rate, batch);
    }
  }
  return true;
}

// Returns the sum of the sizes of the unit's weights and bias.
double read_move(const Layer& layer, int unit, const RowPattern& pattern, StepErrors& errors, LazyBatch& batch) {
  const std::span<const double> weights = layer.row(unit);
  const RowExtremes row = row_extremes(weights, unit, pattern);
  const NarrowState own = 1U << unit;
  const NarrowState others = ((1U << layer.units) - 1) & ~own;
  const long double bias = layer.biases[unit];
  // The logit of a flip from 0 is the unit's logit, and from 1 its negative.
  const long double rise = bias + row.highest;
  const long double fall = -(bias + weights[unit] + row.lowest);
  const bool rises = rise >= fall;
  const NarrowState source = rises ? pattern.positive : (others & ~pattern.positive) | own;
  const long double top = rises ? rise : fall;
  const auto opposite_top = static_cast<double>(rises ? fall : rise);

  const bool has_twin = row.costs[0] < 0.999 * row.costs[1];
  const NarrowState twin_bit = has_twin ? 1U << row.cheapest_bit : 0;
  const NarrowState misfire_bits = others & ~twin_bit;
  const double nearest = row.costs[has_twin ? 1 : 0];
  const double second_nearest = row.costs[has_twin ? 2 : 1];
  double worst_misfire = 0;
  for (int twin = 0; twin <= (has_twin ? 1 : 0); ++twin) {
    const NarrowState state = source ^ (twin * twin_bit);
    const long double logit = twin == 0 ? top : top - row.costs[0];
    const NarrowState alike = misfire_bits & pattern.common;
    const double misfire = alike != 0 ? precise_odds(logit - pattern.common_size).on : 0;
    batch.moves.push_back({state, unit, precise_odds(logit), alike, misfire});
    worst_misfire = std::max(worst_misfire, misfire);
    for (NarrowState rest = misfire_bits & ~alike; rest != 0; rest &= rest - 1) {
      const int bit = std::countr_zero(rest);
      const NarrowState neighbour = state ^ (1U << bit);
      batch.transfers.push_back(
          {neighbour, neighbour, neighbour ^ own, precise_odds(logit - std::abs(weights[bit])).on});
      worst_misfire = std::max(worst_misfire, batch.transfers.back().rate);
    }
  }

  double worst_left_out = static_cast<double>(top) - nearest - second_nearest;
  // Past a twin's cheap bit the next states are no rarer, so only a unit without one lists its opposite misfire.
  if (opposite_top > std::max(worst_left_out + 1, kNegligibleLogit) && !(has_twin && layer.units > 2)) {
    const NarrowState opposite = source ^ others ^ own;
    batch.transfers.push_back({opposite, opposite, opposite ^ own, precise_odds(rises ? fall : rise).on});
    worst_misfire = std::max(worst_misfire, batch.transfers.back().rate);
    worst_left_out = std::max(worst_left_out, opposite_top - row.costs[0]);
  } else {
    worst_left_out = std::max(worst_left_out, opposite_top);
  }
  errors.faults += worst_misfire;
  errors.left_out += exp_upper_bound(worst_left_out + 1e-6);
  const double size =
      static_cast<double>(row.highest - row.lowest) + std::abs(weights[unit]) + std::abs(layer.biases[unit]);
  errors.relative = std::max(errors.relative, summed_logit_error(row.terms + 4, size));
  return size;
}

}  // namespace

bool MoveReader::read(const Layer& layer, const RowPattern* patterns, LazyStep& step, LazyBatch& batch) {
  step.bits = static_cast<int>(layer.units);
  batch.rates.resize(step.first_rate + layer.units);
  FlipRates* rates = &batch.rates[step.first_rate];
  StepErrors errors;
  int moving_units = 0;
  for (int unit = 0; unit < step.bits; ++unit) {
    if (patterns[unit].nonzero == 0) {
      const auto& odds = copies_[unit].at(layer.biases[unit], layer.row(unit)[unit]);
      rates[unit] = {{odds[0].on, odds[1].off}};
      errors.faults += std::max(odds[0].on, odds[1].off);
    } else {
      if (!(read_move(layer, unit, patterns[unit], errors, batch) <= kModerateRow)) return false;
      ++moving_units;
    }
  }
  // A state is multiplied once, and then gets at most one addition from each moving unit.
  errors.relative += kOddsError + kExactLogitError + (1 + moving_units) * kRounding;
  step.errors = errors;
  step.move_count = batch.moves.size() - step.first_move;
  return split_misfires_at_sources(step, batch);
}

}  // namespace beliefbench::evaluation

#include "evaluation/lazy/moves.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <tuple>

#include "evaluation/faint_weights.hpp"
#include "evaluation/outcomes.hpp"

namespace beliefbench::evaluation {
namespace {

// Costs that differ by less may be alike but for noise.
constexpr double kLeastCheapGap = 2;
// A probability under this, and under this part of a layer's allowance, is not worth a transfer or a move of its own.
constexpr double kMostNegligible = 1e-22;
constexpr double kNegligibleShare = 1e-5;
// Each unit that is in doubt at a shared source doubles its outcomes.
constexpr int kMostUnitsInDoubt = 6;

// Of a move's odds, and of multiplying by them.
constexpr double kMoveError = kSplitOddsError + kExactLogitError + kRounding;

constexpr bool has_at_most(int count, NarrowState bits) {
  for (; count > 0; --count) bits &= bits - 1;
  return bits == 0;
}

// A misfire at a state that is another unit's source meets both ends of that move, so the moved share of it is shifted.
void split_misfire(const Move& move, NarrowState flip, double rate, LazyBatch& batch) {
  if (rate * move.odds.on == 0) return;
  batch.transfers.push_back({move.source, move.source ^ flip, move.source, rate * move.odds.on});
  batch.transfers.push_back({move.source, move.destination(), move.destination() ^ flip, rate * move.odds.on});
}

}  // namespace

MoveReader::MoveReader(double allowance)
    : allowance_(allowance),
      blunt_logit_(std::log(allowance) / 2),
      negligible_(std::min(kMostNegligible, kNegligibleShare * allowance)),
      negligible_logit_(std::log(negligible_)) {}

bool MoveReader::read_unit(const Layer& layer, int unit, const RowPattern& pattern, StepErrors& errors,
                           LazyBatch& batch) {
  const std::span<const double> weights = layer.row(unit);
  const auto cost = [&](NarrowState bits) { return std::abs(weights[std::countr_zero(bits)]); };
  const RowExtremes row = row_extremes(weights, unit, pattern);
  if (row.size + std::abs(weights[unit]) + std::abs(layer.biases[unit]) > kModerateRow) return false;
  const NarrowState own = 1U << unit;
  const NarrowState others = ((1U << layer.units) - 1) & ~own;
  const SplitSum bias = SplitSum::of(layer.biases[unit]);
  // The logit of a flip from 0 is the unit's logit, and from 1 its negative.
  const std::array<SplitSum, 2> tops{bias + row.highest, SplitSum() - bias - SplitSum::of(weights[unit]) - row.lowest};
  const NarrowState side = tops[1].coarse > tops[0].coarse ? 1 : 0;
  const NarrowState centre = pattern.positive ^ (side * (others | own));
  const SplitSum top = tops[side];

  const double cheap_under = std::max(row.dearest - kLeastCheapGap, top.rounded() - blunt_logit_);
  const bool common_is_dear = pattern.common_size >= cheap_under;
  NarrowState dear = common_is_dear ? pattern.common : 0;
  double least_dear = common_is_dear ? pattern.common_size : std::numeric_limits<double>::infinity();
  for (NarrowState rest = others & ~pattern.common; rest != 0; rest &= rest - 1) {
    if (cost(rest) < cheap_under) continue;
    dear |= rest & -rest;
    least_dear = std::min(least_dear, cost(rest));
  }
  const NarrowState cheap = others & ~dear;
  const bool is_star = !has_at_most(1, cheap);
  double left_out = top.rounded() - row.costs[0] - row.costs[1] - row.costs[2];
  if (!has_at_most(1, dear)) left_out = std::max(left_out, top.rounded() - 2 * least_dear);
  // Any blunt unit looks like a star, and listing its flips would be wasted.
  if (is_star && (left_out > 2 * blunt_logit_ || errors.faults * errors.faults > allowance_)) return false;

  NarrowState alike = dear & pattern.common;
  double common_size = pattern.common_size;
  if (alike != dear) {
    // Weights that noise has set a little apart still share one rate of misfires, if the resolution allows.
    const double middle = (least_dear + row.dearest) / 2;
    const double off_by = exp_upper_bound(top.rounded() - middle + 1e-6) *
                          FaintWeights::change_of_odds(std::max(row.dearest - middle, middle - least_dear));
    if (off_by <= allowance_ / static_cast<double>(16 * layer.units)) {
      alike = dear;
      common_size = middle;
      errors.left_out += off_by;
    }
  }

  double worst_misfire = 0;
  const auto is_negligible = [&](double logit) {
    if (logit > negligible_logit_) return false;
    left_out = std::max(left_out, logit);
    return true;
  };
  const auto list_misfire = [&](NarrowState state, SplitSum logit) {
    batch.transfers.push_back({state, state, state ^ own, logit.odds().on});
    worst_misfire = std::max(worst_misfire, batch.transfers.back().rate);
  };
  const std::size_t first_move = batch.moves.size();
  const auto add_source = [&](NarrowState state, SplitSum logit) __attribute__((always_inline)) {
    Move& move = batch.moves.emplace_back(Move{state, own, is_star ? 0 : cheap, 0, logit.odds(), 0});
    if (is_negligible(logit.rounded() - least_dear)) return;
    move.misfire_bits = alike;
    move.misfire = alike != 0 ? (logit - SplitSum::of(common_size)).odds().on : 0;
    worst_misfire = std::max(worst_misfire, move.misfire);
    for (NarrowState rest = dear & ~alike; rest != 0; rest &= rest - 1)
      list_misfire(state ^ (rest & -rest), logit - SplitSum::of(cost(rest)));
  };
  if (cheap != 0 && !is_star) {
    const std::array<SplitSum, 2> logits{top, top - SplitSum::of(row.costs[0])};
    const int centre_end = (centre & cheap) != 0 ? 1 : 0;
    add_source(centre & ~cheap, logits[centre_end]);
    add_source(centre | cheap, logits[1 - centre_end]);
  } else {
    add_source(centre, top);
    const bool pairs_matter = is_star && !is_negligible(top.rounded() - row.costs[0] - row.costs[1]);
    for (NarrowState rest = cheap; rest != 0; rest &= rest - 1) {
      const NarrowState leaf = centre ^ (rest & -rest);
      const SplitSum logit = top - SplitSum::of(cost(rest));
      add_source(leaf, logit);
      for (NarrowState later = pairs_matter ? rest & (rest - 1) : 0; later != 0; later &= later - 1) {
        if (!is_negligible(logit.rounded() - cost(later)))
          list_misfire(leaf ^ (later & -later), logit - SplitSum::of(cost(later)));
      }
    }
  }
  clusters_.push_back({centre, cheap, first_move, batch.moves.size()});

  double opposite = tops[1 - side].rounded();
  // Across a cheap bit the next flip is no rarer, so listing one would not help there.
  if ((cheap == 0 || layer.units == 2) && opposite > std::max(left_out + 1, negligible_logit_)) {
    list_misfire(centre ^ others ^ own, tops[1 - side]);
    opposite -= row.costs[0];
  }
  errors.faults += worst_misfire;
  errors.left_out += exp_upper_bound(std::max(left_out, opposite) + 1e-6);
  return true;
}

void MoveReader::find_near(std::size_t first_new) {
  const std::span<const Cluster> clusters = clusters_;
  for (const Cluster& one : clusters.subspan(first_new)) {
    const NarrowState centre = one.centre;
    const NarrowState dear = ~one.cheap;
    for (const Cluster& other : std::span(clusters.data(), &one)) {
      const NarrowState apart = centre ^ other.centre;
      if (has_at_most(1, apart & dear & ~other.cheap) && has_at_most(3, apart)) [[unlikely]]
        near_.push_back({other, one});
    }
  }
}

// The units' own moves stay, for their misfires and the share that they leave, but carry nothing.
bool MoveReader::join_shared_sources(StepErrors& errors, LazyBatch& batch) {
  std::vector<Move>& moves = batch.moves;
  shared_.clear();
  for (const auto& [one, other] : near_) {
    if (!has_at_most(2, one.centre ^ other.centre)) continue;
    for (std::size_t a = one.first; a < one.end; ++a) {
      if (!has_at_most(1, moves[a].source ^ other.centre)) continue;
      for (std::size_t b = other.first; b < other.end; ++b) {
        if (moves[a].source == moves[b].source) shared_.insert(shared_.end(), {a, b});
      }
    }
  }
  std::ranges::sort(shared_, {}, [&](std::size_t index) { return std::tuple(moves[index].source, index); });
  shared_.erase(std::unique(shared_.begin(), shared_.end()), shared_.end());

  const std::size_t first_joined = clusters_.size();
  std::size_t most_units = 1;
  double most_dropped = 0;
  for (auto next = shared_.begin(); next != shared_.end();) {
    const NarrowState source = moves[*next].source;
    std::array<Toggle, SquareLayer::kMaxWidth> units;
    std::size_t count = 0;
    int in_doubt = 0;
    for (; next != shared_.end() && moves[*next].source == source; ++next) {
      Move& move = moves[*next];
      units[count++] = {move.flips, move.odds};
      in_doubt += std::min(move.odds.on, move.odds.off) > negligible_ / SquareLayer::kMaxWidth ? 1 : 0;
      move.odds.on = 0;
    }
    if (in_doubt > kMostUnitsInDoubt) return false;
    const std::size_t first_move = moves.size();
    const auto add_outcome = [&](State flips, double share) {
      if (flips != 0) moves.push_back({source, static_cast<NarrowState>(flips), 0, 0, {1, share}, 0});
    };
    most_dropped =
        std::max(most_dropped, for_each_outcome(std::span(units).first(count), 0, 1, negligible_, add_outcome));
    most_units = std::max(most_units, count);
    errors.relative += static_cast<double>(moves.size() - first_move) * kRounding;
    clusters_.push_back({source, 0, first_move, moves.size()});
  }
  find_near(first_joined);
  errors.left_out += 2 * most_dropped;
  errors.relative += static_cast<double>(most_units - 1) * kMoveError;
  return true;
}

void MoveReader::split_misfires_at_sources(const LazyStep& step, LazyBatch& batch) const {
  const auto split_at = [&](const Cluster& cluster, NarrowState state, NarrowState flip, double rate) {
    for (std::size_t index = cluster.first; index < cluster.end; ++index) {
      if (batch.moves[index].source == state) split_misfire(batch.moves[index], flip, rate, batch);
    }
  };
  const std::size_t listed_end = batch.transfers.size();
  for (std::size_t listed = step.first_transfer; listed < listed_end; ++listed) {
    const Transfer misfire = batch.transfers[listed];
    for (const Cluster& cluster : clusters_) {
      if (has_at_most(1, misfire.trigger ^ cluster.centre))
        split_at(cluster, misfire.trigger, misfire.from ^ misfire.to, misfire.rate);
    }
  }
  const auto split_beside = [&](const Cluster& misfiring, const Cluster& moving) {
    for (std::size_t a = misfiring.first; a < misfiring.end; ++a) {
      const Move& beside = batch.moves[a];
      for (std::size_t b = moving.first; b < moving.end && beside.misfire_bits != 0; ++b) {
        const NarrowState across = beside.source ^ batch.moves[b].source;
        if ((across & beside.misfire_bits) != 0 && has_at_most(1, across))
          split_misfire(batch.moves[b], beside.flips, beside.misfire, batch);
      }
    }
  };
  for (const auto& [one, other] : near_) {
    split_beside(one, other);
    split_beside(other, one);
  }
}

bool MoveReader::read(const Layer& layer, const RowPattern* patterns, LazyStep& step, LazyBatch& batch) {
  step.bits = static_cast<int>(layer.units);
  batch.rates.resize(step.first_rate + layer.units);
  FlipRates* rates = &batch.rates[step.first_rate];
  StepErrors errors;
  clusters_.clear();
  near_.clear();
  for (int unit = 0; unit < step.bits; ++unit) {
    const auto add_copy = [&](double bias) {
      const auto& odds = copies_[unit].at(bias, layer.row(unit)[unit]);
      rates[unit] = {{odds[0].on, odds[1].off}};
      const double faults = std::max(odds[0].on, odds[1].off);
      errors.faults += faults;
      return faults;
    };
    if (patterns[unit].nonzero == 0) {
      add_copy(layer.biases[unit]);
      continue;
    }
    const FaintWeights others = patterns[unit].common_size <= FaintWeights::kMostSize
                                    ? FaintWeights::of(layer.row(unit), patterns[unit].nonzero)
                                    : FaintWeights{0, patterns[unit].common_size};
    if (others.are_faint()) {
      errors.left_out += add_copy(others.centred(layer.biases[unit])) * others.spread(layer.biases[unit]);
    } else if (!read_unit(layer, unit, patterns[unit], errors, batch)) {
      return false;
    }
  }
  step.has_copies = clusters_.size() < layer.units;
  // A state gets at most one addition from each moving unit, and from each outcome of a shared source.
  errors.relative = kMoveError + static_cast<double>(clusters_.size()) * kRounding;
  find_near(0);
  if (!near_.empty() && !join_shared_sources(errors, batch)) return false;
  if (!near_.empty() || batch.transfers.size() > step.first_transfer) split_misfires_at_sources(step, batch);
  step.move_count = batch.moves.size() - step.first_move;
  errors.additions = static_cast<double>(3 * step.move_count + batch.transfers.size() - step.first_transfer);
  step.errors = errors;
  return true;
}

}  // namespace beliefbench::evaluation

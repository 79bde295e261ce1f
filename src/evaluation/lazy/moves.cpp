#include "evaluation/lazy/moves.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "evaluation/faint_weights.hpp"
#include "evaluation/lazy/unit_flips.hpp"
#include "evaluation/outcomes.hpp"

namespace beliefbench::evaluation {
namespace {

// Each unit that is in doubt at a shared source doubles its outcomes.
constexpr int kMostUnitsInDoubt = 6;

// Of a move's odds, and of multiplying by them.
constexpr double kMoveError = kSplitOddsError + kExactLogitError + kRounding;

// A misfire at a state that is another unit's source meets both ends of that move, so the moved share of it is shifted.
void split_misfire(const Move& move, NarrowState flip, double rate, LazyBatch& batch) {
  if (rate * move.odds.on == 0) return;
  batch.transfers.push_back({move.source, move.source ^ flip, move.source, rate * move.odds.on});
  batch.transfers.push_back({move.source, move.destination(), move.destination() ^ flip, rate * move.odds.on});
}

}  // namespace

[[gnu::always_inline]] inline bool MoveReader::read_unit(const Layer& layer, int unit, const RowPattern& pattern,
                                                         StepErrors& errors, LazyBatch& batch) {
  const UnitShape shape(layer, unit, pattern, limits_.blunt_logit);
  if (shape.row.size + std::abs(shape.weights[unit]) + std::abs(layer.biases[unit]) > kModerateRow) return false;
  const std::size_t first_move = batch.moves.size();
  if (!UnitLister(shape, limits_, batch).list(pattern, errors)) return false;
  clusters_.push_back({shape.centre, shape.cheap, first_move, batch.moves.size()});
  return limits_.allow(errors);
}

// A source is at most one cheap bit from its centre, and a misfire beside it one dear bit further.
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

void MoveReader::find_shared_sources(std::span<const Move> moves) {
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
}

bool MoveReader::join_shared_sources(StepErrors& errors, LazyBatch& batch) {
  std::vector<Move>& moves = batch.moves;
  find_shared_sources(moves);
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
      in_doubt += std::min(move.odds.on, move.odds.off) > limits_.negligible / SquareLayer::kMaxWidth ? 1 : 0;
      move.odds.on = 0;
    }
    if (in_doubt > kMostUnitsInDoubt) return false;
    const std::size_t first_move = moves.size();
    const auto add_outcome = [&](State flips, double share) {
      if (flips != 0) moves.push_back({source, static_cast<NarrowState>(flips), 0, 0, {1, share}, 0});
    };
    most_dropped =
        std::max(most_dropped, for_each_outcome(std::span(units).first(count), 0, 1, limits_.negligible, add_outcome));
    most_units = std::max(most_units, count);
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
  if (!limits_.allow(errors)) return false;
  step.has_copies = clusters_.size() < layer.units;
  find_near(0);
  if (!near_.empty() && !join_shared_sources(errors, batch)) return false;
  if (!near_.empty() || batch.transfers.size() > step.first_transfer) split_misfires_at_sources(step, batch);
  // A state gets at most one addition from each moving unit, and one from each shared source.
  errors.relative += kMoveError + static_cast<double>(clusters_.size()) * kRounding;
  step.move_count = batch.moves.size() - step.first_move;
  // A move of several bits can reach a state's faults three times: see move_faults_far().
  errors.additions = static_cast<double>(3 * step.move_count + batch.transfers.size() - step.first_transfer);
  step.errors = errors;
  return true;
}

}  // namespace beliefbench::evaluation

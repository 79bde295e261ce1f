#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "beliefbench/numerics/sigmoid.hpp"

namespace beliefbench::evaluation {

/// The lazy method writes the kernel of a step as M + F + R:
///
/// - M, the ideal step, moves a share of the mass at a few source states and leaves the others alone.
/// - F holds the single faults: a copy that flips, a move that misfires beside its source, a false flag.
/// - R, the rest, is bounded and left out. It includes what faint weights change in F: see faint_weights.hpp.
///
/// These types describe M and F. They follow from the weights of the step alone.

using NarrowState = std::uint32_t;

/// The probabilities that one bit flips, when it is 0 and when it is 1.
struct FlipRates {
  double from[2];
};

/// A state whose bits `flips` flip with probability odds.on. It stays with the product of odds.off over its moves. The
/// two odds sum to 1, except at a shared source: see moves.hpp.
struct Move {
  NarrowState source;
  /// The unit's bit, or the bits of one joint outcome of the units that share this source.
  NarrowState flips;
  /// If the unit has just two sources, the bit between them. Their moves are then side by side, the one with that bit 0
  /// first.
  NarrowState twin;
  /// The unit also flips, with probability `misfire`, at the neighbours of the source across these bits.
  NarrowState misfire_bits;
  UnitOdds odds;
  double misfire;

  NarrowState destination() const { return source ^ flips; }
  bool flips_one_bit() const { return (flips & (flips - 1)) == 0; }
};

/// Any other fault: `rate` times the ideal mass of `trigger` before the step leaves `from` and reaches `to`.
struct Transfer {
  NarrowState trigger;
  NarrowState from;
  NarrowState to;
  double rate;
};

/// Three layers that raise a flag at one state, pass it on with some probability, and then write another state.
struct Jump {
  NarrowState source;
  NarrowState destination;
  UnitOdds odds;
  /// The probability of a false flag, which sends any state to the destination.
  double false_flag;
  /// The flag unit of the last layer, which no later step of this kind reads.
  UnitOdds flag_after;
};

/// The size of a step's errors, each in the worst row.
struct StepErrors {
  double faults = 0;     ///< The probability of a fault in F.
  double left_out = 0;   ///< The probability of the faults that are not in F, or are off there.
  double relative = 0;   ///< The rounding of any probability in M or F, and of applying M.
  double additions = 0;  ///< The most that the moves and the transfers of a layer make to one state's faults.
};

/// How sharp steps must be.
struct StepLimits {
  /// A layer may drop `per_layer` on average, but up to `most`. `run` steps like it should fit between two folds.
  StepLimits(double per_layer, double most, double run)
      : allowance(per_layer),
        blunt_logit(std::log(most) / 2),
        negligible(std::min(1e-22, 1e-5 * per_layer)),
        negligible_logit(std::log(negligible)),
        most_(most),
        run_(run) {}
  StepLimits(double per_layer) : StepLimits(per_layer, per_layer, 1) {}

  /// A run of s steps drops s (2 s l^2 + 2 left_out): see errors.hpp.
  bool allow(const StepErrors& step, std::size_t layers = 1) const {
    return 2 * (run_ * step.faults * step.faults + step.left_out) <= most_ * static_cast<double>(layers);
  }

  /// A small part of it may go to taking weights that are nearly alike for alike, and to negligible flips.
  double allowance;
  double blunt_logit;  ///< A fault above it is too much by its square alone.
  double negligible;   ///< A flip that is less likely is not worth a transfer or a move of its own.
  double negligible_logit;

 private:
  double most_;
  double run_;
};

struct LazyStep {
  std::size_t first_layer = 0;
  /// 1 for a layer of moves and copies, 3 for a jump.
  std::size_t layers = 1;
  /// The bits that are followed: the width, or for a jump all but the flag.
  int bits = 0;
  bool has_copies = true;
  StepErrors errors;
  Jump jump{};
  /// Where the step's parts start in the arrays of its batch. A jump has a second set of rates, for the bits that it
  /// writes wrongly: from[0] of each.
  std::size_t first_rate = 0;
  std::size_t first_move = 0;
  std::size_t move_count = 0;
  std::size_t first_transfer = 0;
  std::size_t transfer_count = 0;

  bool is_jump() const { return layers == 3; }
};

/// Steps in order of their first layer, with their parts in flat arrays that are reused from batch to batch.
struct LazyBatch {
  std::vector<LazyStep> steps;
  std::vector<FlipRates> rates;
  std::vector<Move> moves;
  std::vector<Transfer> transfers;

  std::span<const FlipRates> copies_of(const LazyStep& step) const {
    return std::span(rates).subspan(step.first_rate, step.bits);
  }
  std::span<const FlipRates> miswrites_of(const LazyStep& step) const {
    return std::span(rates).subspan(step.first_rate + step.bits, step.bits);
  }
  std::span<const Move> moves_of(const LazyStep& step) const {
    return std::span(moves).subspan(step.first_move, step.move_count);
  }
  std::span<const Transfer> transfers_of(const LazyStep& step) const {
    return std::span(transfers).subspan(step.first_transfer, step.transfer_count);
  }
};

}  // namespace beliefbench::evaluation

#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "beliefbench/model/kernel.hpp"
#include "constructions/units.hpp"

namespace beliefbench::constructions {

/// Shares the mass of `source`, and of its twin across the pair bit, with the neighbour across `unit`.
struct Move {
  State source;  ///< Its pair bit is 0.
  int unit;

  State destination() const { return source ^ unit_mask(unit); }
};

/// Room for the moves of one layer.
using MoveBuffer = std::array<Move, std::size_t{kMaxKernelBits} * kMaxKernelBits>;

/// A forest on the cube, laid out in layers. Each move starts at a state that is held when its layer begins, as the
/// roots are at first, and ends at one that is not. The moves of one layer have distinct sources and distinct
/// destinations, and distinct units unless they are of one star.
class Schedule {
 public:
  virtual ~Schedule() = default;

  virtual int width() const = 0;
  /// Or kNoPairBit.
  virtual int pair_bit() const = 0;
  /// With the pair bit 0; their twins are roots too.
  virtual std::vector<State> roots() const = 0;
  virtual std::size_t depth() const = 0;
  /// No layer has more moves.
  virtual std::size_t max_moves() const = 0;
  virtual std::span<const Move> moves(std::size_t layer, MoveBuffer& buffer) const = 0;
  /// Present if the unit's moves, which then come in a row, start at neighbours of this state. The centre itself is not
  /// held, or else is one of their sources and keeps nothing, so that a later move must reach it again.
  virtual std::optional<State> centre(std::size_t /*layer*/, int /*unit*/) const { return std::nullopt; }
};

/// Whether the schedule reaches each state.
std::vector<bool> reached_states(const Schedule& schedule);

/// The flip logits with which a schedule spreads the mass of its roots over a distribution: Le Roux and Bengio's
/// Lemma 1, for any forest. A move's odds are the mass that its destination must end up with or pass on, against the
/// mass that its source must keep or pass on later.
class Sharing {
 public:
  /// Leaves at each root of `mass` the total of its tree.
  Sharing(const Schedule& schedule, std::span<double> mass, double w);

  LogitPair logits(std::size_t layer, std::size_t move) const {
    const std::size_t first = (layer * moves_per_layer_ + move) * ends_;
    return {logits_[first], logits_[first + ends_ - 1]};
  }

 private:
  std::size_t moves_per_layer_;
  std::size_t ends_;
  /// In the order of the schedule, so that making layers reads them in a stream.
  std::vector<double> logits_;
};

}  // namespace beliefbench::constructions

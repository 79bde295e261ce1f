#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <span>

#include "beliefbench/model/kernel.hpp"
#include "evaluation/logit_search.hpp"

namespace beliefbench::evaluation {

/// A whole number of a FixedGrid's steps. Sums of these are exact, however much cancels.
__extension__ using Fixed = __int128;

class FixedGrid {
 public:
  /// The finest on which numbers up to `largest` in size, and their differences, have room.
  explicit FixedGrid(double largest) : exponent_(std::ilogb(largest) - 123), step_(std::ldexp(1.0, exponent_)) {}

  double step() const { return step_; }

  // The library's conversions would take much of the time of a sharp RBM.

  /// The size of `value`, rounded down.
  Fixed size(double value) const {
    const auto bits = std::bit_cast<std::uint64_t>(value);
    // The leading 1 goes to bit 126, and then down to its place. Zero and subnormal numbers are shifted out.
    const auto mantissa = static_cast<std::int64_t>((bits << 11U | std::uint64_t{1} << 63U) >> 1U);
    const int exponent = static_cast<int>(bits >> 52U & 0x7FFU) - 1023;
    return Fixed{mantissa} << 64 >> std::min(126 + exponent_ - exponent, 127);
  }
  /// Rounds towards zero.
  Fixed fixed(double value) const { return value < 0 ? -size(value) : size(value); }

  /// Within two roundings.
  template <class Real>
  Real real(Fixed value) const {
    const Fixed steps = value < 0 ? -value : value;
    const Real sum = static_cast<Real>(static_cast<std::int64_t>(steps >> 63)) * 0x1p63 +
                     static_cast<Real>(static_cast<std::int64_t>(steps & INT64_MAX));
    return sum * (value < 0 ? -step_ : step_);
  }

 private:
  int exponent_;
  double step_;
};

/// Where a unit's logit is largest.
struct Peak {
  Fixed logit = 0;
  std::uint32_t state = 0;
  /// The bits that have no weight. They are 0 in `state`.
  std::uint32_t unweighted = 0;

  static Peak of(std::span<const double> weights, double bias, const FixedGrid& grid) {
    Peak peak{grid.fixed(bias)};
    for (std::size_t bit = 0; bit < weights.size(); ++bit) {
      peak.state |= std::uint32_t{weights[bit] > 0} << bit;
      peak.unweighted |= std::uint32_t{weights[bit] == 0} << bit;
    }
    for (State rest = peak.state; rest != 0; rest &= rest - 1) peak.logit += grid.size(weights[std::countr_zero(rest)]);
    return peak;
  }

  /// The peak over the `low_bits` lowest bits, where the others are those of `part`.
  Peak within(State part, std::size_t low_bits, std::span<const double> weights, const FixedGrid& grid) const {
    const std::uint32_t low = (1U << low_bits) - 1;
    Peak peak{logit, state & low, unweighted & low};
    for (State rest = (state ^ part << low_bits) & ~(low | unweighted); rest != 0; rest &= rest - 1)
      peak.logit -= grid.size(weights[std::countr_zero(rest)]);
    return peak;
  }
};

/// The states that have the bits of `ones`, any of those of `free`, and no others. If there are `toggles`, it stands
/// instead for the subcubes that differ from that in one of them.
struct Subcubes {
  State ones;
  State free;
  State toggles = 0;

  template <class Visit>
  void for_each_corner(Visit visit) const {
    State rest = toggles;
    do {
      visit(ones ^ (rest & -rest));
      rest &= rest - 1;
    } while (rest != 0);
  }
};

/// Writes a hidden unit's softplus(z) = log(1 + exp(z)) as a sum of constants on subcubes.
///
/// The unit's core is the bits whose flip takes z from its maximum to 0 or below. Let C be the subcube where none of
/// them is flipped. Since softplus(z) = z + softplus(-z), the unit adds
///
///     z + softplus(-z) in C, and softplus(z) outside.
///
/// The first z is a constant on C, and one on half of C for each other bit. The softplus terms are found by search,
/// and are alike on all values of the bits that have no weight. The identity holds for any C, so the choice affects
/// only the cost. Where z is negative on average in C, more terms would be found in C than saved, and C is left empty.
///
/// The bits that have a weight and are not in the core are `inner`. A bit whose flip leads from the maximum to the
/// floor or below belongs to the core, but is never tried.
///
/// At each state one softplus is due. It is left out just if its argument is at most `floor`.
class UnitSubcubes {
 public:
  UnitSubcubes(std::span<const double> weights, const Peak& peak, const FixedGrid& grid, Fixed floor)
      : top_(peak.logit), floor_(floor), top_state_(peak.state), unweighted_(peak.unweighted) {
    const double too_costly = grid.real<double>(top_ - floor) * (1 + 1e-15) + grid.step();
    State affordable = 0;
    for (std::size_t bit = weights.size(); bit-- > 0;)
      affordable = 2 * affordable + State{std::abs(weights[bit]) <= too_costly};
    for (State rest = affordable & ~unweighted_; rest != 0; rest &= rest - 1)
      insert_flip(flips_.data(), flip_count_++, {grid.size(weights[std::countr_zero(rest)]), rest & -rest});
  }

  /// Calls linear(subcube, constant) and soft(subcube, argument) while they return true. Returns whether that was all.
  template <class Linear, class Soft>
  bool for_each(Linear&& linear, Soft&& soft) const {
    const auto visit = [&](State state, Fixed argument) { return soft(Subcubes{state, unweighted_}, argument); };
    const auto flips = std::span(flips_).first(flip_count_);
    std::size_t inner_count = 0;
    State inner_bits = 0;
    Fixed bottom = top_;
    Fixed constant = top_;
    for (; inner_count < flips.size() && flips[inner_count].cost < top_; ++inner_count) {
      const auto& [cost, mask] = flips[inner_count];
      inner_bits |= mask;
      bottom -= cost;
      constant -= (top_state_ & mask) != 0 ? cost : 0;
    }
    if (top_ + bottom <= 0) return search_from(flips, top_state_, top_, floor_, visit);

    const auto inner = flips.first(inner_count);
    const auto core = flips.subspan(inner_count);
    const Subcubes whole{top_state_ & ~inner_bits, inner_bits | unweighted_};
    if (!linear(whole, constant)) return false;
    for (const auto& [cost, mask] : inner) {
      if (!linear(Subcubes{whole.ones | mask, whole.free ^ mask}, (top_state_ & mask) != 0 ? cost : -cost))
        return false;
    }
    if (!search_from(inner, top_state_ ^ inner_bits, -bottom, floor_, visit)) return false;
    if (core.empty()) return true;

    // A sharp unit's core mostly has one cost, and no room for two flips. Those states then go together.
    const Fixed least = core.front().cost;
    const bool go_together = core.back().cost == least && top_ - 2 * least <= floor_;
    State core_bits = 0;
    for (const BitFlip<Fixed>& flip : core) core_bits |= flip.mask;
    return search_from(inner, top_state_, top_, floor_ + least, [&](State state, Fixed z) {
      return go_together ? soft(Subcubes{state, unweighted_, core_bits}, z - least)
                         : for_each_flip_set(core, state, z, floor_, visit);
    });
  }

 private:
  static constexpr std::size_t kMostBits = 32;

  // Without those that lead under the floor even from the maximum.
  std::array<BitFlip<Fixed>, kMostBits> flips_;
  std::size_t flip_count_ = 0;
  Fixed top_;
  Fixed floor_;
  State top_state_;
  State unweighted_;
};

}  // namespace beliefbench::evaluation

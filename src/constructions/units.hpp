#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <span>

#include "beliefbench/model/kernel.hpp"
#include "beliefbench/model/layer.hpp"

/// The few kinds of unit that every construction is made of. Each function fills a unit's row of weights, which holds
/// zeros unless it says otherwise, and returns its bias.
namespace beliefbench::constructions {

inline constexpr int kNoPairBit = -1;

constexpr State twin_mask(int pair_bit) {
  return pair_bit == kNoPairBit ? 0 : unit_mask(pair_bit);
}

/// The logits of a unit where the pair bit is 0 and where it is 1.
using LogitPair = std::array<double, 2>;

/// The logarithm of some odds, within [-w, w]. 0/0 gives -w.
inline double clipped_log(double odds, double w) {
  return odds > 0 ? std::clamp(std::log(odds), -w, w) : -w;
}

/// `size` where the bit of `state` is on, and its negative where it is off.
inline void write_signs(std::span<double> row, State state, double size) {
  const std::array<double, 2> signs{-size, size};
  for (double& weight : row) {
    weight = signs[state & 1U];
    state >>= 1U;
  }
}

/// Repeats input `own`.
inline double write_copy(std::span<double> row, std::size_t own, double w) {
  row[own] = 2 * w;
  return -w;
}

/// Makes each of the first `count` units of a layer repeat its own input.
inline void write_copies(const MutableLayer& layer, std::size_t count, double w) {
  for (std::size_t unit = 0; unit < count; ++unit) layer.biases[unit] = write_copy(layer.row(unit), unit, w);
}

/// Has the logit w at `state`, and at most -w elsewhere.
inline double write_detector(std::span<double> row, State state, double w) {
  write_signs(row, state, 2 * w);
  return w - 2 * w * std::popcount(state);
}

/// Has the given logits at `state`, whose pair bit is 0, and at its twin. Each other bit that differs takes `gain` off
/// (Montúfar's Lemma 10).
inline double write_gate(std::span<double> row, State state, int pair_bit, const LogitPair& logits, double gain) {
  write_signs(row, state, gain);
  if (pair_bit != kNoPairBit) row[pair_bit] = logits[1] - logits[0];
  return logits[0] - gain * std::popcount(state);
}

/// Repeats input `own`, but flips it with the given logits at `source`, whose pair bit is 0, and at its twin (Le Roux
/// and Bengio's Theorems 1 and 2, with the sign corrected for a flip from 1 to 0).
inline double write_move(std::span<double> row, int own, State source, int pair_bit, const LogitPair& logits,
                         double w) {
  const int own_bit = bit_of(source, own);
  const double direction = 1 - 2 * own_bit;
  const double gain = w + std::max(std::abs(logits[0]), std::abs(logits[1]));
  const double hold = static_cast<double>(row.size()) * gain;
  const double bias = write_gate(row, source & ~unit_mask(own), pair_bit,
                                 {direction * logits[0], direction * logits[1]}, direction * gain);
  row[own] = hold;
  return bias - hold * own_bit;
}

/// Takes a row that holds the logit for the neighbour of `centre` across each bit, and gives it those. The logit is
/// `peak` at the centre, and at most 2w - peak further out, if no neighbour's is over w or `peak`.
inline double write_star_gate(std::span<double> row, State centre, double peak) {
  double bias = peak;
  for (double& weight : row) {
    weight -= peak;
    if ((centre & 1U) != 0) {
      bias += weight;
      weight = -weight;
    }
    centre >>= 1U;
  }
  return bias;
}

/// Takes a row as write_star_gate does. Repeats input `own`, but flips it with those logits at the neighbours of
/// `centre` across the other bits, and for certain at the centre.
inline double write_star_move(std::span<double> row, int own, State centre, double w) {
  const double peak = 3 * w;
  const double hold = 4 * w * static_cast<double>(row.size());
  row[own] = peak;
  double bias = write_star_gate(row, centre, peak);
  if (bit_of(centre, own) == 1) {
    for (double& weight : row) weight = -weight;
    bias = -bias - hold;
  }
  row[own] = hold;
  return bias;
}

}  // namespace beliefbench::constructions

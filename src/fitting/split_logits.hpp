#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "beliefbench/model/kernel.hpp"

namespace beliefbench::fitting {

/// Over one block of states, a unit's odds in lane i are `on * lanes[i]` to `off`. Their sum, times exp(log_scale), is
/// 1 + exp(logit).
struct ScaledOdds {
  const double* lanes;
  double off;
  double on;
  double log_scale;
};

/// The logits of some units at every state of their inputs, and the gradient through them.
///
/// A state is a lane (its low bits) in a block (the rest). A logit is the sum of a part from each, so its exponential
/// is a product, and a unit costs one exp() a block rather than one a state. Where the inputs have fewer states
/// than a block has lanes, callers give the spare lanes no mass.
class SplitLogits {
 public:
  SplitLogits(int inputs, std::size_t units, int lane_bits);

  std::size_t lanes() const { return state_count(lane_bits_); }
  std::size_t blocks() const { return state_count(inputs_ - low_inputs_); }
  std::size_t parameter_count() const { return units_ * (inputs_ + 1); }

  /// Takes the weights, a row for each unit, and then the biases. They must outlive the calls below.
  void set(std::span<const double> parameters);

  /// How far a unit's logit varies within a block.
  double spread(std::size_t unit) const { return spreads_[unit]; }
  /// True if the spread is so wide that odds() would underflow, which leaves only logit().
  bool steep(std::size_t unit) const { return spread(unit) > kWidestSpread; }
  ScaledOdds odds(std::size_t unit, std::size_t block) const;
  double logit(std::size_t unit, std::size_t block, std::size_t lane) const;

  /// The derivatives by a unit's logits are added up twice: by lane here, and by block through add_block_slope().
  void clear_slopes();
  double* lane_slopes(std::size_t unit) { return &lane_slopes_[unit * lanes()]; }
  void add_block_slope(std::size_t unit, std::size_t block, double slope);
  /// In the order of set(). Uses the slopes up.
  void write_gradient(std::span<double> gradient);

  static constexpr double kWidestSpread = 500;

 private:
  /// The bias and the weights of the inputs that are on in `state`.
  double sum_at(std::size_t unit, State state) const;

  int inputs_;
  std::size_t units_;
  int lane_bits_;
  int low_inputs_;
  std::span<const double> parameters_;
  /// By unit: the largest part that a lane adds, and exp() of each lane's part less that.
  std::vector<double> peaks_;
  std::vector<double> lane_odds_;
  std::vector<double> spreads_;
  std::vector<double> lane_slopes_;
  std::vector<double> gradient_;
};

}  // namespace beliefbench::fitting

#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "beliefbench/model/network.hpp"
#include "evaluation/logits.hpp"
#include "evaluation/rbm_subcubes.hpp"
#include "model/limits.hpp"

namespace beliefbench::evaluation {

inline Layer hidden_layer_of(const Rbm& rbm) {
  return {rbm.visible(), rbm.hidden(), rbm.weights, {}, rbm.hidden_biases};
}

inline double size_of_visible_biases(const Rbm& rbm) {
  return row_size({rbm.visible(), 1, rbm.visible_biases, {}, std::array{0.0}}, 0);
}

/// The logarithm of a state's mass, before scaling.
struct StateLog {
  Fixed log;
  std::uint32_t state;
};

/// Sums an RBM's visible biases and its narrow hidden units: those that are a few constants on subcubes
/// (rbm_subcubes.hpp). The other units are broad, and are left to the caller.
///
/// A constant is added to each state of its subcube, or to a table over sets, whose subset sums are taken once at the
/// end. There a subcube with m bits held at 0 takes 2^m entries of alternating sign. Either way the sum is exact.
///
/// So error() has only these terms, for N visible and H hidden units:
///
/// - Each weight and bias is rounded to the grid. softplus has a slope under 1, so a unit moves by under N + 1 steps,
///   and by one more when its softplus is rounded to the grid. The visible biases count as another unit.
/// - softplus(x) is the exact max(x, 0), plus t = log(1 + exp(-|x|)) < exp(-|x|). Where -|x| is at most the floor,
///   t is left out: under (H + 1) exp(floor) for all units. A hundredth more covers the floor's own rounding.
/// - Elsewhere t has a relative error of 2 |x| roundings from rounding x, those of exp and of log1p, whose relative
/// slope
///   is under 1, and two for the second order. That error times exp(-|x|) falls with |x|, so each unit books it at the
///   least |x| that it has.
class NarrowUnits {
 public:
  /// Sorts the units, and counts the work. Without `search`, all are broad. Keeps `rbm`, which must outlive it.
  NarrowUnits(const Rbm& rbm, bool search, const Limits& limits);

  const std::vector<std::size_t>& broad_units() const { return broad_units_; }
  const FixedGrid& grid() const { return grid_; }
  /// The most by which a logarithm on the grid is off.
  double error() const { return error_; }
  /// What this object holds, and the time on one core that either way of summing takes.
  double bytes() const;
  double seconds() const;

  /// Whether sparse_logs() is the cheaper way.
  bool are_sparse() const;
  double sparse_bytes() const;
  /// For the states where a unit matters, in parts that threads can share. `slots` has a zero for each state, and is
  /// spoilt.
  std::vector<std::vector<StateLog>> sparse_logs(std::span<double> slots) const;

  /// Beside the result.
  double dense_bytes() const;
  /// For all states, each with two long roundings more.
  void dense_logs(std::span<long double> logs) const;

 private:
  struct Census;

  Census survey(std::size_t begin, std::size_t end);
  template <class Add>
  void for_each_constant(std::size_t part, Add&& add) const;
  Fixed sum_of(std::span<const double> weights, State state) const;
  std::size_t parts() const { return std::size_t{1} << (rbm_.visible() - low_bits_); }

  const Rbm& rbm_;
  bool is_searched_ = false;
  FixedGrid grid_{1};
  Fixed floor_ = 0;
  // The states are split into parts by the bits above these. A part is an RBM of its own, and has one thread.
  std::size_t low_bits_;
  // For each unit, its peak, and a bit for each part that it touches.
  std::vector<Peak> peaks_;
  std::vector<std::uint16_t> parts_touched_;
  std::vector<std::size_t> broad_units_;
  double steps_ = 0;
  double touches_ = 0;
  double error_ = 0;
};

}  // namespace beliefbench::evaluation

#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "evaluation/rbm/subcubes.hpp"
#include "evaluation/rbm/view.hpp"
#include "model/limits.hpp"

namespace beliefbench::evaluation {

/// The logarithm of a state's mass, before scaling.
struct StateLog {
  Fixed log;
  std::uint32_t state;
};

/// Sums an RBM's visible biases and its narrow hidden units: those that are a few constants on subcubes
/// (subcubes.hpp). The other units are broad, and are left to the caller.
///
/// A constant is added to each state of its subcube, or to a table over sets, whose subset sums are taken once at the
/// end. There a subcube with m bits held at 0 takes 2^m entries of alternating sign, as the product of those bits'
/// 1 - v shows. Either way the sum is exact.
///
/// So error() has only these terms, for N visible and H hidden units:
///
/// - Each weight and bias is rounded to the grid. softplus has a slope under 1, so a unit moves by under N + 1 steps,
///   and by one more when its softplus is rounded to the grid. The visible biases count as another unit.
/// - softplus(x) is the exact max(x, 0), plus t = log(1 + exp(-|x|)) < exp(-|x|). Where -|x| is at most the floor,
///   t is left out: under (H + 1) exp(floor) for all units. A hundredth more covers the floor's own rounding.
/// - Elsewhere t is computed in doubles. |x| has two roundings, which give exp(-|x|) a relative error of 2 |x|, and exp
///   adds its own. log1p does not magnify a relative error, and adds its own. Two more cover the second order. Their
///   sum times exp(-|x|) falls as |x| grows, so each unit books it at the least |x| that it has.
///
/// Each state thus gets the same number from a unit however its subcubes are cut, so parts may cut them differently.
class NarrowUnits {
 public:
  /// Sorts the units, and counts the work. Without `search`, all are broad. Keeps `rbm`, which must outlive it.
  NarrowUnits(const RbmView& rbm, bool search, const Limits& limits);

  const std::vector<std::size_t>& broad_units() const { return broad_units_; }
  const FixedGrid& grid() const { return grid_; }
  /// The most by which a logarithm on the grid is off.
  double error() const { return error_; }
  /// What this object and its view hold, and the time on one core that either way of summing takes.
  double bytes() const;
  double seconds() const;

  /// Whether sparse_logs() is the cheaper way, in time and, unless that is slight, in memory.
  bool are_sparse() const;
  double sparse_bytes() const;
  /// For the states where a unit matters, in parts that threads can share. `slots` has a zero for each state, and is
  /// spoilt.
  std::vector<std::vector<StateLog>> sparse_logs(std::span<double> slots) const;

  /// For all states, each with two long roundings more. Takes 8 bytes a state beside `logs`, on any number of threads.
  void dense_logs(std::span<long double> logs) const;

 private:
  struct Census;

  Census survey(std::size_t begin, std::size_t end, const std::function<void(State)>& charge);
  template <class Add>
  void for_each_constant(std::size_t part, Add&& add) const;
  Fixed sum_of(std::span<const double> weights, State state) const;
  std::size_t parts() const { return std::size_t{1} << (rbm_.visible() - low_bits_); }

  const RbmView& rbm_;
  bool is_searched_ = false;
  FixedGrid grid_{1};
  Fixed floor_ = 0;
  // The states are split into parts by the bits above these. A part is an RBM of its own, and has one thread.
  std::size_t low_bits_;
  // For each unit, its peak, and a bit for each part that it touches.
  std::vector<Peak> peaks_;
  std::vector<std::uint64_t> parts_touched_;
  std::vector<std::size_t> broad_units_;
  double steps_ = 0;
  double touches_ = 0;
  double error_ = 0;
};

}  // namespace beliefbench::evaluation

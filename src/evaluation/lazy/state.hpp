#pragma once

#include <array>
#include <bit>
#include <span>
#include <vector>

#include "evaluation/lazy/step.hpp"
#include "evaluation/square_layer.hpp"

namespace beliefbench::evaluation {

/// A distribution that has met at most one fault, kept so that no step has to visit all states.
///
/// Distributions are rows here, and kernels act from the right. A step's kernel is M + F + R, as in step.hpp. M is what
/// it does if no unit errs: it moves mass between a few states. F is the change that its single faults make, so its
/// entries have both signs and its rows sum to 0. Leaving out R and every path with two faults, the distribution is
/// ideal + r, and a step makes
///
///     ideal' = ideal M,    r' = r M + ideal F.
///
/// M is cheap, but F is not: every copy can flip at every state. Those flips come after the step's moves, and treat all
/// states alike. If bit b flips at the rate f(v) when it is v, then at a state x with that bit v, r gains
/// f(1 - v) ideal(x ^ b) - f(v) ideal(x). Call the sum over the bits ideal G. G is just two rates for each bit, and one
/// more at which all states lose mass to a Jump's false flag; where that mass arrives is kept in `base`. While `ideal`
/// stands still, the G of many steps simply add up. So r is kept as
///
///     r = base + ideal G,
///
/// and a step adds its rates to G in O(bits). When it changes `ideal` by D, ideal G changes by D G although the past
/// faults have not, so D G comes off `base`. D is nonzero at two states a move, and D G at their neighbours.
///
/// For example, with one bit, ideal = (1, 0) and a copy that flips at the rate f, ideal G = (-f, f) and base = 0. Let
/// the next step move half of state 0 to state 1. Then ideal = (1/2, 1/2) and ideal G = 0, so base becomes (-f, f).
/// The move takes half of r at its source too, which leaves base = (-f/2, f/2).
///
/// A fold works r out at every state and adds it to `ideal`. Later faults then strike that mass too, so folding often
/// keeps the double faults that are left out few: errors.hpp bounds them.
///
/// With `labels` > 0 it holds the distributions of 2^labels inputs at once. The low bits of a state then name the input
/// whose ideal mass it holds, and no move changes them. A fault in label bit i leaves the input's own slice for one of
/// its neighbours, so that part of r is kept apart for each i, as `strayed`.
class LazyState {
 public:
  /// Twins, two states that differ only in `twin_bit`, are stored side by side, and moved together.
  LazyState(int bits, int labels, int twin_bit);
  LazyState(const LazyState&) = delete;
  LazyState& operator=(const LazyState&) = delete;
  static double bytes_needed(int bits, int labels);

  /// Starts again from these masses, with no fault.
  void load(std::span<const double> mass);
  /// For a state that was just made: adds ideal mass, or mass of the input that differs from `state` in `label`.
  void add_ideal(NarrowState state, double mass) { cell(state)[kIdeal] += mass; }
  void add_strayed(NarrowState state, int label, double mass) {
    strayed_[std::size_t{state} * labels_ + label] += mass;
  }

  void apply(const LazyStep& step, const LazyBatch& batch);

  bool has_copy_faults() const { return faulty_bits_ != 0; }

  /// Writes ideal + r, raised to 0 where it is below. With labels, each input's strayed mass is added to its own slice.
  void fold(std::span<double> mass) const;

 private:
  static constexpr int kIdeal = 0;
  static constexpr int kBase = 4;
  /// Ranks that differ only in this many low bits are stored without a gap, as a run. A fold takes one run at a time.
  static constexpr int kRunBits = 8;
  static constexpr std::size_t kRunRanks = 1 << kRunBits;
  static constexpr std::size_t kStatesPerTask = 64 * kRunRanks;
  using Run = std::array<double, kRunRanks>;

  /// For one bit at one of its values.
  struct alignas(32) Edge {
    std::ptrdiff_t step;  // To the neighbour across the bit.
    double out;           // The rate of leaving for it.
    double spread;        // The same, but 0 for a label bit, whose faults go to `strayed`.
    double in;            // The rate of coming from it; 0 for a label bit.
  };

  /// Where the edges of bits that are on start.
  static constexpr std::size_t kOnEdges = SquareLayer::kMaxWidth + 1;

  /// A move's two cells, its source's base before the step, and the ideal mass that it carries.
  struct Flow {
    double* source;
    double* destination;
    double base;
    double moved;
  };

  /// A state's rank has the twin bit moved to the bottom.
  NarrowState rank_of(NarrowState state) const {
    return (state & above_twin_) | ((state & below_twin_) << 1U) | ((state >> twin_bit_) & 1U);
  }
  NarrowState state_of(NarrowState rank) const {
    return (rank & above_twin_) | ((rank >> 1U) & below_twin_) | ((rank & 1U) << twin_bit_);
  }
  int bit_at(int rank_bit) const { return std::countr_zero(state_of(1U << rank_bit)); }
  /// A cache line holds the ideal masses of four ranks, then their bases. Gaps keep neighbours, which would be a power
  /// of two apart, from evicting each other. The place is a sum over the rank's bits, so each bit has a fixed step.
  static std::size_t place(NarrowState rank) {
    return rank % 4 + 8 * std::size_t{(rank >> 2U) + (rank >> kRunBits) + (rank >> 13U) + (rank >> 18U)};
  }
  double* cell(NarrowState state) { return cells_ + place(rank_of(state)); }
  const double* cell(NarrowState state) const { return cells_ + place(rank_of(state)); }
  const Edge& edge(NarrowState state, int bit) const { return edges_[bit + kOnEdges * ((state >> bit) & 1U)]; }
  /// The indices of a state's edges across some bits, as a mask.
  static std::uint64_t edges_of(NarrowState state, NarrowState bits) {
    return (bits & ~state) | std::uint64_t{bits & state} << kOnEdges;
  }

  template <bool kFetches>
  void apply_moves(const LazyStep& step, const LazyBatch& batch);
  template <class Mass, bool kFetches>
  void move_faults(const Move* moves, Flow* flows, const Move& ahead);

  void move_strayed(std::span<const Move> moves);
  void apply_transfers(std::span<const Transfer> transfers);
  void apply_jump(const LazyStep& step, const LazyBatch& batch);
  void move_faults_far(const Move& move, Flow& flow);
  double faults_at(NarrowState state, double base) const;
  void keep_faults(NarrowState state, double added_ideal);
  void add_copies(std::span<const FlipRates> rates);
  double add_inflow_from_other_runs(NarrowState first_rank, Run& faults) const;
  void add_inflow_inside_run(const Run& ideal, Run& faults) const;

  int bits_;
  int labels_;
  int twin_bit_;
  NarrowState below_twin_;
  NarrowState above_twin_;
  std::vector<double> storage_;
  double* cells_;  // The first whole cache line of the storage.
  std::vector<double> strayed_;
  std::array<Edge, 2 * kOnEdges> edges_{};
  NarrowState faulty_bits_ = 0;  // Those whose rates are not 0.
  std::vector<Flow> flows_;
  std::vector<double> strayed_shares_;
  double false_flags_ = 0;
  double total_mass_ = 0;
};

}  // namespace beliefbench::evaluation

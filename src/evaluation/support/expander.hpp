#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "beliefbench/numerics/sigmoid.hpp"
#include "evaluation/support/circuit.hpp"
#include "evaluation/support/state_list.hpp"

namespace beliefbench::evaluation {

/// Lists the likely outcomes of a circuit, for one state after another.
///
/// Gates are taken in levels. Given the nodes before it, the gates of a level are independent. A state of mass m has a
/// share s of what may be dropped, and the circuit stands for U units.
///
/// 1. A gate whose unlikely outcome has probability p, with m p under s / (8 U), is settled at its likely one. That
///    moves mass from one outcome to another, which counts at both. A path meets each gate once, and the paths' masses
///    sum to at most m, so the settled gates change the list by at most 2 m (gates) (the largest p). The circuit's leak
///    changes it by 2 m leak, for the same reason. If a unit leaks at most s / (8 U m), the two are under s / 4,
///    since each of the U units is a gate or was replaced, never both.
/// 2. The other gates are branched on, and branches that weigh at most s / 2 together are cut off.
///
/// An outcome's mass is a product of odds, so its rounding is relative: that of the odds and of the logit, and one
/// more, for each gate that its path branched on.
class Expander {
 public:
  /// Each outcome goes to `outcomes`. `has_room` is asked after every few hundred, and false ends the listing.
  Expander(const Circuit& circuit, double units, StateList& outcomes, std::function<bool()> has_room);

  /// Returns the sum of the absolute errors that it made.
  double expand(StateList::Key state, double mass, double share);
  /// The largest relative error of an outcome so far.
  double relative() const;
  bool is_stopped() const { return is_stopped_; }

 private:
  using Node = Circuit::Node;

  /// A node's weights, as the one run of gates that holds all its nonzero ones.
  struct Column {
    std::uint32_t first = 0;
    std::uint32_t end = 0;
    std::size_t place = 0;
  };

  /// The outputs that a node is, in one word of a key. Those in other words follow from `next`, unless it is 0.
  struct OutputBits {
    std::uint64_t mask = 0;
    std::uint32_t word = 0;
    std::uint32_t next = 0;
  };

  struct SoftGate {
    Node node;
    bool is_likely_on;
    double stays;
    double turns;
  };

  /// Its outputs so far and its nodes that are on start at these places of keys_ and on_. The gates of its level that
  /// it has yet to branch on are at the end of soft_.
  struct Path {
    std::size_t next_level;
    std::size_t key;
    std::size_t first_on;
    std::size_t first_soft;
    std::size_t factors;
    double mass;
    double allowance;
  };

  void lay_out_weights();
  void lay_out_outputs();
  double follow(Path path);
  double branch(Path& path);
  void enter_level(Path& path);
  UnitOdds odds_of(std::uint32_t gate, std::span<const Node> on);
  void toggle_outputs(std::span<const Node> nodes, std::size_t key);
  void emit(const Path& path);

  const Circuit& circuit_;
  double units_;
  StateList& outcomes_;
  std::function<bool()> has_room_;
  bool is_stopped_ = false;

  /// The first gate of each level, and then the number of gates.
  std::vector<std::uint32_t> levels_;
  std::vector<Column> columns_;
  std::vector<double> weights_;
  /// Two copies of a node can feed one gate. These are what the sums of their weights rounded away.
  std::vector<double> rests_;
  std::vector<OutputBits> output_bits_;
  std::vector<std::uint64_t> heard_bits_;
  std::vector<double> biases_;

  std::vector<double> logits_;
  std::vector<std::uint64_t> keys_;
  std::vector<Node> on_;
  std::vector<SoftGate> soft_;
  /// Gates side by side often have one logit.
  CompensatedSum last_logit_;
  UnitOdds last_odds_{0.5, 0.5};
  double saturation_ = 0;
  double nearest_ = 0;
  std::size_t most_factors_ = 0;
};

}  // namespace beliefbench::evaluation

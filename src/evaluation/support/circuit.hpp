#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "beliefbench/model/layer.hpp"
#include "evaluation/support/state_list.hpp"

namespace beliefbench::evaluation {

/// A sum, and what its additions rounded away (Knuth's two-sum). For t terms whose sizes sum to s, in any grouping,
/// that is at most t roundings of s, and it is itself summed in 2t additions. So the pair is within 2 t^2 s roundings
/// squared.
struct CompensatedSum {
  double sum = 0;
  double rest = 0;

  void add(double term) {
    const double next = sum + term;
    const double taken = next - sum;
    rest += (sum - (next - taken)) + (term - taken);
    sum = next;
  }
};

/// What a run of layers does to a group of states, with only the units that are in doubt there.
///
/// Each unit becomes a node: off, on, a bit of the state, or a gate, which is a random unit on earlier nodes. A unit's
/// logit lies between its bias plus its negative weights and its bias plus its positive ones, with the weights of nodes
/// that are on moved into the bias. If that range is beyond the saturation, the unit is off or on. Its largest weight w
/// lowers the top of the range by w where that input is off, and lifts the bottom by w where it is on. If both are then
/// beyond the saturation, the unit is that input's node. A gate that no output depends on is summed out, which
/// is exact.
///
/// Let the circuit and the network use the same random numbers. They agree until a unit that was replaced errs. While
/// they agree its range holds, so it errs with probability under e^-z, where z is the range's distance from 0. leak()
/// is the sum of those terms, and bounds the total variation between the two, from any state of the group. The same
/// argument leads from a circuit to that of a part of its group, so leaks add.
class Circuit {
 public:
  using Node = std::uint32_t;
  static constexpr Node kOff = 0;
  static constexpr Node kOn = 1;
  /// The bits of the state follow, and then the gates.
  static constexpr Node kFirstBit = 2;

  struct Gate {
    CompensatedSum bias;
    double lowest;
    double highest;
    std::size_t first_term;
    std::size_t end_term;
  };

  /// Of no layers. States have `kept` bits that pass every layer by, and then `width` units. A unit that is replaced
  /// adds at most `most_leak`.
  Circuit(std::size_t kept, std::size_t width, double most_leak);

  void reserve(std::size_t terms);
  /// False, with nothing changed, unless a double holds the layer's logits well enough to tell which are saturated.
  bool append(const Layer& layer);
  /// For the states that have these bits in common.
  Circuit given(const StateList::CommonBits& common) const;
  /// The bit of the state whose two values leave the smallest circuits, if they are clearly smaller than this one.
  std::optional<std::size_t> best_split() const;

  Node first_gate() const { return first_gate_; }
  std::size_t nodes() const { return first_gate_ + gates_.size(); }
  std::span<const Gate> gates() const { return gates_; }
  std::span<const Node> sources() const { return sources_; }
  std::span<const double> weights() const { return weights_; }
  /// For each bit of the state after the last layer.
  std::span<const Node> outputs() const { return outputs_; }
  /// Its gates and their terms.
  std::size_t size() const { return gates_.size() + sources_.size(); }
  double bytes() const;

  double leak() const { return leak_; }
  /// The most that a logit is off if it is summed in doubles, and if in a CompensatedSum.
  double doubt() const { return doubt_; }
  double logit_error() const { return logit_error_; }

 private:
  Circuit() = default;

  template <class Source>
  Node add_unit(CompensatedSum bias, std::span<const double> weights, Source source);
  void remove_unheard_gates();
  template <class Visit>
  void for_each_deciding_bit(const Gate& gate, Visit visit) const;

  std::size_t kept_ = 0;
  Node first_gate_ = 0;
  double saturation_ = 0;
  double leak_ = 0;
  double doubt_ = 0;
  double logit_error_ = 0;
  std::vector<Gate> gates_;
  std::vector<Node> sources_;
  std::vector<double> weights_;
  std::vector<Node> outputs_;
};

}  // namespace beliefbench::evaluation

#pragma once

#include <optional>
#include <span>
#include <vector>

#include "beliefbench/model/kernel.hpp"
#include "evaluation/error_ledger.hpp"
#include "evaluation/support/circuit.hpp"
#include "evaluation/support/state_list.hpp"

namespace beliefbench::evaluation {

/// For each input, the states of one layer that have mass, as one list. A key has the input in its lowest bits.
///
/// It passes a run of layers at once. The list is split on a bit, again and again, while that leaves each half a
/// smaller circuit (circuit.hpp). So a state pays for the few gates that are in doubt among its neighbours, however
/// wide or deep the run is.
///
/// 1. Each state has a share of what the run may drop: half by mass, and half by head among its input's states. Its
///    outcomes are listed with errors of at most three quarters of that share (expander.hpp).
/// 2. Equal outcomes are merged, with one rounding for each term. The lightest, which weigh at most a quarter of the
///    allowance together, are dropped.
///
/// What is actually settled, cut or dropped goes to the input's ledger. The groups depend only on the states and the
/// weights, and their outcomes are merged in order, so no bit depends on the threads.
class SparseDistribution {
 public:
  /// No layer has more than `widest` units, and each may drop `allowance` of each input. It may use `bytes` of memory.
  SparseDistribution(std::size_t input_bits, std::size_t widest, double allowance, double bytes);

  /// Before the first layer, whose inputs fit in one word beside the input.
  void add(State input, State state, double mass);

  /// The circuit of no layers, for states of this width.
  Circuit start_circuit(std::size_t width) const;
  /// The most outcomes that apply() has the memory for. It does not depend on the threads.
  double affordable_outcomes(const Circuit& circuit) const;
  /// Returns the number of outcomes before they were merged. If that would be over `most_outcomes`, or if several
  /// layers give one group of states very many, it returns nothing and the distribution stays as it was.
  std::optional<std::size_t> apply(Circuit circuit, std::size_t layers, double most_outcomes);
  /// Into zeros, with a row of 2^width for each input.
  void write(std::span<double> rows) const;

  std::size_t size() const { return list_.size(); }
  std::span<const ErrorLedger> errors() const { return errors_; }

 private:
  std::size_t input_bits_;
  std::size_t widest_;
  double allowance_;
  double bytes_;
  StateList list_{1};
  /// Of each input's states.
  std::vector<double> counts_;
  std::vector<ErrorLedger> errors_;
};

}  // namespace beliefbench::evaluation

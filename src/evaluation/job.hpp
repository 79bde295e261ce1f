#pragma once

#include <algorithm>
#include <atomic>
#include <span>

#include "beliefbench/evaluation/evaluate.hpp"
#include "evaluation/error_ledger.hpp"
#include "model/limits.hpp"

namespace beliefbench::evaluation {

/// What all the steps of one evaluation share.
struct Job {
  const Network& network;
  Method method;
  Limits limits;
  /// The most that may be dropped from one distribution, as a sum of absolute errors.
  double allowance;
  /// For each pass down the network.
  double extra_work;
  /// Whether a pass may end with NeedsRenumbering.
  bool may_renumber;
  std::atomic<unsigned> methods_used = 0;

  void note(Method used) { methods_used |= 1U << static_cast<unsigned>(used); }
  bool used(Method wanted) const { return (methods_used & (1U << static_cast<unsigned>(wanted))) != 0; }
  double allowance_per_layer() const { return allowance / static_cast<double>(network.depth()); }
};

/// The kernel of a feed-forward network, and errors that cover each of its rows.
struct KernelWithError {
  Kernel kernel;
  ErrorLedger error;
};

/// Errors that cover all the rows.
inline ErrorLedger worst_of(std::span<const ErrorLedger> rows) {
  ErrorLedger worst;
  for (const ErrorLedger& row : rows) {
    worst = {std::max(worst.relative, row.relative), std::max(worst.dropped, row.dropped),
             std::max(worst.noise, row.noise)};
  }
  return worst;
}

}  // namespace beliefbench::evaluation

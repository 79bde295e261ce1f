#pragma once

#include "evaluation/error_ledger.hpp"
#include "evaluation/lazy/step.hpp"

namespace beliefbench::evaluation {

/// The errors of the steps since the last fold, for a starting mass of 1.
///
/// With faults of probability L so far, r has size at most 2 L. A step with faults l leaves out r F, of size 4 L l, and
/// (ideal + r) R, where a row of R is at most 2 l^2 for two faults in the step plus twice the misfires left out. Over
/// many steps this comes to 2 L^2.
class LazyErrors {
 public:
  explicit LazyErrors(int bits, double faults = 0) : operations_(32.0 * (bits + 4)), faults_(faults) {}

  static double dropped_alone(const StepErrors& step) { return 2 * (step.faults * step.faults + step.left_out); }

  double dropped_with(const StepErrors& step) const {
    return ledger_.dropped + 4 * faults_ * step.faults + (1 + 2 * faults_) * dropped_alone(step);
  }

  void add(const StepErrors& step) {
    ledger_.dropped = dropped_with(step);
    faults_ += step.faults;
    ledger_.relative += step.relative;
    // The terms of r have size 4 L in all: 2 L in ideal G, and 2 L in base = r - ideal G. For r and ideal G each take
    // at most L ideal(x) from a state x by copy faults, and base holds only the difference of those losses. Each meets
    // the step's own rounding twice and fewer than 8 (bits + 4) more. False flags take the total mass from the start,
    // which has drifted since by the relative error.
    // The moves and transfers add terms of their own, of size 4 L, to sums of size 4 L, and each addition rounds both.
    ledger_.noise += faults_ * (8 * step.relative + (operations_ + 8 * step.additions) * kRounding) +
                     2 * step.faults * ledger_.relative;
  }

  /// Including the fold.
  ErrorLedger ledger() const {
    return {ledger_.relative + 2 * kRounding, ledger_.dropped, ledger_.noise + faults_ * operations_ * kRounding};
  }

 private:
  double operations_;
  double faults_;
  ErrorLedger ledger_;
};

}  // namespace beliefbench::evaluation

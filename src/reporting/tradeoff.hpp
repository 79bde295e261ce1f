#pragma once

#include <string>
#include <vector>

#include "reporting/digest.hpp"

namespace beliefbench::reporting {

struct TradeoffPoint {
  const Summary* summary;
  double parameters;
  double error;
  double test_log_likelihood;
  /// On a Pareto front: no ranked point is as small and as good, and better in one of the two.
  bool on_error_front = false;
  bool on_test_front = false;

  bool ranked() const { return summary->ranked(); }
};

/// One construction across its budgets, or one fitted family across its sizes.
struct TradeoffCurve {
  std::string name;
  /// By parameters, with what was unsupported first and what was otherwise not measured last.
  std::vector<TradeoffPoint> points;
  /// Why cost ended the curve or one of its fits early; empty if it did not.
  std::string cut_short;
};

/// All that was tried on one target of one size, with one test set.
struct Tradeoff {
  Group summaries;
  std::vector<TradeoffCurve> curves;
};

/// One for each problem that has a row with a budget or a fitted one. Its rows without a budget take part too.
std::vector<Tradeoff> tradeoffs_of(const Digest& digest);

/// The keys that tell the problems apart.
Keys problem_keys();

}  // namespace beliefbench::reporting

#pragma once

#include "reporting/digest.hpp"

namespace beliefbench::reporting {

/// The keys that tell problems apart: a problem is one target of one size, with one test set.
inline const Keys kProblemKeys{kTarget, kTargetVersion, kTest, kInputs, kOutputs};

/// The problems that have a row with a budget or a fitted one, or else those that have none.
std::vector<Group> problems_of(const Digest& digest, bool trading_off);

/// One construction across its budgets, or one fitted family across its sizes.
struct TradeoffCurve {
  std::string name;
  /// By parameters, with what was unsupported first and what was otherwise not measured last.
  Group points;
  /// Why cost ended the curve or one of its fits early; empty if it did not.
  std::string cut_short = {};
};

std::vector<TradeoffCurve> tradeoff_curves(const Group& problem);

/// The ranked summaries than which no other is as small and as good, and better in one of the two.
std::set<const Summary*> pareto_front(const Group& problem, const ColumnSpec& column);

/// Whether all that were measured are wide, so that likelihoods stand in place of errors.
bool are_wide(const Group& summaries);
std::string tradeoff_title(const Group& summaries);

}  // namespace beliefbench::reporting

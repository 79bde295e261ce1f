#pragma once

#include "reporting/digest.hpp"

namespace beliefbench::reporting {

/// The one set of conditions in which a study's constructions are compared: that with the most ranked ones, then the
/// one that was run at the most sizes, then the largest. Budgets and fits take no part; they have the Pareto table.
struct Ranking {
  explicit Ranking(const Digest& of);

  /// For each construction in the conditions of `at`, its ranked case with the fewest total bits, at any precision.
  Group fewest_bits(const Summary& at) const;

  const Digest& digest;
  /// A summary for each construction, ranked or not. Empty if the study has none.
  Group headline;
  Group ranked;
  /// The same conditions at every size.
  Group series;
};

}  // namespace beliefbench::reporting

#pragma once

#include "reporting/digest.hpp"

namespace beliefbench::reporting {

/// The one setting at which a study's constructions are compared: that with the most ranked ones, then the one that was
/// run at the most sizes, then the largest. Budgets and fits take no part; they have the Pareto table.
class Ranking {
 public:
  explicit Ranking(const Digest& digest);

  const Digest& digest() const { return digest_; }
  /// A summary for each construction at that setting, ranked or not. Empty if the study has none.
  const Group& headline() const { return headline_; }
  const Group& ranked() const { return ranked_; }
  /// The same setting at every size.
  const Group& series() const { return series_; }

  /// For each construction of a size in series(), its ranked case with the fewest total bits, at any precision.
  Group fewest_bits(const Summary& at) const;

 private:
  const Digest& digest_;
  Group headline_;
  Group ranked_;
  Group series_;
};

inline Group ranked_among(const Group& summaries) {
  return those_that(summaries, [](const Summary& each) { return each.ranked(); });
}

}  // namespace beliefbench::reporting

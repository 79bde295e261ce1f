#pragma once

#include <string>
#include <vector>

#include "reporting/digest.hpp"

namespace beliefbench::reporting {

/// A lead of less than this share is a tie.
inline constexpr double kTie = 0.01;

/// Those that tie for the least in a count, the least first.
Group leaders(Group summaries, const ColumnSpec& column);

/// The universal networks of one shape, at one size.
struct ShapeContest {
  NetworkShape shape;
  std::string title;
  /// The smallest that a paper states, or that extends a paper to this size; null if there is none.
  const Summary* papers;
  /// Those with the fewest parameters. The paper's is first if it is among them.
  Group smallest;
};

/// For each shape that has a ranked construction among these.
std::vector<ShapeContest> shape_contests(const Group& size);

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
  /// The headline, and the fullest size with inputs if it has none, or without if it has. That without comes first.
  std::vector<Group> sizes;
};

}  // namespace beliefbench::reporting

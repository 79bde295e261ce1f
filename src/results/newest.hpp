#pragma once

#include <map>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "beliefbench/results/results.hpp"

namespace beliefbench {

/// Whether its construction could differ in another run, with nothing to show for it.
inline bool may_have_changed(const ResultRow& row) {
  return row.construction_hash.ends_with('?');
}

/// The rule for two tries at one thing: a measurement beats a row that has none, unless the construction may have
/// changed between them, and otherwise the later run wins.
inline bool replaces(const ResultRow& row, const ResultRow& other) {
  if (may_have_changed(row)) return row.run >= other.run;
  return std::pair(was_measured(row), row.run) >= std::pair(was_measured(other), other.run);
}

/// A blank one if the file lacks it.
const RunRow& run_of(const ResultRow& row, const std::vector<RunRow>& runs);

/// Whether the same code measured both: the same build, or the same run if the construction may have changed unseen.
bool is_as_new_as(const ResultRow& row, const ResultRow& last, const std::vector<RunRow>& runs);

/// Which `construction_hash` each name was measured with last. It answers for the rows that it was made from.
class ConstructionVersions {
 public:
  explicit ConstructionVersions(const std::vector<ResultRow>& rows);

  /// Whether the row has the version that was measured last, on any target.
  bool is_last(const Case& row) const { return by_name_.at(row.construction).hash == row.construction_hash; }
  /// Whether another version was measured later on the row's own target and size.
  bool is_replaced(const Case& row) const {
    return by_problem_.at({row.construction, row.target, row.k, row.n}).hash != row.construction_hash;
  }

 private:
  struct Version {
    std::int64_t run = INT64_MIN;
    std::string hash;
  };
  std::map<std::string, Version> by_name_;
  std::map<std::tuple<std::string, std::string, std::int64_t, std::int64_t>, Version> by_problem_;
};

}  // namespace beliefbench

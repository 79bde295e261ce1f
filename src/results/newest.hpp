#pragma once

#include <map>
#include <string>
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

/// The row that replaces all the others, of some that are not none.
std::size_t newest_of(const std::vector<ResultRow>& rows, const std::vector<std::size_t>& among);

/// A blank one if the file lacks it.
const RunRow& run_of(const ResultRow& row, const std::vector<RunRow>& runs);

/// For each name, the `construction_hash` that was measured last. Rows with another are of a version that is gone.
std::map<std::string, std::string> newest_construction_hashes(const std::vector<ResultRow>& rows);

}  // namespace beliefbench

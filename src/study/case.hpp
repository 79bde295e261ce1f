#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "beliefbench/constructions/registry.hpp"
#include "beliefbench/results/results.hpp"
#include "study/case_data.hpp"
#include "study/grid.hpp"

namespace beliefbench {

inline constexpr std::size_t kMaxStudyCases = 100'000;
inline constexpr std::size_t kMaxStudyRows = 1'000'000;

/// One point of a grid.
struct StudyCase {
  /// The settings and what the blueprint says. It has a status already if there is no use in starting the case.
  ResultRow row;
  std::int64_t repetitions = 1;
  std::shared_ptr<const CaseData> data;
  /// Like case_id, but the same on machines whose default thread counts differ. Shards are dealt by it.
  std::string portable_id;

  bool goes_by_samples = false;
  /// For one repetition on one core.
  double expected_seconds = 0;
  double expected_bytes = 0;

  bool is_settled() const { return row.status != Status::kPending; }
};

/// The cases of all the grids, each once, with their forecasts. Reads and checks every file that they name.
std::vector<StudyCase> list_cases(const std::vector<Grid>& grids, const Registry& registry, const WarningHandler& warn);

/// Fills in what the blueprint says and the expected cost, and settles a case that is unsupported or over a limit.
void forecast(StudyCase& study_case, const Construction& construction);

/// The wall time of one repetition, as far as it can be told beforehand.
inline double expected_wall_seconds(const StudyCase& study_case) {
  return study_case.is_settled() ? 0 : std::min(study_case.expected_seconds, study_case.row.max_seconds);
}

/// Ends a case that has no figures: the status follows from the kind of exception that is being handled.
void record_current_error(ResultRow& row);

}  // namespace beliefbench

#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "beliefbench/constructions/registry.hpp"
#include "beliefbench/study/results.hpp"
#include "study/case_data.hpp"
#include "study/grid.hpp"

namespace beliefbench {

inline constexpr std::size_t kMaxStudyCases = 100'000;
inline constexpr std::size_t kMaxStudyRows = 1'000'000;

/// One point of a grid.
struct Case {
  /// The settings and what the blueprint says. It has a status already if there is no use in starting the case.
  ResultRow row;
  std::int64_t repetitions = 1;
  std::shared_ptr<const CaseData> data;
  bool chooses_pseudocount = false;
  /// Like case_id, but the same on machines whose default thread counts differ. Shards are dealt by it.
  std::string portable_id;

  /// For one repetition on one core.
  double expected_seconds = 0;
  double expected_bytes = 0;

  bool is_settled() const { return !row.status.empty(); }
};

/// The cases of all the grids, each once, with their forecasts. Reads and checks every file that they name.
std::vector<Case> list_cases(const std::vector<Grid>& grids, const Registry& registry, const Warn& warn);

/// Fills in the closed-form counts and the expected cost, and settles a case that is unsupported or over a limit.
void forecast(Case& study_case, const Construction& construction);

/// True for the constructions that search for their weights, whose names have the form "rbm:M".
inline bool optimises(const ResultRow& row) {
  return row.construction.find(':') != std::string::npos;
}

/// The share of the time limit that a search may use. The rest is left for building and evaluating what it found.
inline constexpr double kSearchShare = 0.8;

/// The value of the column `cut_short_by`.
inline const char* search_limit_name(SearchLimit limit) {
  constexpr std::array kNames{"", "time", "iterations", "request"};
  return kNames.at(static_cast<std::size_t>(limit));
}

inline void add_remark(ResultRow& row, const std::string& text) {
  if (!text.empty()) row.message += (row.message.empty() ? "" : "; ") + text;
}

/// Such as "gray n=8 k=0", and any other setting that is not at its default.
std::string describe_case(const ResultRow& row);

}  // namespace beliefbench

#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "study/case.hpp"
#include "study/settings.hpp"
#include "study/shard.hpp"

namespace beliefbench {

/// What one invocation of `run` is to do.
struct Study {
  std::vector<Case> cases;  ///< Of this shard alone.
  std::filesystem::path out;
  std::optional<Shard> shard;
  std::string study_id;
  std::string split_id;
};

/// Reads the study file, if there is one, lets `flags` override each of its grids, and checks everything.
Study plan_study(const std::optional<std::filesystem::path>& file, const Settings& flags, const Registry& registry);

/// The wall time of one repetition, as far as it can be told beforehand.
double expected_wall_seconds(const Case& study_case);

/// For each case, the number of repetitions that `run_study` would make now. Changes nothing.
std::vector<std::int64_t> repetitions_to_do(const Study& study);

/// Makes the rows that the results file lacks, and returns those of this study, new and old. An interrupt ends the
/// program, once what is done has been saved.
Results run_study(const Study& study, const std::vector<std::string>& command_line);

}  // namespace beliefbench

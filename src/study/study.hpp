#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "beliefbench/study/study.hpp"
#include "study/case.hpp"
#include "study/shard.hpp"

namespace beliefbench {

/// What one run is to do.
struct Study {
  std::vector<StudyCase> cases;  ///< Of this shard alone.
  std::filesystem::path out;
  std::optional<Shard> shard;
  std::string study_id;
  std::string split_id;
};

/// Reads the study file, if there is one, lets the settings override each of its grids, and checks everything.
Study prepare_study(const StudyOptions& options, const Registry& registry);

}  // namespace beliefbench

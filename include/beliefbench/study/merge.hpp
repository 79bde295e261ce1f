#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/results/results.hpp"

namespace beliefbench {

struct Merged {
  Results results;
  /// Rows left out because the same build has another for that repetition of that case on that machine.
  std::size_t duplicates = 0;
  /// A line for each sign that a study is not whole.
  std::vector<std::string> gaps;
};

/// Runs come out in order of time, so the order of the parts does not matter.
Merged merge_results(const std::vector<Results>& parts);

/// Writes the merger of the files to `out`, keeping any rows that it has already.
Merged merge_files(const std::vector<std::filesystem::path>& inputs, const std::filesystem::path& out,
                   const WarningHandler& on_warning = {});

}  // namespace beliefbench

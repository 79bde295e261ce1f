#pragma once

#include <string>
#include <vector>

#include "beliefbench/results/results.hpp"

namespace beliefbench {

/// A line for each sign that a study is not whole: it or a shard of it is unfinished, or a shard is missing.
std::vector<std::string> gaps_in(const std::vector<RunRow>& runs);

}  // namespace beliefbench

#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "beliefbench/results/results.hpp"
#include "beliefbench/study/study.hpp"

namespace beliefbench {

/// The time, build and machine of this invocation. What concerns its study is left unset.
RunRow describe_run(const std::vector<std::string>& command_line, const std::filesystem::path& program = kThisProgram);

}  // namespace beliefbench

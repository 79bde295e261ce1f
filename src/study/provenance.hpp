#pragma once

#include <string>
#include <vector>

#include "beliefbench/study/results.hpp"

namespace beliefbench {

/// The running program's file, even after a rebuild has replaced the one at its path.
inline constexpr const char* kOwnProgram = "/proc/self/exe";

/// The time, build and machine of this invocation. What concerns its study is left unset.
RunRow describe_run(const std::vector<std::string>& command_line);

}  // namespace beliefbench

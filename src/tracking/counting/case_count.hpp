#pragma once

#include <optional>
#include <string>

#include "beliefbench/tracking/counts.hpp"
#include "tracking/formats/counts.hpp"

namespace beliefbench::tracking::counting {

struct Suite {
  std::string executable;
  bool takes_iterations = false;  ///< From Google Benchmark 1.8 on, --benchmark_min_time does.
};

/// Runs one case under valgrind, up to a few times. Nothing if the suite has no case of that name. It turns address
/// randomisation off for what this thread starts.
std::optional<CaseCount> count_case(const Suite& suite, const std::string& name, const CountOptions& options);

}  // namespace beliefbench::tracking::counting

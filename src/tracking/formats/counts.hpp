#pragma once

#include <array>
#include <string>
#include <vector>

#include "beliefbench/tracking/measurements.hpp"
#include "tracking/counting/profile.hpp"

/// The file that `beliefbench count` writes.
namespace beliefbench::tracking::counting {

inline constexpr const char* kFormat = "beliefbench-counts";
inline constexpr std::array kFigures{"instructions", "allocator_calls", "allocator_instructions"};

/// A case is `failed` or `skipped` by its own doing, and `uncounted` if it runs but cannot be counted.
enum class Outcome { kOk, kSkipped, kUncounted, kFailed };

struct CaseCount {
  std::string name = {};
  Outcome outcome = Outcome::kOk;
  std::string message = {};  ///< Why there is no count, or a reason to doubt it.
  double iterations = 0;
  Work work = {};           ///< In one iteration.
  double spread = 0;        ///< How far the instructions may move between runs, as a fraction of them.
  Measurements suite = {};  ///< For what it says of its build.
};

/// `cases` has at least one.
std::string counts_as_json(const std::vector<CaseCount>& cases, const std::string& valgrind_version);

}  // namespace beliefbench::tracking::counting

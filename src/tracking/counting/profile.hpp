#pragma once

#include <istream>
#include <string>
#include <vector>

#include "tracking/parts.hpp"

namespace beliefbench::tracking::counting {

/// What was done while the timer ran. The allocator is kept apart, since its work depends on the heap's past.
struct Work {
  double instructions = 0;
  double allocator_instructions = 0;
  Parts functions = {};          ///< Each one's own instructions.
  Parts allocator_callers = {};  ///< Each one's calls.
  bool is_shared = false;        ///< Another thread than the loop's did some of it.

  void add(const Work& more);
  void divide(double divisor);
};

struct Profile {
  /// One for each pass of a thread through a case's `for (auto _ : state)`, in the order in which they ended.
  std::vector<Work> loops = {};
  bool has_pauses = false;
  bool has_thread_without_loop = false;
  bool draws_seed = false;  ///< Anywhere in the process, so that the next one may have other data.
};

/// Callgrind's flags for a profile that is cut wherever Google Benchmark's timer starts or stops.
std::vector<std::string> profile_flags();

Profile read_profile(std::istream& file);

}  // namespace beliefbench::tracking::counting

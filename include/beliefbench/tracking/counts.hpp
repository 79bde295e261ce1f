#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/tracking/criteria.hpp"
#include "beliefbench/tracking/measurements.hpp"

namespace beliefbench::tracking {

struct CountOptions {
  Pattern filter = {};
  std::vector<std::string> arguments = {};  ///< For the suite.
  int jobs = 0;                             ///< Cases at a time; 0 for one on each core.
  double max_seconds = 300;                 ///< For one run of one case.
  /// These three are called only on the caller's thread.
  WarningHandler on_warning = {};
  std::function<void(std::size_t done, std::size_t cases)> on_progress = {};
  std::function<bool()> stop_requested = {};  ///< Once it answers true, Cancelled is thrown.
};

struct CountTally {
  std::size_t counted = 0;
  std::size_t missed = 0;  ///< Those that failed or could not be counted, but not those that skipped themselves.
};

/// Counts the instructions in the timed code of each case of a Google Benchmark program, under valgrind, and writes a
/// file for comparisons and histories. Throws InputError, and writes nothing, if valgrind can count no case.
CountTally count_program(const std::string& program, const std::filesystem::path& out,
                         const CountOptions& options = {});

}  // namespace beliefbench::tracking

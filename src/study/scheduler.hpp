#pragma once

#include <cstdint>
#include <vector>

#include "beliefbench/study/study.hpp"
#include "results/results_writer.hpp"
#include "study/case.hpp"

namespace beliefbench {

/// One row to make.
struct Job {
  const StudyCase* study_case;
  std::int64_t repetition;
};

/// Measures the jobs in order, as many side by side as their rows say, and writes each row as it comes. Returns early
/// if a stop is requested. The callbacks and the writer are used on this thread alone.
void measure_all(const std::vector<Job>& jobs, const StudyOptions& options, ResultsWriter& writer);

}  // namespace beliefbench

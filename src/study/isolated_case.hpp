#pragma once

#include <atomic>

#include "beliefbench/study/study.hpp"
#include "study/case.hpp"

namespace beliefbench {

/// Measures one repetition in a process of its own, whose time limit, memory and crash become the row's status. The
/// process is started again if it was suspended, and killed once `is_stopped` is set.
ResultRow measure_in_child(const StudyCase& study_case, const StudyOptions& options,
                           const std::atomic<bool>& is_stopped);

}  // namespace beliefbench

#pragma once

#include <functional>
#include <optional>

#include "study/case.hpp"

namespace beliefbench {

/// The hidden command that calls serve_case().
inline constexpr const char* kCaseCommand = "internal-case";

/// Measures one repetition in a process of its own, whose time limit, memory and crash become the row's status.
/// Empty if this program was asked to stop first.
std::optional<ResultRow> measure_in_child(const Case& study_case, const std::function<void()>& tick);

/// The child's whole life: reads a case from its parent, measures it, and replies with the row.
void serve_case(const Registry& registry);

}  // namespace beliefbench

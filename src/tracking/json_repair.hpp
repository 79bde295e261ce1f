#pragma once

#include <string>
#include <string_view>

namespace beliefbench::tracking {

/// Turns what Google Benchmark and the shells around it write into standard JSON, on the same lines: UTF-16 and
/// Windows-1252 become UTF-8, bare NaN and Infinity become null, and what a program printed before the document is
/// dropped.
std::string repair_json(std::string_view bytes);

}  // namespace beliefbench::tracking

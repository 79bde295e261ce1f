#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

namespace beliefbench::tracking::google_benchmark {

/// Past what the program printed before it; npos if there is no document.
std::size_t document_start(std::string_view printed);

/// What Google Benchmark writes is not quite JSON: its bare NaN and Infinity become null. Throws InputError.
nlohmann::json parse_document(std::string_view printed);

/// A part of --benchmark_filter that matches this name and no other text.
std::string literal_pattern(std::string name);

}  // namespace beliefbench::tracking::google_benchmark

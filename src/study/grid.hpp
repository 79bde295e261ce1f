#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "beliefbench/constructions/registry.hpp"
#include "beliefbench/study/target_source.hpp"
#include "study/settings.hpp"

namespace beliefbench {

/// The values of `asked_sharpness` that are not numbers.
inline constexpr const char* kAutoSharpness = "auto";
inline constexpr const char* kMinimalSharpness = "minimal";

/// Settings that have been checked, each in one spelling and without repeats. The cases are the product of the lists.
struct Grid {
  std::vector<std::string> constructions;
  std::vector<TargetRequest> targets;
  /// Empty for the default, which depends on the target.
  std::vector<std::int64_t> ns;
  std::vector<std::int64_t> ks;
  std::vector<std::int64_t> seeds{1};
  std::vector<double> tolerances{1e-6};
  std::vector<std::string> sharpnesses{kAutoSharpness};
  std::vector<std::int64_t> budgets{-1};  ///< -1 for none.
  std::vector<std::int64_t> threads{-1};  ///< -1 for OpenMP's number.
  std::vector<std::string> methods{"auto"};

  std::int64_t repetitions = 1;
  double resolution = 1e-12;
  double max_seconds = 600;
  std::int64_t max_memory = std::int64_t{4} << 30U;
  std::filesystem::path test;
  std::filesystem::path validation;
  bool pseudocount_was_given = false;
};

/// Throws InputError, naming the flag or the file, line and key.
Grid parse_grid(const Settings& settings, const Registry& registry);

/// The one value of a setting that takes no list.
const std::string& single_value(const Setting& setting);
std::filesystem::path path_value(const Setting& setting);

/// Bytes, or a number with a unit: K, M, G, T or KiB to TiB for powers of 1024, and kB to TB for powers of 1000.
std::int64_t parse_memory_size(const std::string& text, const std::string& what);

}  // namespace beliefbench

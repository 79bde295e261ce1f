#pragma once

#include <string>

namespace beliefbench {

enum class Better { kLower, kHigher, kNeither };

/// Why two measurements of one thing may differ.
enum class Noise {
  kNone,      ///< They do not: a count, which any machine reproduces.
  kRounding,  ///< A computed figure, which any machine reproduces within a bound that comes with it.
  kMemory,    ///< By a few pages or allocations, and between machines.
  kTiming,    ///< At random, with the machine and its load, so that only statistics can tell a change.
  kWork,      ///< Hardly, for one build: a count of what a program did, such as its instructions.
};

/// What a figure says of itself, for whatever shows or compares it.
struct Quantity {
  std::string label = {};  ///< In lower case and without the unit, such as "build time".
  std::string unit = {};   ///< One of those below, any other word, or empty for a pure number.
  Better better = Better::kNeither;
  Noise noise = Noise::kNone;

  bool operator==(const Quantity&) const = default;
};

/// The units that are shown with a prefix, such as ms or MiB.
inline constexpr const char* kSeconds = "s";
inline constexpr const char* kBytes = "B";

}  // namespace beliefbench

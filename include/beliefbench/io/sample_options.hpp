#pragma once

#include <string>

namespace beliefbench {

/// How to read a text file of samples or counts. docs/targets.md has the rules.
struct SampleOptions {
  /// Columns by name or by number from 1, with commas between and ranges such as 3..8. Empty for the file's order.
  std::string inputs;
  std::string outputs;
  /// "error" or "drop": what an incomplete row leads to.
  std::string missing = "error";
  /// "auto", "yes" or "no": whether the first row names the columns.
  std::string header = "auto";

  bool operator==(const SampleOptions&) const = default;
};

}  // namespace beliefbench

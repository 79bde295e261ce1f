#pragma once

#include <cstdint>
#include <string>
#include <vector>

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
  /// The column of counts or probabilities, by name or number; or "none". Empty to go by the header.
  std::string counts = {};

  bool operator==(const SampleOptions&) const = default;
};

/// How a file was read.
struct SampleReading {
  std::int64_t rows = 0;  ///< Those that were used.
  double samples = 0;     ///< The sum of their counts.
  std::int64_t distinct_patterns = 0;
  std::string counts_column;  ///< Empty if each row counts once.
  /// From bit 0 up, each with its coding.
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
};

}  // namespace beliefbench

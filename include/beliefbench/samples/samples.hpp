#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "beliefbench/model/bit_column.hpp"
#include "beliefbench/model/kernel.hpp"

namespace beliefbench {

/// A column in memory: its distinct values as text, and for each row the index of one. Any other index is a gap.
struct HeldColumn {
  std::string name;
  std::vector<std::string> values;
  std::vector<std::int32_t> rows;

  bool operator==(const HeldColumn&) const = default;
};

/// A text file of samples or counts, or columns of equal length in its place.
struct SampleSource {
  /// The file's path, or what messages call the columns.
  std::string name;
  std::shared_ptr<const std::vector<HeldColumn>> held = nullptr;
};

/// docs/targets.md has the rules.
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

/// Which bits to read.
struct SampleChoice {
  /// How many inputs and outputs. By default all that the options list, or else no inputs and all else as outputs.
  std::optional<int> k = std::nullopt;
  std::optional<int> n = std::nullopt;
  /// Those of other data, or of a network. They are found and coded alike, unless the options list columns.
  BitColumns like = {};
  /// Whether the options were meant for that other data. Their lists then give way, and their counts may be absent.
  bool shares_options = false;
  /// Whether to fill in Samples::row_patterns. A pattern whose count is 0 is then kept.
  bool keeps_rows = false;
};

/// Distinct rows of bits, of any width, each with its count.
struct Samples {
  int k = 0;
  BitColumns columns;
  /// Row after row, eight columns to a byte, from the lowest bit up.
  std::string packed;
  std::vector<double> counts;
  /// If asked for: for each row of the source, in order, its place among the distinct ones, or -1 if it was dropped.
  std::vector<std::int64_t> row_patterns;

  /// How they were read, for people: the rows that were used, and each column with its coding.
  std::int64_t rows_read = 0;
  std::vector<std::string> labels;
  std::string counts_label;  ///< Empty if each row counted once.
  std::vector<std::string> warnings;
  int surplus_outputs = 0;  ///< Columns that a larger n would have taken.

  int n() const { return static_cast<int>(columns.size()) - k; }
  std::size_t row_bytes() const { return (columns.size() + 7) / 8; }
  bool bit(std::size_t row, std::size_t column) const {
    return ((packed[row * row_bytes() + column / 8] >> (column % 8)) & 1) != 0;
  }
  /// With column i in bit i, for up to 64 columns.
  State state(std::size_t row) const;
};

/// Both throw InputError on bad data, and Unsupported if it has too few columns. The first reads only its start.
KernelShape sample_shape(const SampleSource& source, const SampleOptions& options, std::optional<int> k = std::nullopt);
Samples read_samples(const SampleSource& source, const SampleOptions& options, const SampleChoice& choice = {});

/// Entry (y, x) says how often x came with y. Throws TooLarge past kMaxKernelBits.
Kernel count_patterns(const Samples& samples);

}  // namespace beliefbench

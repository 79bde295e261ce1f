#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "beliefbench/samples/samples.hpp"
#include "evaluation/wide/bit_rows.hpp"

namespace beliefbench::fitting {

/// Packed rows as a factor of matrix products, on all threads. A 0 counts as `smoothing`, and a 1 as 1 less that.
class BitMatrix {
 public:
  BitMatrix() = default;
  BitMatrix(evaluation::StoredRows bits, double smoothing);

  std::size_t rows() const { return bits_.view().size(); }
  /// Add this, or its transpose, times `right` to `result`. Both are row-major, with `width` columns.
  void add_product(std::span<const double> right, std::size_t width, std::span<double> result) const;
  void add_transposed_product(std::span<const double> right, std::size_t width, std::span<double> result) const;

 private:
  std::size_t batch_rows() const;
  std::size_t parts() const;
  /// Calls take(part, first row, matrix) for each batch of rows.
  template <class Take>
  void for_batches(Take take) const;

  evaluation::StoredRows bits_;
  std::vector<std::array<double, 8>> bytes_;
};

/// Samples as a loss reads them. Shares are of all the counts.
struct SampleRows {
  /// The smoothing is that of the outputs.
  SampleRows(const Samples& samples, double smoothing);

  /// The distinct inputs: one without columns if k = 0.
  BitMatrix inputs;
  std::vector<double> input_shares;
  /// For each row.
  BitMatrix outputs;
  std::vector<std::size_t> input_of;
  std::vector<double> shares;
  /// For each output column.
  std::vector<double> means;
  /// Of the outputs given the inputs, without smoothing.
  double entropy = 0;
};

}  // namespace beliefbench::fitting

#include "fitting/wide/sample_rows.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "beliefbench/numerics/parallel.hpp"
#include "fitting/wide/parts.hpp"
#include "numerics/checkpoint.hpp"
#include "numerics/matrix_product.hpp"

namespace beliefbench::fitting {

BitMatrix::BitMatrix(evaluation::StoredRows bits, double smoothing) : bits_(std::move(bits)), bytes_(256) {
  for (std::size_t byte = 0; byte < bytes_.size(); ++byte) {
    for (std::size_t bit = 0; bit < 8; ++bit) bytes_[byte][bit] = ((byte >> bit) & 1U) != 0 ? 1 - smoothing : smoothing;
  }
}

std::size_t BitMatrix::batch_rows() const {
  return std::clamp<std::size_t>(8192 / (bits_.columns + 1), 48, 256);
}

std::size_t BitMatrix::parts() const {
  return std::min(kMostParts, block_count(rows(), 2 * batch_rows()));
}

template <class Take>
void BitMatrix::for_batches(Take take) const {
  const std::size_t columns = bits_.columns;
  const std::size_t row_bytes = bits_.view().row_bytes();
  parallel_for(parts(), [&](std::size_t part) {
    // A row's last byte spills into the next row, which is written later.
    std::vector<double> values(batch_rows() * columns + 8);
    const std::size_t end = rows() * (part + 1) / parts();
    for (std::size_t first = rows() * part / parts(); first < end; first += batch_rows()) {
      checkpoint();
      const std::size_t count = std::min(batch_rows(), end - first);
      for (std::size_t row = 0; row < count; ++row) {
        const char* packed = &bits_.packed[(first + row) * row_bytes];
        for (std::size_t byte = 0; byte < row_bytes; ++byte) {
          const std::array<double, 8> eight = bytes_[static_cast<unsigned char>(packed[byte])];
          std::ranges::copy(eight, &values[row * columns + 8 * byte]);
        }
      }
      take(part, first, factor_of(values.data(), count, columns));
    }
  });
}

void BitMatrix::add_product(std::span<const double> right, std::size_t width, std::span<double> result) const {
  for_batches([&](std::size_t, std::size_t first, const MatrixFactor& batch) {
    add_matrix_product(batch, factor_of(right.data(), bits_.columns, width), result.data() + first * width);
  });
}

void BitMatrix::add_transposed_product(std::span<const double> right, std::size_t width,
                                       std::span<double> result) const {
  std::vector<double> sums(parts() * result.size());
  for_batches([&](std::size_t part, std::size_t first, MatrixFactor batch) {
    batch.transposed = true;
    add_matrix_product(batch, factor_of(right.data() + first * width, static_cast<std::size_t>(batch.rows), width),
                       sums.data() + part * result.size());
  });
  add_parts(sums, result);
}

SampleRows::SampleRows(const Samples& samples, double smoothing)
    : input_of(samples.counts.size()), shares(samples.counts), means(static_cast<std::size_t>(samples.n())) {
  const BitRows all{samples.columns.size(), samples.packed};
  const auto k = static_cast<std::size_t>(samples.k);
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  for (double& share : shares) share /= total;

  evaluation::InputGroups groups(all, k);
  inputs = {std::move(groups.inputs), 0};
  for (const std::vector<std::size_t>& members : groups.members) {
    double sum = 0;
    for (const std::size_t row : members) sum += shares[row];
    for (const std::size_t row : members) {
      input_of[row] = input_shares.size();
      if (shares[row] > 0) entropy -= shares[row] * std::log(shares[row] / sum);
    }
    input_shares.push_back(sum);
  }

  evaluation::StoredRows own{means.size()};
  for (std::size_t row = 0; row < all.size(); ++row) own.append(all, row, k);
  outputs = {std::move(own), smoothing};
  outputs.add_transposed_product(shares, 1, means);
}

}  // namespace beliefbench::fitting

#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "beliefbench/model/layer.hpp"
#include "evaluation/wide/scaled.hpp"
#include "evaluation/wide/state_weights.hpp"

namespace beliefbench::fitting {

/// S(u), the sum over the m hidden bits h of F(h)^power e^(u . h), and its derivatives, for many tilts u, on all
/// threads. F is that of evaluation::StateWeights.
///
/// States come in tiles of rows and columns. Over a tile, e^(u . h) is a row's factor times a column's, so the sums for
/// a batch of tilts are matrix products. A tilt whose sum there is lost to underflow is taken term by term.
class HiddenSums {
 public:
  explicit HiddenSums(std::size_t bits);

  /// The layer must outlive the calls that follow. They are quickest for tilts near `centre`.
  void set(const Layer& layer, int power, std::span<const double> centre);
  /// log S for each of `count` tilts.
  std::vector<double> logs(std::span<const double> tilts, std::size_t count) const;
  /// For the mean of those logs under `shares`: replaces each tilt by the derivative by it, and adds the derivatives
  /// by the layer's weights and biases, divided by the power, to `gradient`.
  void differentiate(std::span<double> tilts, std::span<const double> shares, std::span<const double> logs,
                     std::span<double> gradient);

  static double bytes(std::size_t bits, double tilts);

 private:
  class Batch;
  struct Split;

  std::size_t tile_states() const { return std::size_t{1} << (column_bits_ + row_bits_); }
  std::size_t tiles() const { return tile_exponents_.size(); }

  std::size_t bits_;
  std::size_t column_bits_;
  std::size_t row_bits_;
  Layer layer_;
  std::vector<double> centre_;
  std::optional<evaluation::StateWeights> weights_;
  /// Each state's term at the centre: whole, and as a double under its tile's largest exponent.
  evaluation::ScaledArray terms_;
  evaluation::ScaledSpan whole_ = terms_.span();
  std::vector<double> scaled_;
  std::vector<double> tile_exponents_;
  std::vector<double> masses_;
};

}  // namespace beliefbench::fitting

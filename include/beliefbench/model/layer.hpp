#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace beliefbench {

/// The largest size of a weight's own binary exponent.
inline constexpr std::int32_t kMaxExponent = (1 << 30) + (1 << 20);

/// A view of one directed layer. Given the state h above, unit j is on with probability
/// sigma(biases[j] + sum over i of weights[j * inputs + i] * 2^exponents[j * inputs + i] * h_i).
template <class Real, class Exponent>
struct BasicLayer {
  std::size_t inputs = 0;
  std::size_t units = 0;
  std::span<Real> weights;
  std::span<Exponent> exponents;  ///< Empty if the network has none.
  std::span<Real> biases;

  std::span<Real> row(std::size_t unit) const { return weights.subspan(unit * inputs, inputs); }
  std::int32_t exponent(std::size_t unit, std::size_t input) const {
    return exponents.empty() ? 0 : exponents[unit * inputs + input];
  }
};

using Layer = BasicLayer<const double, const std::int32_t>;
using MutableLayer = BasicLayer<double, std::int32_t>;

/// Consecutive layers in flat arrays, laid out as in a network file. Reusing a buffer reuses its memory.
class LayerBuffer {
 public:
  /// Makes room for widths.size() - 1 layers, all zeros. widths[0] is the width above the first.
  void reset(std::span<const std::size_t> widths, bool with_exponents);

  std::size_t size() const { return widths_.empty() ? 0 : widths_.size() - 1; }
  Layer operator[](std::size_t index) const { return view<Layer>(*this, index); }
  MutableLayer edit(std::size_t index) { return view<MutableLayer>(*this, index); }

  std::span<const double> weights() const { return weights_; }
  std::span<double> weights() { return weights_; }
  std::span<const std::int32_t> exponents() const { return exponents_; }
  std::span<std::int32_t> exponents() { return exponents_; }
  std::span<const double> biases() const { return biases_; }
  std::span<double> biases() { return biases_; }

 private:
  template <class View, class Self>
  static View view(Self& self, std::size_t index) {
    const std::size_t inputs = self.widths_[index];
    const std::size_t units = self.widths_[index + 1];
    const std::size_t start = self.weight_starts_[index];
    View layer{inputs,
               units,
               self.weights().subspan(start, inputs * units),
               {},
               self.biases().subspan(self.bias_starts_[index], units)};
    if (!self.exponents_.empty()) layer.exponents = self.exponents().subspan(start, inputs * units);
    return layer;
  }

  std::vector<std::size_t> widths_;
  std::vector<std::size_t> weight_starts_;
  std::vector<std::size_t> bias_starts_;
  std::vector<double> weights_;
  std::vector<std::int32_t> exponents_;
  std::vector<double> biases_;
};

}  // namespace beliefbench

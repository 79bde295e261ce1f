#include "evaluation/square_layer.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace beliefbench::evaluation {
namespace {

double diagonal_weight(const Layer& layer, std::size_t offset) {
  double sum = 0;
  for (std::size_t unit = 0; unit < layer.units; ++unit) sum += std::abs(layer.row(unit)[unit + offset]);
  return sum;
}

}  // namespace

bool SquareLayer::assign(const Layer& layer) {
  const std::size_t width = std::max(layer.inputs, layer.units);
  if (width > kMaxWidth || std::min(layer.inputs, layer.units) == 0) return false;
  if (std::any_of(layer.exponents.begin(), layer.exponents.end(), [](std::int32_t each) { return each != 0; }))
    return false;
  offset_ = 0;
  if (layer.inputs == layer.units) {
    square_ = {width, width, layer.weights, {}, layer.biases};
    return true;
  }
  const std::size_t spare = width - layer.units;
  const std::size_t offset = spare > 0 && diagonal_weight(layer, spare) > diagonal_weight(layer, 0) ? spare : 0;
  offset_ = static_cast<int>(offset);
  padded_.reset(std::array{width, width}, false);
  const MutableLayer padded = padded_.edit(0);
  // Sharp enough that the added copies have no faults that a double can show.
  constexpr double kFaultless = 800;
  for (std::size_t unit = 0; unit < width; ++unit) {
    if (unit < offset || unit >= offset + layer.units) {
      padded.row(unit)[unit] = 2 * kFaultless;
      padded.biases[unit] = -kFaultless;
    } else {
      std::copy_n(layer.row(unit - offset).begin(), layer.inputs, padded.row(unit).begin());
      padded.biases[unit] = layer.biases[unit - offset];
    }
  }
  square_ = padded_[0];
  return true;
}

}  // namespace beliefbench::evaluation

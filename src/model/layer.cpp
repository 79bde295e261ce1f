#include "beliefbench/model/layer.hpp"

#include "numerics/huge_pages.hpp"

namespace beliefbench {

void LayerBuffer::reset(std::span<const std::size_t> widths, bool with_exponents) {
  widths_.assign(widths.begin(), widths.end());
  weight_starts_.resize(size());
  bias_starts_.resize(size());
  std::size_t weight_count = 0;
  std::size_t bias_count = 0;
  for (std::size_t index = 0; index < size(); ++index) {
    weight_starts_[index] = weight_count;
    bias_starts_[index] = bias_count;
    weight_count += widths[index] * widths[index + 1];
    bias_count += widths[index + 1];
  }
  assign_zeros(weights_, weight_count);
  assign_zeros(exponents_, with_exponents ? weight_count : 0);
  assign_zeros(biases_, bias_count);
}

}  // namespace beliefbench

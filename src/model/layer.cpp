#include "beliefbench/model/layer.hpp"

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
  // Growing from empty zeroes by memset, which assign() does not.
  weights_.clear();
  weights_.resize(weight_count);
  exponents_.clear();
  exponents_.resize(with_exponents ? weight_count : 0);
  biases_.clear();
  biases_.resize(bias_count);
}

}  // namespace beliefbench

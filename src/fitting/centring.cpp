#include "fitting/centring.hpp"

namespace beliefbench::fitting {

Centring::Centring(const Shape& shape) {
  std::size_t offset = 0;
  const auto append = [&](std::size_t units, std::size_t inputs, bool is_rbm) {
    blocks_.push_back({offset, units, inputs, is_rbm});
    offset += units * (inputs + 1) + (is_rbm ? inputs : 0);
  };
  if (shape.rbm_hidden) append(*shape.rbm_hidden, shape.widths[0], true);
  for (std::size_t index = 0; index < shape.depth(); ++index)
    append(shape.widths[index + 1], shape.widths[index], false);
}

template <class Visit>
void Centring::for_each_weight(std::span<double> values, Visit visit) const {
  for (const Block& block : blocks_) {
    double* weight = values.data() + block.offset;
    double* const biases = weight + block.units * block.inputs;
    for (std::size_t unit = 0; unit < block.units; ++unit) {
      for (std::size_t input = 0; input < block.inputs; ++input)
        visit(*weight++, biases[unit], block.is_rbm ? biases + block.units + input : nullptr);
    }
  }
}

// A term c (2 v - 1) is a weight of 2 c and a bias of -c.
void Centring::to_parameters(std::span<double> point) const {
  for_each_weight(point, [](double& weight, double& bias, double* input_bias) {
    bias -= weight;
    if (input_bias != nullptr) *input_bias -= weight;
    weight *= 2;
  });
}

void Centring::pull_back(std::span<double> gradient) const {
  for_each_weight(gradient, [](double& weight, double bias, const double* input_bias) {
    weight = 2 * weight - bias - (input_bias != nullptr ? *input_bias : 0);
  });
}

}  // namespace beliefbench::fitting

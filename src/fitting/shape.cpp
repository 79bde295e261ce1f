#include "fitting/shape.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "beliefbench/model/errors.hpp"

namespace beliefbench::fitting {
namespace {

// Squares and sums of weights must stay finite.
constexpr double kLargestWeight = 1e100;

/// Lets the model's own code count a shape without making its directed weights.
class WeightlessNetwork final : public Network {
 public:
  explicit WeightlessNetwork(const Shape& shape) : shape_(shape) {
    rbm_.hidden_biases.resize(shape.rbm_hidden.value_or(0));
  }

  int k() const override { return shape_.k; }
  int n() const override { return shape_.n; }
  const Rbm* rbm() const override { return shape_.rbm_hidden ? &rbm_ : nullptr; }
  std::size_t depth() const override { return shape_.depth(); }
  std::size_t width(std::size_t level) const override { return shape_.widths[level]; }
  void write_layers(std::size_t, LayerBuffer&) const override {}

 private:
  const Shape& shape_;
  Rbm rbm_;
};

}  // namespace

Shape shape_of(const Network& network) {
  Shape shape{network.k(), network.n(), std::nullopt, {}};
  if (const Rbm* rbm = network.rbm()) shape.rbm_hidden = rbm->hidden();
  for (std::size_t level = 0; level <= network.depth(); ++level) shape.widths.push_back(network.width(level));
  return shape;
}

NetworkSize size_of(const Shape& shape) {
  return beliefbench::size_of(WeightlessNetwork(shape));
}

std::vector<double> parameters_of(const Network& network) {
  std::vector<double> parameters;
  const auto append = [&](std::span<const double> values) {
    parameters.insert(parameters.end(), values.begin(), values.end());
  };
  if (const Rbm* rbm = network.rbm()) {
    append(rbm->weights);
    append(rbm->hidden_biases);
    append(rbm->visible_biases);
  }
  LayerBuffer buffer;
  for (std::size_t index = 0; index < network.depth(); ++index) {
    network.fill(index, 1, buffer);
    const Layer layer = buffer[0];
    for (std::size_t unit = 0; unit < layer.units; ++unit) {
      for (std::size_t input = 0; input < layer.inputs; ++input) {
        parameters.push_back(std::ldexp(layer.row(unit)[input], layer.exponent(unit, input)));
      }
    }
    append(layer.biases);
  }
  for (const double value : parameters) {
    if (std::abs(value) <= kLargestWeight) continue;
    throw InputError(
        fmt::format("the network has a weight of {}, but a fit starts from weights up to {}", value, kLargestWeight));
  }
  return parameters;
}

StoredNetwork make_network(const Shape& shape, std::span<const double> parameters) {
  const auto take = [&](std::span<double> values) {
    std::copy_n(parameters.begin(), values.size(), values.begin());
    parameters = parameters.subspan(values.size());
  };
  std::optional<Rbm> rbm;
  if (shape.rbm_hidden) {
    const std::size_t hidden = *shape.rbm_hidden;
    const std::size_t visible = shape.widths[0];
    rbm = Rbm{std::vector<double>(hidden * visible), std::vector<double>(hidden), std::vector<double>(visible)};
    take(rbm->weights);
    take(rbm->hidden_biases);
    take(rbm->visible_biases);
  }
  StoredNetwork network(shape.k, shape.n, std::move(rbm), shape.widths);
  for (std::size_t index = 0; index < shape.depth(); ++index) {
    const MutableLayer layer = network.layers().edit(index);
    take(layer.weights);
    take(layer.biases);
  }
  return network;
}

std::vector<double> weight_mask(const Shape& shape) {
  std::vector<double> mask;
  const auto append = [&](std::size_t weights, std::size_t biases) {
    mask.insert(mask.end(), weights, 1.0);
    mask.insert(mask.end(), biases, 0.0);
  };
  if (shape.rbm_hidden) append(*shape.rbm_hidden * shape.widths[0], *shape.rbm_hidden + shape.widths[0]);
  for (std::size_t index = 0; index < shape.depth(); ++index) {
    append(shape.widths[index] * shape.widths[index + 1], shape.widths[index + 1]);
  }
  return mask;
}

}  // namespace beliefbench::fitting

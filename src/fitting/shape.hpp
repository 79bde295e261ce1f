#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "beliefbench/model/network.hpp"
#include "beliefbench/model/network_size.hpp"

namespace beliefbench::fitting {

/// A network without its weights, which a fit keeps in one vector: the RBM's weights, hidden biases and visible biases,
/// then each directed layer's weights and biases.
struct Shape {
  int k = 0;
  int n = 0;
  /// The RBM's hidden units, if there is an RBM.
  std::optional<std::size_t> rbm_hidden;
  /// As in Network::width().
  std::vector<std::size_t> widths;

  std::size_t depth() const { return widths.size() - 1; }
  bool operator==(const Shape&) const = default;
};

Shape shape_of(const Network& network);
NetworkSize size_of(const Shape& shape);

/// Throws InputError if a weight, with its exponent applied, is too large to work with.
std::vector<double> parameters_of(const Network& network);
StoredNetwork make_network(const Shape& shape, std::span<const double> parameters);

/// For each parameter, 1 if it is a weight and 0 if it is a bias.
std::vector<double> weight_mask(const Shape& shape);

}  // namespace beliefbench::fitting

#pragma once

#include <span>
#include <utility>

#include "beliefbench/model/network.hpp"
#include "beliefbench/numerics/random.hpp"

namespace beliefbench::testing {

/// The same kernel, with the units of each level that `is_chosen` in a random order. Inputs and outputs keep theirs.
/// Levels share an order for as long as `keep_order` and their width stays the same.
template <class IsChosen>
StoredNetwork shuffled(const Network& original, Random& random, IsChosen is_chosen, bool keep_order = false) {
  StoredNetwork network = StoredNetwork::copy_of(original);
  Random draws = random;
  for (std::size_t level = network.rbm() != nullptr ? 0 : 1; level < network.depth(); ++level) {
    if (!is_chosen(level)) continue;
    if (keep_order) draws = random;
    const MutableLayer below = network.layers().edit(level);
    for (std::size_t a = below.inputs; a-- > 1;) {
      const std::size_t b = draws.below(a + 1);
      const auto swap_columns = [&](auto matrix) {
        for (std::size_t row = 0; row < matrix.size(); row += below.inputs) std::swap(matrix[row + a], matrix[row + b]);
      };
      swap_columns(below.weights);
      swap_columns(below.exponents);
      if (level == 0) {
        swap_columns(std::span(network.edit_rbm()->weights));
        swap_columns(std::span(network.edit_rbm()->visible_biases));
        continue;
      }
      const MutableLayer above = network.layers().edit(level - 1);
      const auto swap_rows = [&](auto matrix) {
        const std::size_t length = matrix.size() / above.units;
        for (std::size_t at = 0; at < length; ++at) std::swap(matrix[a * length + at], matrix[b * length + at]);
      };
      swap_rows(above.weights);
      swap_rows(above.exponents);
      swap_rows(above.biases);
    }
  }
  random = draws;
  return network;
}

inline StoredNetwork shuffled(const Network& original, Random& random) {
  return shuffled(original, random, [](std::size_t) { return true; });
}

}  // namespace beliefbench::testing

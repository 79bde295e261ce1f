#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "beliefbench/model/network.hpp"
#include "beliefbench/numerics/random.hpp"

namespace beliefbench::simulation {

/// The units of a layer that are on, in rising order.
using UnitsOn = std::vector<std::uint32_t>;

inline bool draw_unit(double logit, Random& random) {
  return random.uniform() * (1 + std::exp(-logit)) < 1;
}

/// Draws from an RBM exactly. Gibbs sampling would not do: between the modes of a sharp RBM it never moves.
///
/// It lists the probability of each state of the smaller layer, with the other layer summed out, draws one of those,
/// and then the other layer's units, which are independent given that state.
class RbmDraw {
 public:
  RbmDraw(const Rbm& rbm, double max_bytes);

  void draw(Random& random, UnitsOn& hidden, UnitsOn& visible) const;

 private:
  double weight(std::size_t summed, std::size_t listed) const {
    return rbm_.weights[lists_hidden_ ? listed * rbm_.visible() + summed : summed * rbm_.visible() + listed];
  }
  void add_factors(std::size_t summed);
  void add_mild_factors(const std::vector<std::size_t>& units);
  /// The most that the size of a summed unit's logit can be.
  double reach(std::size_t summed) const;

  const Rbm& rbm_;
  bool lists_hidden_;
  const std::vector<double>& listed_biases_;
  const std::vector<double>& summed_biases_;
  /// For each listed state: first the logarithm of its weight, and in the end the sum of the weights up to it.
  std::vector<long double> masses_;
};

}  // namespace beliefbench::simulation

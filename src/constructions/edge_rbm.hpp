#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "beliefbench/model/kernel.hpp"
#include "beliefbench/model/network.hpp"

namespace beliefbench::constructions {

/// Two states that differ in the pair bit.
struct Edge {
  State state = 0;  ///< The end whose pair bit is 0.
  std::array<double, 2> mass{};

  double total() const { return mass[0] + mass[1]; }
};

/// An RBM that puts the given masses on at most hidden + 1 edges (Montúfar and Ay, "Refinements of universal
/// approximation results for deep belief networks and restricted Boltzmann machines").
///
/// The visible biases alone give the heaviest edge, and leave a little mass, base(v), on every other state v. A hidden
/// unit multiplies the mass of v by 1 + exp(its logit at v), so a gate with the logits log(p(v) / base(v) - 1) raises
/// one more edge to its mass. It also touches all 2^width states a little, which is why the sharpness here is
/// w + width log 2. Hidden units that are not needed get zeros.
Rbm edge_rbm(std::span<const Edge> edges, int width, int pair_bit, std::size_t hidden, double w);

}  // namespace beliefbench::constructions

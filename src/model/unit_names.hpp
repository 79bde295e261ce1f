#pragma once

#include <fmt/format.h>

#include <string>

#include "beliefbench/model/network.hpp"

namespace beliefbench {

/// For a bit of the k inputs followed by the outputs.
inline std::string visible_unit_name(std::size_t bit, std::size_t k) {
  return bit < k ? fmt::format("y{}", bit) : fmt::format("x{}", bit - k);
}

/// Inputs are y0, y1, ... and outputs x0, x1, ... Any other unit is h<level>_<unit>, where directed layer i leads from
/// level i to level i + 1.
inline std::string unit_name(const Network& network, std::size_t level, std::size_t unit) {
  const bool is_joint = network.rbm() != nullptr;
  const std::size_t inputs = is_joint ? static_cast<std::size_t>(network.k()) : 0;
  if (level == network.depth()) return visible_unit_name(unit, inputs);
  return level == 0 && !is_joint ? fmt::format("y{}", unit) : fmt::format("h{}_{}", level, unit);
}

/// For the hidden units of an RBM, which lie above level 0.
inline std::string rbm_unit_name(std::size_t unit) {
  return fmt::format("r{}", unit);
}

}  // namespace beliefbench

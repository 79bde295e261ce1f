#pragma once

#include <algorithm>
#include <cstddef>

#include "beliefbench/model/network.hpp"

namespace beliefbench::evaluation {

/// The largest width of the levels [first, end). Unlike NetworkSize::max_width, it leaves out an RBM's hidden layer.
inline std::size_t widest_level(const Network& network, std::size_t first, std::size_t end) {
  std::size_t widest = 0;
  for (std::size_t level = first; level < end; ++level) widest = std::max(widest, network.width(level));
  return widest;
}

}  // namespace beliefbench::evaluation

#pragma once

#include <cstdint>

#include "beliefbench/model/layer.hpp"

namespace beliefbench::evaluation {

/// A unit's weights on the inputs other than its own, as bit masks. Where `nonzero` is 0, so is the rest.
struct RowPattern {
  std::uint32_t nonzero;
  std::uint32_t positive;
  /// The weights whose size is `common_size`: the larger of the first two, since in a sharp unit most are alike.
  std::uint32_t common;
  /// How many those are, and how many of them are positive.
  std::int16_t commons;
  std::int16_t common_positives;
  double common_size;
};

/// One pattern for each unit of a square layer. This is the only pass over all of its weights.
void scan_rows(const Layer& layer, RowPattern* patterns);

}  // namespace beliefbench::evaluation

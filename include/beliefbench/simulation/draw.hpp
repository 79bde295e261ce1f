#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "beliefbench/model/network.hpp"

namespace beliefbench {

/// Samples of a network, drawn unit by unit. This shares no code with evaluate(), so each is a check of the other.

struct DrawOptions {
  std::int64_t count = 1000;
  std::uint64_t seed = 1;
  /// Adds the hidden units, and changes no other column.
  bool hidden = false;
  /// An RBM is drawn from exactly, by listing the states of its smaller layer. TooLarge is thrown if they need more.
  double max_bytes = 0x1p32;
  /// Asked often, from any thread. Once it answers true, Cancelled is thrown.
  std::function<bool()> stop_requested = {};
};

/// The inputs y0, y1, ... and the outputs x0, x1, ..., and then any hidden units from the top down.
std::vector<std::string> drawn_columns(const Network& network, bool hidden);

/// Hands the samples to `take` in order, some whole rows at a time, with a byte for each column. The inputs of a
/// feed-forward network are drawn uniformly. The samples depend on the seed, and not on the number of threads.
void draw_samples(const Network& network, const DrawOptions& options,
                  const std::function<void(std::span<const std::uint8_t>)>& take);

}  // namespace beliefbench

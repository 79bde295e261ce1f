#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

namespace beliefbench::constructions {

/// A state, and its neighbours across the bits of `leaves`.
struct Star {
  std::uint32_t centre;
  std::uint32_t leaves;
};

/// A size that takes a search for stars is quick to find up to here. Beyond, a blueprint gives its proven bound.
inline constexpr int kMostCountedBits = 20;

/// kCount(bits), found once, since a study asks for each of its cases.
template <std::size_t (*kCount)(int)>
std::size_t counted_once(int bits) {
  static std::array<std::atomic<std::size_t>, kMostCountedBits + 1> known{};
  std::atomic<std::size_t>& count = known.at(bits);
  if (count == 0) count = kCount(bits);
  return count;
}

}  // namespace beliefbench::constructions

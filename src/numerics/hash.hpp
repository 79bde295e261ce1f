#pragma once

#include <cstdint>
#include <string_view>

namespace beliefbench {

/// A 64-bit hash that is the same on every machine. Files store its values, so it must never change.
class Hasher {
 public:
  /// Each step is SplitMix64's finaliser, a bijection: a change to one word always changes the result.
  Hasher& add(std::uint64_t word) {
    state_ = (state_ ^ word) + 0x9e3779b97f4a7c15;
    state_ = (state_ ^ (state_ >> 30U)) * 0xbf58476d1ce4e5b9;
    state_ = (state_ ^ (state_ >> 27U)) * 0x94d049bb133111eb;
    state_ ^= state_ >> 31U;
    return *this;
  }

  Hasher& add(std::string_view text) {
    for (const char letter : text) add(static_cast<unsigned char>(letter));
    return add(text.size());
  }

  std::uint64_t value() const { return state_; }

 private:
  std::uint64_t state_ = 0;
};

}  // namespace beliefbench

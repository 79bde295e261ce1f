#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "beliefbench/numerics/parallel.hpp"

namespace beliefbench::evaluation {

/// States of any width, each with its mass.
class StateList {
 public:
  using Key = std::span<const std::uint64_t>;

  /// The bits that are on in all of some states, and those that are on in any.
  struct CommonBits {
    std::vector<std::uint64_t> in_all;
    std::vector<std::uint64_t> in_any;
  };

  static std::size_t words_for(std::size_t bits) { return block_count(std::max<std::size_t>(bits, 1), 64); }
  static bool has_bit(Key key, std::size_t bit) { return (key[bit / 64] >> bit % 64 & 1U) != 0; }

  explicit StateList(std::size_t bits) : words_(words_for(bits)) {}
  /// A copy of some of another's states.
  StateList(const StateList& other, std::size_t begin, std::size_t end)
      : words_(other.words_), size_(end - begin), values_(other.entry(begin), other.entry(end)) {}

  std::size_t words() const { return words_; }
  std::size_t size() const { return size_; }
  Key key(std::size_t index) const { return {entry(index), words_}; }
  double mass(std::size_t index) const { return std::bit_cast<double>(entry(index)[words_]); }
  void set_mass(std::size_t index, double mass) { entry(index)[words_] = std::bit_cast<std::uint64_t>(mass); }

  /// Returns the new state's key, which holds zeros.
  std::span<std::uint64_t> add(double mass) {
    if ((size_ + 1) * (words_ + 1) > values_.size()) values_.resize((size_ + kSpare) * (words_ + 1));
    set_mass(size_, mass);
    return {entry(size_++), words_};
  }

  CommonBits common_bits(std::size_t begin, std::size_t end) const;
  /// Moves the states of a range that have the bit to its end, and returns where they start.
  std::size_t partition(std::size_t begin, std::size_t end, std::size_t bit);

  /// Gives the first of equal states all their masses, summed in the order of the parts, and the others 0. Returns the
  /// length of the longest sum.
  static std::size_t merge(std::vector<StateList>& parts);
  /// Empties the parts.
  static StateList joined(std::vector<StateList>& parts);

  /// Keeps the states for which keep(index) is true.
  template <class Keep>
  void filter(Keep keep) {
    std::size_t kept = 0;
    for (std::size_t index = 0; index < size_; ++index) {
      if (!keep(index)) continue;
      if (kept != index) std::copy(entry(index), entry(index + 1), entry(kept));
      ++kept;
    }
    size_ = kept;
    values_.resize(kept * (words_ + 1));
  }

 private:
  static constexpr std::size_t kSpare = 64;

  std::uint64_t* entry(std::size_t index) { return values_.data() + index * (words_ + 1); }
  const std::uint64_t* entry(std::size_t index) const { return values_.data() + index * (words_ + 1); }

  std::size_t words_;
  std::size_t size_ = 0;
  /// Each key and then its mass. Zeros may follow the last.
  std::vector<std::uint64_t> values_;
};

}  // namespace beliefbench::evaluation

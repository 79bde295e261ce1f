#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "beliefbench/model/errors.hpp"
#include "samples/cells.hpp"

/// The third step of reading samples: from cells to bits.
namespace beliefbench::samples {

/// The line at fault may be an earlier one: a word turns out to be wrong only when numbers follow it.
struct CellError : InputError {
  CellError(std::size_t at_line, const std::string& cause) : InputError(cause), line(at_line) {}
  std::size_t line;
};

/// Codes one column in a single pass. Which of two words is 0 is known only once both have been seen, so each value
/// gets a slot as it first comes, and flips() then says how slots map to bits.
class BitCoder {
 public:
  static constexpr int kMissing = -1;

  /// Beside bits, None is Python's missing value; beside another word it is a word.
  explicit BitCoder(bool none_is_missing) : none_is_missing_(none_is_missing) {}
  /// Allows only the values that other data had for 0 and 1, and what means the same.
  void settle(const std::array<std::string, 2>& spellings);

  /// kMissing unless the cell is a 0 or 1 that has come before. By a table, as random bits defeat branch prediction.
  int slot_of_known_digit(std::string_view cell) const {
    const unsigned digit = cell.size() == 1 ? cell[0] - '0' : 2;
    return digit < 2 ? slot_of_digit_[digit] : kMissing;
  }

  /// 0, 1 or kMissing. Throws CellError if the cell is no bit, or a third value.
  int slot_of(std::string_view cell, std::size_t line) {
    if (const int slot = slot_of_known_digit(cell); slot != kMissing) return slot;
    for (std::size_t slot = 0; slot < values_.size(); ++slot) {
      if (cell == values_[slot].spelling) return static_cast<int>(slot);
    }
    return slot_of_new_spelling(cell, line);
  }

  /// Gives each column of nothing but 1, or 2, its other value, if the other columns of numbers agree on it.
  static void complete_constant_columns(std::span<BitCoder> coders);

  /// Whether slot 0 is the bit 1. Throws CellError if the column has one value, which could be either bit.
  bool flips() const;
  std::array<std::string, 2> spellings() const;
  /// Whether the values do not say which bit they are.
  bool needs_explaining() const { return !is_settled_ && (has(kWord) || has(kTwo)); }

 private:
  /// Of two values, the one that comes first here is 0; of two words, the first in the alphabet.
  enum Rank { kFalse, kWord, kTrue, kTwo };
  struct Value {
    Rank rank;
    std::string word;  ///< Folded, for a kWord.
    std::string spelling;
    std::size_t line;
  };

  int slot_of_new_spelling(std::string_view cell, std::size_t line);
  bool has(Rank rank) const;

  std::vector<Value> values_;
  std::array<int, 2> slot_of_digit_{kMissing, kMissing};
  std::optional<double> low_numeral_;  ///< 0 or -1.
  bool none_is_missing_;
  bool has_numerals_ = false;
  bool is_settled_ = false;
  bool is_in_doubt_ = false;
};

}  // namespace beliefbench::samples

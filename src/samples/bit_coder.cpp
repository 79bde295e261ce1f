#include "samples/bit_coder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <utility>

namespace beliefbench::samples {
namespace {

[[noreturn]] void refuse_as_bit(std::string_view cell, std::size_t line) {
  throw CellError(line,
                  shown(cell) + " is not a bit; allowed are 0/1, -1/+1, 1/2, true/false, y/n, yes/no, or two words");
}

}  // namespace

bool BitCoder::has(Rank rank) const {
  return std::ranges::find(values_, rank, &Value::rank) != values_.end();
}

void BitCoder::settle(const std::array<std::string, 2>& spellings) {
  none_is_missing_ = none_is_missing_ && std::ranges::count(spellings, "None") == 0;
  for (const std::string& spelling : spellings) slot_of(spelling, 0);
  is_settled_ = true;
  if (has(kWord)) {
    slot_of_digit_ = {0, 1};  // The bits themselves do as well as words.
  } else if (!has(kTwo)) {
    *this = BitCoder(true);
    values_ = {{kFalse, "", "false", 0}, {kTrue, "", "true", 0}};
    is_settled_ = true;
  }
}

int BitCoder::slot_of_new_spelling(std::string_view cell, std::size_t line) {
  const CellKind kind = classify(cell);
  if (kind == CellKind::kMissing || (none_is_missing_ && cell == "None")) return kMissing;
  if (kind == CellKind::kNumber || kind == CellKind::kBitString) refuse_as_bit(cell, line);
  Value value{kWord, kind == CellKind::kWord ? fold_case(cell) : "", std::string(cell), line};
  if (value.word.starts_with("0x") || value.word.starts_with("0b"))
    throw CellError(line, shown(cell) + " does not show how many bits it has; write bit strings, such as 0111");
  if (kind == CellKind::kBitWord) value.rank = read_bit_word(cell) == true ? kTrue : kFalse;
  if (kind == CellKind::kNumeral) {
    const double number = read_number(cell).value_or(0);
    value.rank = number == 2 ? kTwo : number == 1 ? kTrue : kFalse;
    if (value.rank == kFalse && std::exchange(low_numeral_, number).value_or(number) != number)
      throw CellError(line,
                      shown(cell) + " is ambiguous: the column has both 0 and -1, but bits are either 0/1 or -1/+1");
    has_numerals_ = true;
  }
  const auto is_same = [&](const Value& known) { return known.rank == value.rank && known.word == value.word; };
  const auto slot = static_cast<std::size_t>(std::ranges::find_if(values_, is_same) - values_.begin());
  if (slot == 2 && is_settled_) {
    throw CellError(line, fmt::format("{} is not a bit: in the data that the bits come from, this column is {} or {}",
                                      shown(cell), shown(values_[0].spelling), shown(values_[1].spelling)));
  }
  if (slot == values_.size()) values_.push_back(value);
  // N and F may be north and far.
  if (const Value& known = values_[slot]; kind == CellKind::kBitWord && cell.size() == 1 &&
                                          known.spelling.size() == 1 && read_bit_word(known.spelling) &&
                                          fold_case(cell) != fold_case(known.spelling)) {
    throw CellError(line, fmt::format("{} and {} could be one bit or two words; write 0 and 1", shown(known.spelling),
                                      shown(cell)));
  }
  for (const Value& each : values_) {
    if (!is_settled_ && ((each.rank == kWord && has_numerals_) || (each.rank == kTwo && has(kFalse))))
      refuse_as_bit(each.spelling, each.line);
  }
  if (slot == 2) {
    throw CellError(
        line, fmt::format("{} is not a bit: it is a third value after {} (line {}) and {} (line {})", shown(cell),
                          shown(values_[0].spelling), values_[0].line, shown(values_[1].spelling), values_[1].line));
  }
  if (cell == "0" || cell == "1") slot_of_digit_[cell[0] - '0'] = static_cast<int>(slot);
  return static_cast<int>(slot);
}

void BitCoder::complete_constant_columns(std::span<BitCoder> coders) {
  const bool has_pairs =
      std::ranges::any_of(coders, [](const BitCoder& each) { return each.has(kTrue) && each.has(kTwo); });
  const bool has_zeros =
      std::ranges::any_of(coders, [](const BitCoder& each) { return each.low_numeral_.has_value(); });
  for (BitCoder& coder : coders) {
    if (coder.values_.size() != 1 || !coder.has_numerals_ || coder.has(kFalse)) continue;
    if (has_pairs && !has_zeros) coder.slot_of(coder.has(kTwo) ? "1" : "2", 0);
    coder.is_in_doubt_ = has_pairs || coder.has(kTwo);
  }
}

bool BitCoder::flips() const {
  const Value& first = values_.front();
  if (values_.size() == 2) return std::tie(values_[1].rank, values_[1].word) < std::tie(first.rank, first.word);
  if (first.rank != kWord && !is_in_doubt_) return first.rank == kTrue;
  throw CellError(
      first.line,
      shown(first.spelling) +
          " is the column's only value, so it could be either bit; write 0 or 1, or leave the column out with " +
          field_name("outputs"));
}

std::array<std::string, 2> BitCoder::spellings() const {
  std::array<std::string, 2> by_bit{"0", "1"};
  for (std::size_t slot = 0; slot < values_.size(); ++slot)
    by_bit.at(flips() ? 1 - slot : slot) = values_[slot].spelling;
  return by_bit;
}

}  // namespace beliefbench::samples

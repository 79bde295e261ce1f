#pragma once

#include <optional>
#include <string>
#include <string_view>

/// What the text of one cell can mean.
namespace beliefbench::samples {

enum class CellKind {
  kMissing,    ///< Empty, ?, NA and the like.
  kNumeral,    ///< 0, 1, -1 or 2, however written.
  kBitWord,    ///< true, no, y and the like.
  kBitString,  ///< Two or more of 0, 1 and ?, maybe with spaces between registers.
  kNumber,
  kWord,
};

CellKind classify(std::string_view cell);

/// Without the blanks around it, no-break spaces included.
std::string_view trim_cell(std::string_view cell);
/// The form in which words and names are compared: ASCII letters in lower case, and accents composed.
std::string fold_case(std::string_view text);
/// In quotes, and cut short if it is long, for a message.
std::string shown(std::string_view cell);

/// A finite number, with a point or a comma as its decimal mark.
std::optional<double> read_number(std::string_view cell);
/// 0.7 for 70%.
std::optional<double> read_percentage(std::string_view cell);
std::optional<bool> read_bit_word(std::string_view cell);
/// For digits in groups of three, such as 1,234 or 1 234 567.
std::optional<double> read_grouped(std::string_view cell);

bool is_count_name(std::string_view name);

}  // namespace beliefbench::samples

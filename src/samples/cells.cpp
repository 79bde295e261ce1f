#include "samples/cells.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <initializer_list>

#include "text/unicode.hpp"

namespace beliefbench::samples {
namespace {

char lower(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

bool is_one_of(std::string_view cell, std::initializer_list<std::string_view> words) {
  return std::any_of(words.begin(), words.end(), [&](std::string_view word) {
    return std::equal(cell.begin(), cell.end(), word.begin(), word.end(),
                      [](char given, char wanted) { return lower(given) == wanted; });
  });
}

}  // namespace

CellKind classify(std::string_view cell) {
  if (is_one_of(cell, {"", "?", "na", "n/a", "#n/a", "<na>", "nan", "-nan", "null", "\\n", "missing", ".", "-"})) {
    return CellKind::kMissing;
  }
  if (read_bit_word(cell)) return CellKind::kBitWord;
  if (cell.size() > 1 && cell.find_first_not_of("01? ") == std::string_view::npos) return CellKind::kBitString;
  const std::optional<double> number = read_number(cell);
  if (!number) return read_grouped(cell) || read_percentage(cell) ? CellKind::kNumber : CellKind::kWord;
  return *number == 0 || *number == 2 || std::abs(*number) == 1 ? CellKind::kNumeral : CellKind::kNumber;
}

std::string_view trim_cell(std::string_view cell) {
  const auto is_plain = [](char letter) { return letter > ' ' && letter < '\x7F'; };
  while (!cell.empty() && !(is_plain(cell.front()) && is_plain(cell.back()))) {
    const std::size_t before = cell.size();
    for (const std::string_view blank : {" ", "\t", "\f", "\u00A0", "\u202F", "\u200B", "\uFEFF"}) {
      if (cell.starts_with(blank)) cell.remove_prefix(blank.size());
      if (cell.ends_with(blank)) cell.remove_suffix(blank.size());
    }
    if (cell.size() == before) break;
  }
  return cell;
}

std::string fold_case(std::string_view text) {
  std::string folded = with_composed_accents(text);
  std::transform(folded.begin(), folded.end(), folded.begin(), lower);
  return folded;
}

std::string shown(std::string_view cell) {
  constexpr std::size_t kLongest = 60;
  std::string text(cell);
  if (text.size() > kLongest) {
    std::size_t cut = kLongest;
    while ((text[cut] & 0xC0) == 0x80) --cut;  // Not inside a character.
    text.replace(cut, std::string::npos, "...");
  }
  std::replace_if(
      text.begin(), text.end(), [](unsigned char byte) { return byte < ' '; }, ' ');
  return "'" + text + "'";
}

std::optional<double> read_number(std::string_view cell) {
  constexpr std::string_view kMinusSign = "\u2212";
  const std::size_t sign_bytes = cell.starts_with(kMinusSign) ? kMinusSign.size() : cell.starts_with('-') ? 1 : 0;
  cell.remove_prefix(cell.starts_with('+') ? 1 : sign_bytes);
  if (cell.find_first_of("0123456789.,") != 0 || cell.ends_with(',')) return std::nullopt;
  std::string with_point;
  if (const std::size_t comma = cell.find(','); comma != std::string_view::npos) {
    with_point = cell;
    with_point[comma] = '.';
    cell = with_point;
  }
  double value = 0;
  const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), value);
  if (error != std::errc() || end != cell.data() + cell.size()) return std::nullopt;
  return sign_bytes > 0 ? -value : value;
}

std::optional<double> read_percentage(std::string_view cell) {
  const std::optional<double> number =
      cell.ends_with('%') ? read_number(trim_cell(cell.substr(0, cell.size() - 1))) : std::nullopt;
  return number ? std::optional(*number / 100) : std::nullopt;
}

std::optional<bool> read_bit_word(std::string_view cell) {
  if (is_one_of(cell, {"y", "yes", "t", "true"})) return true;
  if (is_one_of(cell, {"n", "no", "f", "false"})) return false;
  return std::nullopt;
}

std::optional<double> read_grouped(std::string_view cell) {
  const std::size_t lead = cell.find_first_not_of("0123456789");
  if (lead == 0 || lead > 3 || cell.front() == '0') return std::nullopt;
  for (const std::string_view mark : {".", ",", " ", "'", "_", "\u00A0", "\u202F", "\u2019"}) {
    std::string digits(cell.substr(0, lead));
    std::string_view rest = cell.substr(lead);
    for (; rest.starts_with(mark) && rest.size() >= mark.size() + 3; rest.remove_prefix(mark.size() + 3))
      digits += rest.substr(mark.size(), 3);
    if (rest.empty() && digits.find_first_not_of("0123456789") == std::string::npos) return read_number(digits);
  }
  return std::nullopt;
}

bool is_count_name(std::string_view name) {
  return is_one_of(name, {"count", "counts", "freq", "frequency"});
}

}  // namespace beliefbench::samples

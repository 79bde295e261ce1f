#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <numeric>
#include <optional>
#include <unordered_set>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/text/parse.hpp"

namespace beliefbench {
namespace {

template <class Number>
std::optional<Number> read_number(std::string_view text) {
  text = trim(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t index = 1; index < row.size(); ++index) {
      const bool same =
          std::tolower(static_cast<unsigned char>(letter)) == std::tolower(static_cast<unsigned char>(to[index - 1]));
      const std::size_t replaced = diagonal + (same ? 0 : 1);
      diagonal = row[index];
      row[index] = std::min({replaced, row[index] + 1, row[index - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n";
  const std::size_t first = text.find_first_not_of(kBlanks);
  return first == std::string_view::npos ? text.substr(0, 0)
                                         : text.substr(first, text.find_last_not_of(kBlanks) + 1 - first);
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    parts.emplace_back(trim(text.substr(start, end - start)));
    start = end + 1;
  }
  return parts;
}

std::int64_t parse_integer(std::string_view text, std::string_view what, std::int64_t least, std::int64_t most) {
  std::optional<std::int64_t> value = read_number<std::int64_t>(text);
  if (const auto real = read_number<double>(text);
      !value && real && std::abs(*real) < 0x1p53 && *real == std::floor(*real)) {
    value = static_cast<std::int64_t>(*real);
  }
  if (!value || *value < least || *value > most) {
    throw InputError(fmt::format("{}: '{}' is not a whole number from {} to {}", what, text, least, most));
  }
  return *value;
}

double parse_real(std::string_view text, std::string_view what) {
  const std::optional<double> value = read_number<double>(text);
  if (!value || !std::isfinite(*value)) throw InputError(fmt::format("{}: '{}' is not a finite number", what, text));
  return *value;
}

double parse_positive(std::string_view text, std::string_view what) {
  const double value = parse_real(text, what);
  if (value <= 0) throw InputError(fmt::format("{}: '{}' is not above 0", what, text));
  return value;
}

std::vector<std::int64_t> parse_integer_list(std::string_view text, std::string_view what, std::int64_t least,
                                             std::int64_t most) {
  std::vector<std::int64_t> values;
  std::unordered_set<std::int64_t> seen;
  std::uint64_t listed = 0;
  for (const std::string& part : split(text, ',')) {
    const std::size_t dots = part.find("..");
    const std::int64_t first = parse_integer(part.substr(0, dots), what, least, most);
    const std::int64_t last =
        dots == std::string::npos ? first : parse_integer(part.substr(dots + 2), what, least, most);
    if (last < first)
      throw InputError(fmt::format("{}: the range '{}' is reversed; write {}..{}", what, part, last, first));
    const std::uint64_t steps = static_cast<std::uint64_t>(last) - static_cast<std::uint64_t>(first);
    if (steps >= kMaxListLength - listed) {
      throw InputError(fmt::format("{}: '{}' has more than the limit of {} values", what, text, kMaxListLength));
    }
    listed += steps + 1;
    for (std::int64_t step = 0; step <= last - first; ++step) {
      if (seen.insert(first + step).second) values.push_back(first + step);
    }
  }
  return values;
}

std::string unknown_name_message(std::string_view what, std::string_view name, std::span<const std::string> allowed) {
  std::string hint = ";";
  std::size_t nearest = 2 + name.size() / 3;
  for (const std::string& candidate : allowed) {
    if (const std::size_t edits = edit_distance(name, candidate); edits < nearest && edits < candidate.size()) {
      nearest = edits;
      hint = fmt::format(" (did you mean '{}'?);", candidate);
    }
  }
  return fmt::format("unknown {} '{}'{} allowed: {}", what, name, hint,
                     fmt::join(allowed.begin(), allowed.end(), ", "));
}

std::string joined(const std::vector<std::string>& words, std::string_view separator) {
  return fmt::to_string(fmt::join(words, separator));
}

std::size_t parse_choice(std::string_view value, std::string_view what, const std::vector<std::string>& allowed) {
  const auto found = std::find(allowed.begin(), allowed.end(), value);
  if (found == allowed.end())
    throw InputError(fmt::format("{}: {}", what, unknown_name_message("value", value, allowed)));
  return found - allowed.begin();
}

std::int64_t parse_memory_size(const std::string& text, const std::string& what) {
  const std::size_t digits = text.find_last_of("0123456789.") + 1;
  std::string unit(trim(std::string_view(text).substr(digits)));
  for (char& letter : unit) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  double factor = unit.empty() || unit == "b" ? 1 : 0;
  int power = 0;
  for (const std::string prefix : {"k", "m", "g", "t"}) {
    ++power;
    if (unit == prefix || unit == prefix + "ib") factor = std::pow(1024.0, power);
    if (unit == prefix + "b") factor = std::pow(1000.0, power);
  }
  const double bytes = digits == 0 || factor == 0 ? 0 : factor * parse_real(text.substr(0, digits), what);
  if (bytes < 1 || bytes >= 0x1p63) {
    throw InputError(fmt::format("{}: '{}' is not a size such as 512MiB, 2GB or a number of bytes", what, text));
  }
  return static_cast<std::int64_t>(bytes);
}

std::string shell_word(const std::string& word) {
  constexpr const char* kPlain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%";
  if (!word.empty() && word.find_first_not_of(kPlain) == std::string::npos) return word;
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return quoted + "'";
}

}  // namespace beliefbench

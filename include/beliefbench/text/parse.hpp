#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace beliefbench {

/// Strict readers for what users type. `what` names the option or key in the InputError that they throw.

std::string_view trim(std::string_view text);
/// The trimmed parts between separators, empty ones included.
std::vector<std::string> split(std::string_view text, char separator);

std::string joined(const std::vector<std::string>& words, std::string_view separator = ", ");

/// The place of `value` among `allowed`.
std::size_t parse_choice(std::string_view value, std::string_view what, const std::vector<std::string>& allowed);

/// Bytes, or a number with a unit: K, M, G, T or KiB to TiB for powers of 1024, and kB to TB for powers of 1000.
std::int64_t parse_memory_size(const std::string& text, const std::string& what);

/// A whole number from `least` to `most`. An exact form such as 1e6 counts.
std::int64_t parse_integer(std::string_view text, std::string_view what, std::int64_t least, std::int64_t most);
/// A finite number.
double parse_real(std::string_view text, std::string_view what);
/// A finite number above zero.
double parse_positive(std::string_view text, std::string_view what);

inline constexpr std::size_t kMaxListLength = 1'000'000;
/// Whole numbers and inclusive ranges, such as "2..8,12", in the order given and without repeats.
std::vector<std::int64_t> parse_integer_list(std::string_view text, std::string_view what, std::int64_t least,
                                             std::int64_t most);

/// "unknown <what> '<name>'", with the nearest allowed name if one is close, and the list of them all.
std::string unknown_name_message(std::string_view what, std::string_view name, std::span<const std::string> allowed);

/// Quoted, if a shell would need that.
std::string shell_word(const std::string& word);

}  // namespace beliefbench

#include "tracking/formats/google_benchmark_json.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/text/parse.hpp"

namespace beliefbench::tracking::google_benchmark {
namespace {

/// The length of the word for a non-finite number that `text` starts with, or 0.
std::size_t non_finite_length(std::string_view text) {
  const std::size_t sign = text.starts_with('-') ? 1 : 0;
  const std::string_view rest = text.substr(sign);
  for (const std::string_view word :
       {"Infinity", "NaN", "inf", "nan(ind)", "nan(snan)", "nan", "1.#INF", "1.#IND", "1.#QNAN"}) {
    // A truncated file may end within the word.
    if (rest.starts_with(word) || word.starts_with(rest)) return sign + std::min(word.size(), rest.size());
  }
  return 0;
}

/// Standard JSON, on the same lines.
std::string repaired(std::string_view printed) {
  const std::size_t start = document_start(printed);
  std::string text(std::ranges::count(printed.substr(0, start), '\n'), '\n');
  bool in_string = false;
  for (std::size_t index = start; index < printed.size(); ++index) {
    const char letter = printed[index];
    if (const std::size_t word = in_string ? 0 : non_finite_length(printed.substr(index)); word > 0) {
      text += "null";
      index += word - 1;
    } else if (in_string && letter == '\\') {
      text += printed.substr(index++, 2);
    } else if (in_string && static_cast<unsigned char>(letter) < ' ' && letter != '\n') {
      text += fmt::format("\\u{:04x}", static_cast<int>(letter));
    } else {
      if (letter == '"') in_string = !in_string;
      text += letter;
    }
  }
  return text;
}

}  // namespace

std::size_t document_start(std::string_view printed) {
  return trim(printed).starts_with('{') ? 0 : printed.find("\n{");
}

nlohmann::json parse_document(std::string_view printed) {
  const std::string text = repaired(printed);
  try {
    return nlohmann::json::parse(text);
  } catch (const nlohmann::json::parse_error& error) {
    const std::string sound = text.substr(0, error.byte - 1);
    const auto line = 1 + std::ranges::count(sound, '\n');
    if (trim(std::string_view(text).substr(sound.size())).empty())
      throw InputError(fmt::format("the JSON is truncated at line {}; the benchmark may not have finished", line));
    constexpr std::size_t kAround = 50;
    const std::string whole = split(printed, '\n').at(line - 1);
    const std::size_t column = std::min(whole.size(), sound.size() - (sound.rfind('\n') + 1));
    if (RE2::PartialMatch(whole, R"(":\s*-?\d+([,'’ \x{a0}\x{202f}]|\.\d{3}[.,])\d)")) {
      throw InputError(fmt::format(
          "line {}: a number has separators, such as those between thousands, which come from a global locale that "
          "the program set; run it with LC_ALL=C, or call std::locale::global(std::locale::classic()) before its "
          "benchmarks run",
          line));
    }
    const bool is_in_escape = RE2::PartialMatch(sound, R"(\\(u[[:xdigit:]]{0,3})?$)");
    throw InputError(fmt::format("line {}: invalid JSON: '{}' has {} --benchmark_out=FILE", line,
                                 whole.substr(column - std::min(column, kAround), 2 * kAround),
                                 is_in_escape
                                     ? "a bare backslash, as old versions of Google Benchmark wrote in Windows paths; "
                                       "turn each into a slash, or write the file again with a newer version and"
                                     : "something out of place; if the program printed text among its results, have "
                                       "them written to a file of their own with"));
  } catch (const nlohmann::json::out_of_range&) {
    throw InputError("a number is too large");
  }
}

std::string literal_pattern(std::string name) {
  RE2::GlobalReplace(&name, R"([.[\\()*+?{|^$])", R"(\\\0)");
  return name;
}

}  // namespace beliefbench::tracking::google_benchmark

#include "study/setting_parsers.hpp"

#include <fmt/format.h>

#include <system_error>

#include "beliefbench/evaluation/evaluate.hpp"
#include "beliefbench/model/errors.hpp"
#include "beliefbench/model/precision.hpp"
#include "beliefbench/study/file_construction.hpp"
#include "beliefbench/study/target_source.hpp"
#include "beliefbench/targets/generators.hpp"
#include "beliefbench/text/parse.hpp"

namespace beliefbench::parsers {

namespace {

/// For readers that do not know where their text came from.
template <class Read>
Values naming_source(const Source& source, Read read) {
  try {
    return {read()};
  } catch (const InputError& error) {
    throw InputError(source.what + ": " + error.marked());
  }
}

}  // namespace

SettingSpec::Parser integers(std::int64_t least, std::int64_t most) {
  return [=](const std::string& text, const Source& source) {
    const std::vector<std::int64_t> values = parse_integer_list(text, source.what, least, most);
    return Values(values.begin(), values.end());
  };
}

Values positive(const std::string& text, const Source& source) {
  return {parse_positive(text, source.what)};
}

Values fraction(const std::string& text, const Source& source) {
  const double value = parse_positive(text, source.what);
  if (value >= 1) throw InputError(fmt::format("{}: '{}' is not below 1", source.what, text));
  return {value};
}

Values reals(const std::string& text, const Source& source) {
  Values values;
  for (const std::string& item : split(text, ',')) values.emplace_back(parse_real(item, source.what));
  return values;
}

Values memory_size(const std::string& text, const Source& source) {
  return {parse_memory_size(text, source.what)};
}

Values file(const std::string& text, const Source& source) {
  if (text.empty()) throw InputError(source.what + ": the file's name is empty");
  return {(source.folder / text).string()};
}

Values any_text(const std::string& text, const Source& /*source*/) {
  return {text};
}

Values constructions(const std::string& text, const Source& source) {
  if (text != "all") {
    const std::string path = text.starts_with(kNetworkFilePrefix) ? text.substr(kNetworkFilePrefix.size()) : "";
    const std::string name = path.empty() ? text : std::string(kNetworkFilePrefix) + (source.folder / path).string();
    return naming_source(source, [&] { return source.registry->get(name)->name(); });
  }
  const std::vector<std::string> names = source.registry->names();
  return {names.begin(), names.end()};
}

Values targets(const std::string& text, const Source& source) {
  if (text.empty()) throw InputError(source.what + ": a target's name is empty");
  return naming_source(source, [&] {
    if (is_generator(text)) return canonical_generator(text);
    const std::filesystem::path path = source.folder / text;
    std::error_code ignored;
    const bool looks_like_generator = text.substr(0, text.find(':')).find_first_of("./") == std::string::npos;
    if (looks_like_generator && !std::filesystem::exists(path, ignored)) {
      throw InputError("there is no such file, and it is an " +
                       unknown_name_message("generator", text, generator_names()));
    }
    target_kind({path});
    return path.string();
  });
}

Values sharpnesses(const std::string& text, const Source& source) {
  if (text == kAutoSharpness || text == kMinimalSharpness) return {text};
  const std::string what = source.what + " (a number, 'minimal' or 'auto')";
  Values values = text.find("..") == std::string::npos ? positive(text, {what}) : integers(1)(text, {what});
  for (Cell& value : values) {
    const double number = parse_real(cell_text(value), what);
    if (number > kMaxSharpness) throw InputError(fmt::format("{}: '{}' is over {}", what, text, kMaxSharpness));
    value = cell_text(number);
  }
  return values;
}

Values resolution(const std::string& text, const Source& source) {
  return text == "auto" ? Values{EvaluationOptions().resolution}
                        : fraction(text, {source.what + " (a number or 'auto')"});
}

Values budgets(const std::string& text, const Source& source) {
  return text == "none" ? Values{std::int64_t{-1}} : integers(0)(text, source);
}

Values methods(const std::string& text, const Source& source) {
  return naming_source(source, [&] { return std::string(method_name(parse_method(text))); });
}

Values precisions(const std::string& text, const Source& source) {
  if (searches_precision(text)) return {text};
  try {
    return {Precision::parse(text).name()};
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}; {} finds the cheapest", source.what, error.marked(), kMinimalPrecision));
  }
}

Values deviation(const std::string& text, const Source& source) {
  const double value = parse_real(text, source.what);
  if (value < 0 || value > kMaxNoise)
    throw InputError(fmt::format("{}: '{}' is not from 0 to {}", source.what, text, kMaxNoise));
  return {std::abs(value)};  // -0 is the same case as 0.
}

}  // namespace beliefbench::parsers

// A header such as "[=" fails an assertion of toml++, which NDEBUG turns into an assumption. With neither, its parser
// goes on to report the mistake.
#pragma push_macro("NDEBUG")
#undef NDEBUG
#define TOML_ASSERT(condition) static_assert(true)
#include <toml++/toml.h>
#pragma pop_macro("NDEBUG")

#include <fmt/format.h>

#include <algorithm>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/text/parse.hpp"
#include "study/grid.hpp"

namespace beliefbench {
namespace {

// toml++ recurses once for each dot in a key.
constexpr std::size_t kMaxStudyLineLength = 10'000;

std::string place_in(const std::filesystem::path& path, std::size_t line) {
  return fmt::format("{}, line {}", path.string(), line);
}

std::vector<std::string> allowed_keys(bool top_level) {
  std::vector<std::string> keys;
  for (const SettingInfo& setting : settings_of(Task::kRun)) keys.push_back(setting.name);
  if (top_level) keys.emplace_back("grid");
  std::sort(keys.begin(), keys.end());
  return keys;
}

std::string item_text(const toml::node& node, const std::string& origin) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* integer = node.as_integer()) return std::to_string(integer->get());
  if (const auto* real = node.as_floating_point()) return fmt::format("{}", real->get());
  if (const auto* flag = node.as_boolean()) return flag->get() ? "yes" : "no";
  throw InputError(origin + ": the value must be a number, a text in quotes, or an array of these");
}

Settings settings_in(const toml::table& table, const std::filesystem::path& path, bool top_level) {
  const std::vector<std::string> allowed = allowed_keys(top_level);
  Settings settings;
  for (const auto& [key, node] : table) {
    const std::string place = place_in(path, key.source().begin.line);
    std::string name(key.str());
    std::replace(name.begin(), name.end(), '_', '-');
    if (!std::binary_search(allowed.begin(), allowed.end(), name)) {
      throw InputError(place + ": " + unknown_name_message("key", key.str(), allowed));
    }
    if (name == "grid") continue;
    SettingValue setting;
    setting.items.clear();
    setting.origin = fmt::format("{}, {}", place, name);
    setting.folder = path.parent_path();
    if (!top_level && (name == "out" || name == "shard" || name == "jobs")) {
      throw InputError(setting.origin + ": this holds for the whole study, so it belongs above the first [[grid]]");
    }
    if (const toml::array* array = node.as_array()) {
      for (const toml::node& item : *array) setting.items.push_back(item_text(item, setting.origin));
    } else {
      setting.items.push_back(item_text(node, setting.origin));
    }
    if (setting.items.empty()) throw InputError(setting.origin + ": the array is empty");
    if (!settings.emplace(name, setting).second) throw InputError(setting.origin + ": the key is given twice");
  }
  return settings;
}

toml::table parse_toml(std::string_view text, const std::filesystem::path& path) {
  const std::vector<std::string> lines = split(text, '\n');
  for (std::size_t index = 0; index < lines.size(); ++index) {
    if (lines[index].size() <= kMaxStudyLineLength) continue;
    throw InputError(fmt::format("{}: longer than the limit of {} bytes; an array may span several lines",
                                 place_in(path, index + 1), kMaxStudyLineLength));
  }
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    const std::size_t number = error.source().begin.line;
    const std::string line = number >= 1 && number <= lines.size() ? lines[number - 1] : "";
    const bool lacks_quotes = line.find('=') != std::string::npos && line.find_first_of("\"'") == std::string::npos;
    throw InputError(fmt::format("{}: not valid TOML: {}{}", place_in(path, number), error.description(),
                                 lacks_quotes ? "; names, ranges and lists need quotes, as in n = \"2..8\"" : ""));
  }
}

}  // namespace

std::vector<Settings> parse_study(std::string_view text, const std::filesystem::path& path) {
  const toml::table document = parse_toml(text, path);
  // More likely a failed save than a wish for the default study.
  if (document.empty()) throw InputError(place_in(path, 1) + ": the study file has no keys");
  const Settings shared = settings_in(document, path, true);
  const toml::node* grids = document.get("grid");
  if (grids == nullptr) return {shared};
  if (!grids->is_array_of_tables()) {
    throw InputError(place_in(path, grids->source().begin.line) + ": start each grid with the line [[grid]]");
  }
  std::vector<Settings> result;
  for (const toml::node& grid : *grids->as_array()) {
    result.push_back(settings_in(*grid.as_table(), path, false));
    result.back().insert(shared.begin(), shared.end());
  }
  return result;
}

}  // namespace beliefbench

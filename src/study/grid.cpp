#include "study/grid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "beliefbench/evaluation/evaluate.hpp"
#include "beliefbench/model/errors.hpp"
#include "beliefbench/model/text.hpp"
#include "beliefbench/targets/generators.hpp"

namespace beliefbench {
namespace {

constexpr std::int64_t kMaxStudyBits = 10'000;
constexpr std::int64_t kMaxThreads = 4096;
constexpr std::int64_t kMaxRepetitions = 100'000;
constexpr std::int64_t kLargestInteger = std::numeric_limits<std::int64_t>::max();

std::string joined_items(const Setting& setting) {
  return fmt::format("{}", fmt::join(setting.items, ","));
}

/// Applies `read`, which gives any number of values, to each part of a list, and drops repeats.
template <class Read>
auto read_list(const Setting& setting, Read read) {
  decltype(read(std::string())) values;
  std::set<typename decltype(values)::value_type> seen;
  std::size_t listed = 0;
  for (const std::string& part : split(joined_items(setting), ',')) {
    for (const auto& value : read(part)) {
      if (seen.insert(value).second) values.push_back(value);
      if (++listed > kMaxListLength) {
        throw InputError(fmt::format("{}: more than the limit of {} values", setting.origin, kMaxListLength));
      }
    }
  }
  return values;
}

/// For readers that do not know where their text came from.
template <class Read>
auto naming_origin(const Setting& setting, Read read) {
  try {
    return read();
  } catch (const InputError& error) {
    throw InputError(setting.origin + ": " + error.what());
  }
}

std::vector<std::int64_t> read_integers(const Setting& setting, std::int64_t least, std::int64_t most) {
  return parse_integer_list(joined_items(setting), setting.origin, least, most);
}

double read_fraction(const std::string& text, const std::string& what) {
  const double value = parse_positive(text, what);
  if (value >= 1) throw InputError(fmt::format("{}: '{}' is not below 1", what, text));
  return value;
}

std::vector<std::string> read_constructions(const Setting& setting, const Registry& registry) {
  return read_list(setting, [&](const std::string& name) {
    return name == "all" ? registry.names()
                         : std::vector{naming_origin(setting, [&] { return registry.get(name)->name(); })};
  });
}

std::vector<std::string> read_sharpnesses(const Setting& setting) {
  return read_list(setting, [&](const std::string& text) {
    if (text == kAutoSharpness || text == kMinimalSharpness) return std::vector{text};
    const std::string what = setting.origin + " (a number, 'minimal' or 'auto')";
    if (text.find("..") == std::string::npos) {
      const double value = parse_positive(text, what);
      if (value > kMaxSharpness) throw InputError(fmt::format("{}: '{}' is over {}", what, text, kMaxSharpness));
      return std::vector{fmt::format("{}", value)};
    }
    std::vector<std::string> range;
    for (const std::int64_t value : parse_integer_list(text, what, 1, kLargestInteger)) {
      range.push_back(fmt::format("{}", static_cast<double>(value)));
    }
    return range;
  });
}

std::string read_target(const std::string& text, const Setting& setting) {
  if (is_generator(text)) return canonical_generator(text);
  const std::filesystem::path path = setting.folder / text;
  std::error_code ignored;
  const bool looks_like_generator = text.substr(0, text.find(':')).find_first_of("./") == std::string::npos;
  if (looks_like_generator && !std::filesystem::exists(path, ignored)) {
    throw InputError("there is no such file, and it is an " +
                     unknown_name_message("generator", text, generator_names()));
  }
  target_kind(path);
  return path;
}

std::vector<std::string> read_targets(const Setting& setting) {
  std::vector<std::string> targets;
  for (const std::string& item : setting.items) {
    // A file's name may hold a comma.
    std::error_code ignored;
    const bool is_file = !item.empty() && std::filesystem::exists(setting.folder / item, ignored);
    for (const std::string& part : is_file ? std::vector{item} : split(item, ',')) {
      if (part.empty()) throw InputError(setting.origin + ": a target's name is empty");
      targets.push_back(naming_origin(setting, [&] { return read_target(part, setting); }));
    }
  }
  return targets;
}

void read_setting(const std::string& name, const Setting& setting, const Registry& registry, Grid& grid) {
  const std::string& what = setting.origin;
  if (name == "construction") grid.constructions = read_constructions(setting, registry);
  if (name == "n") grid.ns = read_integers(setting, 1, kMaxStudyBits);
  if (name == "k") grid.ks = read_integers(setting, 0, kMaxStudyBits);
  if (name == "seed") grid.seeds = read_integers(setting, 0, kLargestInteger);
  if (name == "threads") grid.threads = read_integers(setting, 1, kMaxThreads);
  if (name == "sharpness") grid.sharpnesses = read_sharpnesses(setting);
  if (name == "tolerance") {
    grid.tolerances =
        read_list(setting, [&](const std::string& text) { return std::vector{read_fraction(text, what)}; });
  }
  if (name == "budget") {
    grid.budgets = read_list(setting, [&](const std::string& text) {
      return text == "none" ? std::vector<std::int64_t>{-1} : parse_integer_list(text, what, 0, kLargestInteger);
    });
  }
  if (name == "method") {
    grid.methods = read_list(setting, [&](const std::string& text) {
      return std::vector{std::string(method_name(naming_origin(setting, [&] { return parse_method(text); })))};
    });
  }
  if (name == "repetitions") grid.repetitions = parse_integer(single_value(setting), what, 1, kMaxRepetitions);
  if (name == "resolution") grid.resolution = read_fraction(single_value(setting), what);
  if (name == "max-seconds") grid.max_seconds = parse_positive(single_value(setting), what);
  if (name == "max-memory") grid.max_memory = parse_memory_size(single_value(setting), what);
  if (name == "test") grid.test = path_value(setting);
  if (name == "validation") grid.validation = path_value(setting);
}

}  // namespace

const std::string& single_value(const Setting& setting) {
  if (setting.items.size() != 1) throw InputError(setting.origin + ": this takes one value, not a list");
  return setting.items.front();
}

std::filesystem::path path_value(const Setting& setting) {
  if (single_value(setting).empty()) throw InputError(setting.origin + ": the file's name is empty");
  return setting.folder / single_value(setting);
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

Grid parse_grid(const Settings& settings, const Registry& registry) {
  Grid grid;
  for (const auto& [name, setting] : settings) read_setting(name, setting, registry, grid);
  if (!settings.contains("construction")) {
    grid.constructions = read_constructions({paper_constructions(), "the default of --construction"}, registry);
  }
  grid.pseudocount_was_given = settings.contains("pseudocount");

  TargetRequest request;
  for (const std::string& name : target_setting_names()) {
    if (!settings.contains(name)) continue;
    const Setting& setting = settings.at(name);
    const bool is_list = name == "inputs" || name == "outputs";
    set_target_setting(request, name, is_list ? joined_items(setting) : single_value(setting), setting.origin);
  }
  const bool has_targets = settings.contains("target");
  for (const std::string& target : has_targets ? read_targets(settings.at("target")) : std::vector{request.target}) {
    request.target = target;
    grid.targets.push_back(request);
  }
  return grid;
}

}  // namespace beliefbench

#include "study/grid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <system_error>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/study/file_construction.hpp"
#include "beliefbench/text/parse.hpp"

namespace beliefbench {

namespace {

std::vector<Cell> parse_setting(const SettingSpec& spec, const SettingValue& value, Task task,
                                const Registry& registry) {
  const SettingSpec::Source source{value.origin.empty() ? field_name(spec.name) : value.origin, value.folder,
                                   &registry};
  if (spec.arity == SettingSpec::kJoined) return spec.parse(joined(value.items, ","), source);
  std::vector<Cell> values;
  std::set<Cell> seen;
  std::size_t listed = 0;
  for (const std::string& item : value.items) {
    // A file's name may hold a comma.
    const bool names_network = spec.name == "construction" && item.starts_with(kNetworkFilePrefix);
    const std::filesystem::path path = value.folder / item.substr(names_network ? kNetworkFilePrefix.size() : 0);
    std::error_code ignored;
    const bool is_whole = spec.arity == SettingSpec::kOne ||
                          ((spec.name == "target" || names_network) && std::filesystem::exists(path, ignored));
    for (const std::string& part : is_whole ? std::vector{item} : split(item, ',')) {
      for (const Cell& cell : spec.parse(part, source)) {
        if (seen.insert(cell).second) values.push_back(cell);
        if (++listed > kMaxListLength)
          throw InputError(fmt::format("{}: more than the limit of {} values", source.what, kMaxListLength));
      }
    }
  }
  if (values.empty()) throw InputError(source.what + ": the list is empty");
  if (values.size() > 1 && (spec.arity == SettingSpec::kOne || task != Task::kRun)) {
    throw InputError(source.what + ": this takes one value, not a list");
  }
  return values;
}

}  // namespace

Grid::Grid(Task task, const Settings& settings, const Registry& registry)
    : resolution_is_auto_(!settings.contains("resolution") || joined(settings.at("resolution").items) == "auto") {
  std::vector<std::string> allowed;
  for (const SettingInfo& setting : settings_of(task)) allowed.push_back(setting.name);
  for (const auto& setting : settings) {
    if (std::ranges::find(allowed, setting.first) == allowed.end())
      throw InputError(unknown_name_message("setting", setting.first, allowed));
    given_.insert(setting.first);
  }
  for (const SettingSpec& spec : setting_specs()) {
    std::vector<Cell>& values = values_[spec.name];
    if (!spec.serves(task) || (spec.fallback.empty() && !was_given(spec.name))) continue;
    values = parse_setting(spec, was_given(spec.name) ? settings.at(spec.name) : spec.fallback, task, registry);
  }
}

std::vector<TargetRequest> Grid::targets() const {
  std::vector<TargetRequest> requests;
  for (const std::string& target : list<std::string>("target")) {
    TargetRequest& request = requests.emplace_back(TargetRequest{target});
    for (const std::string& name : target_setting_names()) {
      if (const auto value = one(name)) set_target_setting(request, name, *value, name);
    }
  }
  return requests;
}

std::vector<const SettingSpec*> Grid::combined() const {
  std::vector<const SettingSpec*> specs;
  for (const SettingSpec& spec : setting_specs()) {
    const bool is_of_target = spec.name == "target" || spec.name == "n" || spec.name == "k";
    if (!spec.column.empty() && !is_of_target && !values_.at(spec.name).empty()) specs.push_back(&spec);
  }
  return specs;
}

double Grid::combination_count() const {
  double count = 1;
  for (const SettingSpec* spec : combined()) count *= static_cast<double>(values_.at(spec->name).size());
  return count;
}

std::vector<ResultRow> Grid::combinations() const {
  std::vector<ResultRow> rows(1);
  rows[0].resolution_is_auto = resolution_is_auto_ ? 1 : 0;
  for (const SettingSpec* spec : combined()) {
    std::vector<ResultRow> product;
    for (const ResultRow& row : rows) {
      for (const Cell& value : values_.at(spec->name)) spec->set(product.emplace_back(row), value);
    }
    rows = std::move(product);
  }
  return rows;
}

}  // namespace beliefbench

#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "beliefbench/constructions/registry.hpp"
#include "beliefbench/model/table.hpp"
#include "beliefbench/results/results.hpp"
#include "beliefbench/study/settings.hpp"
#include "beliefbench/study/target_source.hpp"
#include "study/setting_specs.hpp"

namespace beliefbench {

/// Settings that have been checked, with their defaults: each in one spelling, and without repeats.
class Grid {
 public:
  /// Throws InputError, naming the setting or the file, line and key.
  Grid(Task task, const Settings& settings, const Registry& registry);

  bool was_given(const std::string& name) const { return given_.contains(name); }

  /// Empty if the setting has no value, or the task does not take it.
  template <class Value>
  std::vector<Value> list(const std::string& name) const {
    std::vector<Value> values;
    for (const Cell& cell : values_.at(name)) values.push_back(std::get<Value>(cell));
    return values;
  }

  template <class Value = std::string>
  std::optional<Value> one(const std::string& name) const {
    return values_.at(name).empty() ? std::nullopt : std::optional(list<Value>(name).front());
  }

  std::vector<TargetRequest> targets() const;
  /// Every combination of the settings other than the target and its size, and their number.
  std::vector<ResultRow> combinations() const;
  double combination_count() const;

 private:
  std::vector<const SettingSpec*> combined() const;

  std::map<std::string, std::vector<Cell>> values_;
  std::set<std::string> given_;
  bool resolution_is_auto_;
};

/// One Settings for each [[grid]], with the top-level keys filled in, or just the top level if there is no [[grid]].
/// Throws InputError with the file and line.
std::vector<Settings> parse_study(std::string_view text, const std::filesystem::path& path);

}  // namespace beliefbench

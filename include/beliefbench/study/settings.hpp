#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "beliefbench/results/results.hpp"

namespace beliefbench {

/// A setting's value, as it would be typed after its flag: "2..8,12", "1e-3", "gray,tree".
struct SettingValue {
  SettingValue(const char* text = "") : items{text} {}
  SettingValue(std::string text) : items{std::move(text)} {}
  SettingValue(const std::filesystem::path& path) : items{path.string()} {}

  /// Several stand for a list, as a study file's array does.
  std::vector<std::string> items;
  /// For errors, such as "study.toml, line 3, n". Without it they name the setting.
  std::string origin;
  /// Relative paths start here.
  std::filesystem::path folder;
};

/// By the flag's name without its dashes, such as "max-seconds". docs/studies.md lists them.
using Settings = std::map<std::string, SettingValue>;

/// The jobs that take settings.
enum class Task { kRun, kTarget, kBuild, kEval, kFit, kHardest };

struct SettingInfo {
  std::string name;
  /// With the default, and the choices if there are few.
  std::string help;
  /// Whether a study takes a list of its values, and has a column of the same name.
  bool is_listed_column = false;
};

std::vector<SettingInfo> settings_of(Task task);

/// Such as "gray/n:8/k:0/dirichlet/seed:2": what progress and comparisons call a case. Settings at their usual value
/// are left out. History files hold these names.
std::string case_name(const Case& row);

}  // namespace beliefbench

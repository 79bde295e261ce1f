#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace beliefbench {

/// The value of one flag of `run`, or of the key of the same name, still as text.
struct Setting {
  /// One for a flag or a plain key, and several for an array. Each may itself be a list with commas.
  std::vector<std::string> items;
  /// For errors, such as "--n" or "study.toml, line 3, n".
  std::string origin;
  /// Relative paths start here.
  std::filesystem::path folder = {};

  bool is_flag() const { return origin.starts_with("--"); }
};

/// By name, without the dashes. The product of the lists is one grid of cases.
using Settings = std::map<std::string, Setting>;

struct SettingName {
  std::string name;
  std::string help;
};

/// Every setting of a study but those of target_setting_names(), in the order of --help.
const std::vector<SettingName>& setting_names();

/// One Settings for each [[grid]], with the top-level keys filled in, or just the top level if there is no [[grid]].
/// Throws InputError with the file and line.
std::vector<Settings> read_study_file(const std::filesystem::path& path);
std::vector<Settings> parse_study(std::string_view text, const std::filesystem::path& path);

}  // namespace beliefbench

#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "beliefbench/constructions/registry.hpp"
#include "beliefbench/model/table.hpp"
#include "beliefbench/results/results.hpp"
#include "beliefbench/study/settings.hpp"

namespace beliefbench {

/// The values of `asked_sharpness` that are not numbers.
inline constexpr const char* kAutoSharpness = "auto";
inline constexpr const char* kMinimalSharpness = "minimal";

/// All that is known of a setting. Those with a column are declared in beliefbench/results/columns.hpp, those that say
/// how to read a sample file in targets/target_source.cpp, and the rest beside setting_specs().
struct SettingSpec {
  struct Source {
    std::string what;  ///< Names the setting in errors.
    std::filesystem::path folder = {};
    const Registry* registry = nullptr;
  };
  /// Checks one item of a list, and gives the values that it stands for, each in its one spelling.
  using Parser = std::function<std::vector<Cell>(const std::string& text, const Source& source)>;

  enum Role {
    kIdentifies,  ///< Another value is another case.
    kDraw,        ///< The same, but tables pool such cases.
    kLimit,       ///< It says how hard to try. A case that two grids share gets the larger.
  };
  enum Arity {
    kList,  ///< A study takes a list, and has a case for each value.
    kOne,
    kJoined,  ///< A list is one value, which the parser gets whole.
  };

  /// Empty if there is none. `role` matters only with one.
  std::string column = {};
  std::variant<std::int64_t Case::*, double Case::*, std::string Case::*> field = {};
  /// The flag, without its dashes, and the study key.
  std::string name;
  /// Its place in help, in case names and among a grid's loops. A new setting has none, and comes last.
  int place = std::numeric_limits<int>::max();
  /// A bit for each Task that takes it.
  unsigned tasks = ~0U;
  Role role = kIdentifies;
  Arity arity = kList;
  Parser parse;
  /// The default, as it would be typed. Without one, the setting may have no value.
  std::string fallback = {};
  /// The value that case names leave out, if that is not the default.
  std::string unnamed = {};
  std::string help;
  /// `unnamed` or `fallback`, parsed.
  std::optional<Cell> usual = {};

  bool serves(Task task) const { return (tasks >> static_cast<unsigned>(task) & 1U) != 0; }
  /// Ids, names and tables of the first release have it. Any other joins an id only where it is not at its default.
  bool is_original() const { return place != std::numeric_limits<int>::max(); }
  /// A row that is older than the setting has its default.
  Cell value_in(const Case& row) const;
  bool is_usual_in(const Case& row) const;
  void set(Case& row, const Cell& value) const;
};

/// In order of place.
const std::vector<SettingSpec>& setting_specs();

/// Those with a column, limits aside.
const std::vector<const SettingSpec*>& identifying_settings();

}  // namespace beliefbench

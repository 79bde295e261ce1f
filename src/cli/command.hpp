#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "beliefbench/constructions/registry.hpp"
#include "beliefbench/render/sheet.hpp"
#include "beliefbench/study/settings.hpp"

namespace beliefbench::cli {

inline constexpr int kSuccess = 0;
inline constexpr int kFinding = 1;
inline constexpr int kBadInput = 2;

/// A flag if the name starts with "--", otherwise a positional argument.
struct Option {
  enum Kind {
    kValue,     ///< Takes one value.
    kRequired,  ///< Takes one value, which must be given.
    kSwitch,    ///< Takes none.
    kMany,      ///< A flag that may be repeated, or any number of positional arguments.
  };

  std::string name;
  std::string help;  ///< States the default, if there is one.
  Kind kind = kValue;
  std::string group = "Options";  ///< Its heading in --help.
};

/// What the user typed. Values stay text, for the strict readers of text/parse.hpp.
struct Invocation {
  const Registry& registry;
  std::vector<std::string> command_line;
  /// By the option's name, for those that were given.
  std::map<std::string, std::vector<std::string>> values;

  bool has(const std::string& name) const { return values.contains(name); }
  std::optional<std::string> get(const std::string& name) const {
    return has(name) ? std::optional(values.at(name).back()) : std::nullopt;
  }
  std::string get_or(const std::string& name, const std::string& fallback) const {
    return get(name).value_or(fallback);
  }
  std::vector<std::string> all(const std::string& name) const {
    return has(name) ? values.at(name) : std::vector<std::string>();
  }
};

/// A command as data, so that only one file pays for compiling CLI11.
struct Command {
  std::string name;
  std::string summary;
  std::vector<Option> options;
  /// Returns the exit code; errors are thrown. Empty if the command only groups subcommands.
  std::function<int(const Invocation&)> run;
  std::vector<Command> subcommands = {};
  std::string group = "Commands";  ///< Its heading in --help; empty for one that is not listed.
};

/// Puts options or commands under a heading of --help, after those in `before`.
template <class Item>
std::vector<Item> with_group(std::vector<Item> before, const std::string& group, const std::vector<Item>& items) {
  for (const Item& item : items) before.emplace_back(item).group = group;
  return before;
}

/// The flags of a task's settings, after `own`; those in `required` must be given.
std::vector<Option> with_setting_options(std::vector<Option> own, Task task,
                                         const std::set<std::string>& required = {});
Settings read_settings(const Invocation& invocation, Task task);

/// --format, whose default is the first that is allowed.
Option format_option(const std::vector<Format>& allowed = {});
Format read_format(const Invocation& invocation, const std::vector<Format>& allowed = {});

/// Every command, in the order in which --help lists them.
std::vector<Command> all_commands();

}  // namespace beliefbench::cli

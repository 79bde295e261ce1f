#include <fmt/format.h>

#include <algorithm>

#include "beliefbench/study/study.hpp"
#include "beliefbench/study/target_source.hpp"
#include "beliefbench/text/parse.hpp"
#include "cli/command.hpp"

namespace beliefbench::cli {

// Each is defined in the file of its name, and the tasks on a single network in network_commands.cpp.
Command run_command();
Command merge_command();
std::vector<Command> results_commands();
Command target_command();
Command build_command();
Command fit_command();
Command hardest_command();
Command eval_command();
Command sample_command();
Command show_command();
std::vector<Command> theory_commands();
Command count_command();
Command compare_command();
Command history_command();

std::vector<Command> all_commands() {
  const Command worker{kWorkerArgument, "", {}, [](const Invocation& invocation) {
                         serve_case(invocation.registry);
                         return kSuccess;
                       }};
  auto all = with_group<Command>({}, "Studies", {run_command(), merge_command()});
  all = with_group(all, "Results", results_commands());
  all = with_group(all, "One network",
                   {target_command(), build_command(), fit_command(), hardest_command(), eval_command(),
                    sample_command(), show_command()});
  all = with_group(all, "Theory", theory_commands());
  all = with_group(all, "Regressions", {compare_command(), count_command(), history_command()});
  return with_group(all, "", {worker});
}

std::vector<Option> with_setting_options(std::vector<Option> own, Task task, const std::set<std::string>& required) {
  const std::vector<std::pair<std::string, std::vector<std::string>>> groups{
      {"Target", {"target", "n", "k", "seed", "test", "validation"}},
      {"Network", {"construction", "architecture", "tolerance", "sharpness", "budget", "precision", "noise"}},
      {"Search", {"from", "objective", "restarts", "iterations", "weight-decay"}},
      {"Evaluation", {"method", "resolution", "threads"}},
      {"Limits", {"max-seconds", "max-memory", "jobs"}},
      {"Reading a file of samples", target_setting_names()}};
  for (const auto& [name, help, is_listed] : settings_of(task)) {
    own.push_back(required.contains(name)
                      ? Option{"--" + name, help.substr(0, help.find(" (default")), Option::kRequired}
                      : Option{"--" + name, help, Option::kValue});
    for (const auto& [group, names] : groups) {
      if (std::ranges::count(names, name) > 0) own.back().group = group;
    }
  }
  return own;
}

Settings read_settings(const Invocation& invocation, Task task) {
  Settings settings;
  for (const SettingInfo& setting : settings_of(task)) {
    if (const auto value = invocation.get("--" + setting.name)) settings[setting.name] = *value;
  }
  return settings;
}

Option format_option(const std::vector<Format>& allowed) {
  const std::vector<std::string> names = format_names(allowed);
  return {"--format", fmt::format("{} (default: {})", joined(names), names.front())};
}

Format read_format(const Invocation& invocation, const std::vector<Format>& allowed) {
  return parse_format(invocation.get_or("--format", format_names(allowed).front()), allowed);
}

}  // namespace beliefbench::cli

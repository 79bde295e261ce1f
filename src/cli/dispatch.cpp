#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <new>
#include <system_error>

#include "beliefbench/fitting/fit.hpp"
#include "beliefbench/main.hpp"
#include "beliefbench/model/errors.hpp"
#include "beliefbench/study/file_construction.hpp"
#include "beliefbench/text/parse.hpp"
#include "cli/command.hpp"
#include "cli/interrupts.hpp"
#include "cli/notices.hpp"
#include "study/build_stamp.hpp"
#include "text/flags.hpp"

namespace beliefbench {
namespace {

void declare_commands(CLI::App& parent, const std::vector<cli::Command>& commands) {
  if (!commands.empty()) parent.require_subcommand(1);
  for (const cli::Command& command : commands) {
    CLI::App* app = parent.add_subcommand(command.name, command.summary);
    if (command.summary.empty()) app->group("");
    for (const cli::Option& option : command.options) {
      if (option.kind == cli::Option::kSwitch) {
        app->add_flag(option.name, option.help)->disable_flag_override();
        continue;
      }
      CLI::Option* declared = app->add_option(option.name, CLI::callback_t(), option.help)->type_name("VALUE");
      declared->required(option.kind == cli::Option::kRequired);
      if (option.kind != cli::Option::kMany) continue;
      declared->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
      if (!option.name.starts_with("--")) declared->expected(0, -1)->allow_extra_args();
    }
    declare_commands(*app, command.subcommands);
  }
}

int run_chosen_command(const CLI::App& parent, const std::vector<cli::Command>& commands, cli::Invocation& invocation) {
  const CLI::App& app = *parent.get_subcommands().front();
  const auto command = std::find_if(commands.begin(), commands.end(),
                                    [&](const cli::Command& each) { return each.name == app.get_name(); });
  for (const cli::Option& option : command->options) {
    const CLI::Option* given = app.get_option(option.name);
    if (given->count() > 0) invocation.values[option.name] = given->results();
  }
  return command->run ? command->run(invocation) : run_chosen_command(app, command->subcommands, invocation);
}

// CLI11 would only say that a command is required, or that an argument was not expected.
void reject_unknown_names(const std::vector<cli::Command>& commands, std::span<const std::string> words) {
  if (words.empty() || words.front().starts_with('-')) return;
  std::vector<std::string> names;
  for (const cli::Command& command : commands) {
    if (!command.summary.empty()) names.push_back(command.name);
    if (command.name != words.front()) continue;
    if (!command.subcommands.empty()) return reject_unknown_names(command.subcommands, words.subspan(1));
    std::vector<std::string> flags{"--help"};
    for (const cli::Option& option : command.options) {
      if (option.name.starts_with("--")) flags.push_back(option.name);
    }
    for (const std::string& word : words) {
      const std::string flag = word.substr(0, word.find('='));
      if (flag.size() > 2 && flag.starts_with("--") && std::find(flags.begin(), flags.end(), flag) == flags.end()) {
        throw InputError(unknown_name_message("option", flag, flags));
      }
    }
    return;
  }
  throw InputError(unknown_name_message("command", words.front(), names));
}

int dispatch(int argc, const char* const* argv, Registry registry) {
  add_fitted_architectures(registry);
  add_network_files(registry);
  const std::vector<cli::Command> commands = cli::all_commands();
  cli::Invocation invocation{registry, {argv, argv + argc}, {}};
  CLI::App app("Builds universal approximators from stochastic binary units, and evaluates them exactly.",
               "beliefbench");
  app.set_version_flag("--version",
                       std::string(trim(fmt::format("beliefbench {} {}", kBuildStamp.version, kBuildStamp.commit))));
  declare_commands(app, commands);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    reject_unknown_names(commands, std::span(invocation.command_line).subspan(1));
    throw InputError(std::string(error.what()) + "; see --help");
  }
  return run_chosen_command(app, commands, invocation);
}

int complain(const std::string& message, int exit_code) {
  cli::erase_progress();
  cli::exit_if_interrupted();
  std::fprintf(stderr, "beliefbench: %s\n", message.c_str());
  return exit_code;
}

}  // namespace

int main(int argc, const char* const* argv, const Registry& registry) {
  try {
    const int exit_code = dispatch(argc, argv, registry);
    cli::exit_if_interrupted();
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) throw InputError("cannot write to standard output");
    return exit_code;
  } catch (const InputError& error) {
    return complain(with_flags(error), cli::kBadInput);
  } catch (const std::system_error& error) {
    return complain(error.what(), cli::kBadInput);
  } catch (const std::bad_alloc&) {
    return complain("out of memory", cli::kBadInput);
  } catch (const std::exception& error) {
    return complain(error.what(), cli::kFinding);
  }
}

}  // namespace beliefbench

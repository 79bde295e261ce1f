#include <fmt/format.h>

#include <CLI/CLI.hpp>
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

/// Parsing fills in the invocation's values, and points `chosen` at the command that it names.
void declare(CLI::App& app, const cli::Command& command, cli::Invocation& invocation, const cli::Command*& chosen) {
  app.preparse_callback([&](std::size_t) { chosen = &command; });
  for (const cli::Option& option : command.options) {
    const auto keep = [&](const CLI::results_t& given) { return !(invocation.values[option.name] = given).empty(); };
    CLI::Option* declared = app.add_option(option.name, keep, option.help)->group(option.group)->type_name("VALUE");
    declared->required(option.kind == cli::Option::kRequired);
    if (option.kind == cli::Option::kSwitch) declared->expected(0)->type_name("")->disable_flag_override();
    if (option.kind == cli::Option::kSwitch || option.kind == cli::Option::kMany) declared->take_all();
    if (option.kind == cli::Option::kMany && !option.name.starts_with("--"))
      declared->expected(0, -1)->allow_extra_args();
  }
  if (!command.subcommands.empty()) app.require_subcommand(1);
  for (const cli::Command& each : command.subcommands)
    declare(*app.add_subcommand(each.name, each.summary)->group(each.group), each, invocation, chosen);
}

// CLI11 would only say that a command is required, or that an argument was not expected.
void reject_unknown_names(const cli::Command& chosen, const std::vector<std::string>& unexpected) {
  std::vector<std::string> known{"--help"};
  for (const cli::Option& option : chosen.options) {
    if (option.name.starts_with("--")) known.push_back(option.name);
  }
  for (const cli::Command& command : chosen.subcommands) {
    if (!command.group.empty()) known.push_back(command.name);
  }
  for (const std::string& word : unexpected) {
    if (!chosen.run) throw InputError(unknown_name_message("command", word, std::span(known).subspan(1)));
    if (word.size() > 2 && word.starts_with("--"))
      throw InputError(unknown_name_message("option", word.substr(0, word.find('=')), known));
  }
}

int dispatch(int argc, const char* const* argv, Registry registry) {
  add_fitted_architectures(registry);
  add_network_files(registry);
  const cli::Command program{"beliefbench",
                             "Builds universal approximators from stochastic binary units, and evaluates them exactly.",
                             {},
                             {},
                             cli::all_commands()};
  const cli::Command* chosen = &program;
  cli::Invocation invocation{registry, {argv, argv + argc}, {}};
  CLI::App app(program.summary, program.name);
  app.set_version_flag("--version",
                       std::string(trim(fmt::format("beliefbench {} {}", kBuildStamp.version, kBuildStamp.commit))));
  declare(app, program, invocation, chosen);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    reject_unknown_names(*chosen, app.remaining(true));
    throw InputError(std::string(error.what()) + "; see --help");
  }
  return chosen->run(invocation);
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

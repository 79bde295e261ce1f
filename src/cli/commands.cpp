#include "cli/command.hpp"

namespace beliefbench::cli {

#define COMMAND(name) Command name();
#include "command_list.inc"
#undef COMMAND

std::vector<Command> all_commands() {
  std::vector<Command> commands;
#define COMMAND(name) commands.push_back(name());
#include "command_list.inc"
#undef COMMAND
  return commands;
}

}  // namespace beliefbench::cli

#include "cli/command.hpp"

namespace beliefbench::cli {

std::vector<Command> all_commands() {
  std::vector<Command> commands;
  return commands;
}

}  // namespace beliefbench::cli

#include "cli/command.hpp"

namespace beliefbench::cli {

// Each is defined in the file of its name.
Command run_command();
Command table_command();
Command export_command();
Command report_command();
Command merge_command();
Command build_command();
Command eval_command();
Command target_command();
Command fit_command();
Command bounds_command();
Command verify_command();
Command compare_command();
Command history_command();
Command internal_case_command();

std::vector<Command> all_commands() {
  return {run_command(),    table_command(),   export_command(),  report_command(),       merge_command(),
          build_command(),  eval_command(),    target_command(),  fit_command(),          bounds_command(),
          verify_command(), compare_command(), history_command(), internal_case_command()};
}

}  // namespace beliefbench::cli

#include "cli/command.hpp"
#include "study/isolated_case.hpp"

namespace beliefbench::cli {

Command internal_case_command() {
  return {kCaseCommand, "", {}, [](const Invocation& invocation) {
            serve_case(invocation.registry);
            return kSuccess;
          }};
}

}  // namespace beliefbench::cli

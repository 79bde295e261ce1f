#pragma once

#include <optional>
#include <string>
#include <vector>

namespace beliefbench::tracking {

struct ProcessOutcome {
  int exit_code = 0;   ///< 128 plus the signal, if one ended it.
  std::string output;  ///< The end of its standard output and error.
};

/// Runs a program, with no shell. Returns nothing if it had to be killed, after `seconds` or because this program was
/// interrupted. Throws InputError if it cannot be started.
std::optional<ProcessOutcome> run_process(const std::vector<std::string>& command, double seconds);

/// Splits text into words as a shell would, but runs no command. Throws InputError, naming `option`.
std::vector<std::string> shell_words(const std::string& text, const std::string& option);

}  // namespace beliefbench::tracking

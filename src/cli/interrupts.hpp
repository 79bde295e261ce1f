#pragma once

namespace beliefbench::cli {

/// The `stop_requested` callback of every command. From its first call on, Ctrl-C, SIGTERM and SIGHUP only make it
/// answer true; until the library asks, there is nothing to save or to clean up, and they end the program at once.
bool stop_requested();

/// Ends the program by the signal that was caught, if one was, so that a calling shell script stops too.
void exit_if_interrupted();

}  // namespace beliefbench::cli

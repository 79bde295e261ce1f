#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace beliefbench {

struct ProcessOptions {
  /// The program, which is looked for in PATH, and its arguments. No shell sees them.
  std::vector<std::string> command;
  std::string shown_name = {};  ///< For lists of processes, if not the program's.
  std::filesystem::path folder = {};
  /// As "NAME=VALUE", for those that this process does not have.
  std::vector<std::string> default_variables = {};
  /// Its standard input is a socket that gives these bytes and takes its reply, so it is free to print.
  std::vector<std::string_view> request = {};
  double max_seconds = std::numeric_limits<double>::infinity();
  std::optional<std::int64_t> max_bytes = {};
  std::size_t kept_output = 1U << 16U;  ///< In bytes.
  /// Asked first, and then about twenty times a second.
  std::function<bool()> stop_requested = {};
};

struct ProcessOutcome {
  enum End {
    kExited,     ///< `code` is its exit code.
    kSignalled,  ///< `code` is the signal, which this program did not send.
    kOverTime,
    kOverMemory,
    kStopped,  ///< On request.
  };

  End end = kExited;
  int code = 0;
  std::string reply = {};
  /// The end of what it wrote to standard output and standard error.
  std::string output = {};
  bool was_suspended = false;

  bool succeeded() const { return end == kExited && code == 0; }
  bool was_killed_here() const { return end != kExited && end != kSignalled; }
};

/// Runs a program to its end, or kills it at a limit. What it starts ends with it, and both with this process. A
/// terminal's signals do not reach it. Throws InputError if it cannot start.
ProcessOutcome run_process(ProcessOptions options);

/// The word that starts a program whose path a user gave: a file of this folder comes before one in PATH.
inline std::string as_executable(const std::string& path) {
  return path.find('/') == std::string::npos && std::filesystem::is_regular_file(path) ? "./" + path : path;
}

/// On all threads, and in the children that have ended.
double process_cpu_seconds();

/// The most memory that a process, such as "self", has held since it was started, or -1. Unlike ru_maxrss, this
/// leaves out what its parent held. For "self", a child that has ended and held more counts instead.
std::int64_t peak_resident_bytes(const std::string& process);

/// How long each thread of this process has been ready to run but without a core, by its number. Empty if the system
/// does not say.
std::map<std::string, double> seconds_waited_for_cores();

/// Lowers this process's peak to what it holds now.
void forget_peak_memory();

}  // namespace beliefbench

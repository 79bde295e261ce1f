#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace beliefbench {

struct ChildLimits {
  double seconds = 0;
  std::int64_t bytes = 0;
};

struct ChildOutcome {
  enum End {
    kExited,     ///< `code` is its exit code.
    kSignalled,  ///< `code` is the signal, which this program did not send.
    kOverTime,
    kOverMemory,
    kInterrupted,  ///< This program was asked to stop.
  };

  End end = kExited;
  int code = 0;
  std::string reply;
  /// The end of what it wrote to standard output and standard error.
  std::string output;
};

/// Starts the running program again with the one argument `command`, sends it `request`, and waits for its end, or
/// kills it at a limit. Calls `tick` about twenty times a second meanwhile.
ChildOutcome run_child(const std::string& command, std::vector<std::string_view> request, const ChildLimits& limits,
                       const std::function<void()>& tick);

/// The child's side. Makes this process end with its parent, and leave interrupts to it.
void become_child();
/// Fills `size` bytes from the request, or throws.
void receive_from_parent(void* data, std::size_t size);
void send_to_parent(std::string_view reply);

/// The most memory that a process, such as "self", has held since it was started, or -1. Unlike ru_maxrss, this
/// leaves out what its parent held.
std::int64_t peak_resident_bytes(const std::string& process);
/// Lowers this process's peak to what it holds now.
void forget_peak_memory();

}  // namespace beliefbench

#include "cli/interrupts.hpp"

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <mutex>

namespace beliefbench::cli {
namespace {

std::atomic<int> caught_signal = 0;

void catch_interrupts() {
  struct sigaction action {};
  action.sa_handler = [](int number) { caught_signal = number; };
  action.sa_flags = SA_RESTART;
  for (const int number : {SIGINT, SIGTERM}) sigaction(number, &action, nullptr);
  // nohup ignores SIGHUP, and means it.
  struct sigaction hangup {};
  sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) sigaction(SIGHUP, &action, nullptr);
  // A limit on file sizes then shows as a failed write, like a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
}

}  // namespace

bool stop_requested() {
  static std::once_flag once;
  std::call_once(once, catch_interrupts);
  return caught_signal != 0;
}

void exit_if_interrupted() {
  const int number = caught_signal;
  if (number == 0) return;
  std::fflush(nullptr);
  std::signal(number, SIG_DFL);
  std::raise(number);
  std::_Exit(128 + number);
}

}  // namespace beliefbench::cli

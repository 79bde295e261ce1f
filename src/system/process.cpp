#include "system/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <fstream>
#include <system_error>
#include <utility>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/numerics/stopwatch.hpp"
#include "system/descriptor.hpp"

namespace beliefbench {

namespace {

/// Both ends of a pair of sockets, or of a pipe from a child.
struct Link {
  enum Kind { kSockets, kPipe };

  explicit Link(Kind kind) {
    std::array ends{-1, -1};
    if ((kind == kPipe ? pipe2(ends.data(), O_CLOEXEC)
                       : socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data())) != 0)
      throw std::system_error(errno, std::generic_category(), "cannot start a process");
    ours = Descriptor(ends[0]);
    theirs = Descriptor(ends[1]);
  }

  Descriptor ours;
  Descriptor theirs;
};

/// Leads a process group, which is killed when this goes out of scope or this process dies.
class Child {
 public:
  explicit Child(const ProcessOptions& options) {
    std::vector<std::string> words = options.command;
    if (!options.shown_name.empty()) words.front() = options.shown_name;
    std::vector<char*> arguments(words.size() + 1);
    std::transform(words.begin(), words.end(), arguments.begin(), [](std::string& word) { return word.data(); });
    std::vector<std::string> defaults = options.default_variables;
    std::vector<char*> variables;
    for (char** variable = environ; *variable != nullptr; ++variable) variables.push_back(*variable);
    for (std::string& variable : defaults) {
      if (std::getenv(variable.substr(0, variable.find('=')).c_str()) == nullptr) variables.push_back(variable.data());
    }
    variables.push_back(nullptr);
    // Some launchers ignore SIGCHLD, which would throw away the child's exit status.
    if (struct sigaction action{}; sigaction(SIGCHLD, nullptr, &action) == 0 && action.sa_handler == SIG_IGN) {
      std::signal(SIGCHLD, SIG_DFL);
    }
    if (const int error = spawn(options, arguments.data(), variables.data()))
      throw InputError(fmt::format("cannot run {}: {}", options.command.front(), std::strerror(error)));
    for (Link* link : {&channel, &output}) {
      link->theirs = Descriptor();
      fcntl(link->ours.get(), F_SETFL, O_NONBLOCK);
    }
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    shutdown(lifeline_.ours.get(), SHUT_RDWR);
    if (!ended_ && kill(pid, SIGKILL) == 0) waitpid(pid, nullptr, 0);
  }

  bool has_ended() {
    const pid_t changed = waitpid(pid, &status, WNOHANG | WUNTRACED | WCONTINUED);
    ended_ = changed < 0 || (changed > 0 && (WIFEXITED(status) || WIFSIGNALED(status)));
    if (changed > 0 && !ended_) was_suspended = true;
    return ended_;
  }

  pid_t pid = -1;
  int status = 0;
  bool was_suspended = false;
  Link channel{Link::kSockets};
  Link output{Link::kPipe};

 private:
  /// Returns 0 or an errno. Unlike posix_spawn, this ties the lifeline before the program starts.
  int spawn(const ProcessOptions& options, char* const* arguments, char* const* variables) {
    volatile int error = 0;
    const pid_t child = vfork();
    if (child == 0) {
      // Its own children would inherit a signal that is ignored or blocked.
      for (int number = 1; number < NSIG; ++number) std::signal(number, SIG_DFL);
      const sigset_t none{};
      sigprocmask(SIG_SETMASK, &none, nullptr);
      // The kernel kills the group when our end of the lifeline closes, however that comes about.
      const int lifeline = lifeline_.theirs.get();
      if (setpgid(0, 0) == 0 && fcntl(lifeline, F_SETOWN, -getpid()) == 0 && fcntl(lifeline, F_SETSIG, SIGKILL) == 0 &&
          fcntl(lifeline, F_SETFL, O_ASYNC) == 0 && fcntl(lifeline, F_SETFD, 0) == 0 &&
          dup2(channel.theirs.get(), STDIN_FILENO) >= 0 && dup2(output.theirs.get(), STDOUT_FILENO) >= 0 &&
          dup2(output.theirs.get(), STDERR_FILENO) >= 0 &&
          (options.folder.empty() || chdir(options.folder.c_str()) == 0)) {
        execvpe(options.command.front().c_str(), arguments, variables);
      }
      error = errno;
      _exit(127);
    }
    if (child < 0) return errno;
    if (error != 0) waitpid(child, nullptr, 0);
    pid = child;
    return error;
  }

  Link lifeline_{Link::kSockets};
  bool ended_ = false;
};

/// Takes what has arrived, and stops watching an end that the child has closed. False if nothing had arrived.
bool receive_some(pollfd& source, std::string& text) {
  if (source.fd < 0) return false;
  std::array<char, 1U << 14U> block{};
  const ssize_t count = read(source.fd, block.data(), block.size());
  if (count > 0) text.append(block.data(), count);
  if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR)) source.fd = -1;
  return count > 0;
}

void send_some(int socket, std::vector<std::string_view>& parts) {
  while (!parts.empty()) {
    const ssize_t count = send(socket, parts.front().data(), parts.front().size(), MSG_NOSIGNAL);
    if (count < 0) {
      if (errno != EAGAIN && errno != EINTR) parts.clear();
      return;
    }
    parts.front().remove_prefix(count);
    if (parts.front().empty()) parts.erase(parts.begin());
  }
  shutdown(socket, SHUT_WR);
}

}  // namespace

ProcessOutcome run_process(ProcessOptions options) {
  constexpr int kTickMilliseconds = 50;
  const auto is_stopped = [&] { return options.stop_requested && options.stop_requested(); };
  if (is_stopped()) return {ProcessOutcome::kStopped};
  Child child(options);
  ProcessOutcome outcome;
  const auto ended_by = [&](ProcessOutcome::End end) {
    outcome.end = end;
    outcome.was_suspended = child.was_suspended;
    return outcome;
  };
  Stopwatch tick;
  double seconds = 0;
  std::array<pollfd, 2> sources{{{child.channel.ours.get(), POLLIN, 0}, {child.output.ours.get(), POLLIN, 0}}};
  while (!child.has_ended()) {
    if (is_stopped()) return ended_by(ProcessOutcome::kStopped);
    // A tick is long only if this process was suspended, and the child may have been waiting for it.
    seconds += std::min(std::exchange(tick, {}).seconds(), 1.0);
    if (seconds > options.max_seconds) return ended_by(ProcessOutcome::kOverTime);
    if (options.max_bytes && peak_resident_bytes(std::to_string(child.pid)) > *options.max_bytes)
      return ended_by(ProcessOutcome::kOverMemory);
    send_some(child.channel.ours.get(), options.request);
    sources[0].events = options.request.empty() ? POLLIN : POLLIN | POLLOUT;
    const bool is_leaving = sources[0].fd < 0 && sources[1].fd < 0;
    poll(sources.data(), sources.size(), is_leaving ? 1 : kTickMilliseconds);
    receive_some(sources[0], outcome.reply);
    receive_some(sources[1], outcome.output);
    if (outcome.output.size() > options.kept_output)
      outcome.output.erase(0, outcome.output.size() - options.kept_output);
  }
  while (receive_some(sources[0], outcome.reply) || receive_some(sources[1], outcome.output)) {
  }
  const bool exited = WIFEXITED(child.status);
  outcome.code = exited ? WEXITSTATUS(child.status) : WTERMSIG(child.status);
  return ended_by(exited ? ProcessOutcome::kExited : ProcessOutcome::kSignalled);
}

double process_cpu_seconds() {
  rusage children{};
  getrusage(RUSAGE_CHILDREN, &children);
  timeval theirs{};
  timeradd(&children.ru_utime, &children.ru_stime, &theirs);
  timespec own{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &own);
  return static_cast<double>(own.tv_sec + theirs.tv_sec) +
         1e-9 * static_cast<double>(own.tv_nsec + 1000 * theirs.tv_usec);
}

std::int64_t peak_resident_bytes(const std::string& process) {
  rusage children{};
  if (process == "self") getrusage(RUSAGE_CHILDREN, &children);
  std::ifstream file("/proc/" + process + "/status");
  for (std::string word; file >> word;) {
    if (std::int64_t kibibytes = 0; word == "VmHWM:" && file >> kibibytes)
      return std::max<std::int64_t>(kibibytes, children.ru_maxrss) * 1024;
  }
  return -1;
}

std::map<std::string, double> seconds_waited_for_cores() {
  std::map<std::string, double> waited;
  std::error_code ignored;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task", ignored)) {
    double running = 0;
    double nanoseconds = 0;
    if (std::ifstream(thread.path() / "schedstat") >> running >> nanoseconds)
      waited[thread.path().filename()] = 1e-9 * nanoseconds;
  }
  return waited;
}

void forget_peak_memory() {
  std::ofstream("/proc/self/clear_refs") << 5;
}

}  // namespace beliefbench

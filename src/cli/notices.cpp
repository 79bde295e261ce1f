#include "cli/notices.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <optional>

#include "beliefbench/numerics/stopwatch.hpp"
#include "render/escape.hpp"

namespace beliefbench::cli {

namespace {

/// Since the progress line was drawn, while it is showing.
std::optional<Stopwatch> since_drawn;

}  // namespace

void print_notice(const std::string& text) {
  erase_progress();
  std::fputs((printable(text) + '\n').c_str(), stderr);
}

void print_warning(const std::string& text) {
  print_notice("beliefbench: warning: " + text);
}

bool can_redraw() {
  const char* terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 && (terminal == nullptr || std::string_view(terminal) != "dumb");
}

void draw_progress(const std::string& text) {
  if (since_drawn && since_drawn->seconds() < 0.1) return;
  winsize size{};
  const std::size_t columns = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 1 ? size.ws_col : 80;
  std::fputs(fmt::format("\r{:.{}}\x1b[K", printable(text), columns - 1).c_str(), stderr);
  since_drawn.emplace();
}

void erase_progress() {
  if (since_drawn) std::fputs("\r\x1b[K", stderr);
  since_drawn.reset();
}

}  // namespace beliefbench::cli

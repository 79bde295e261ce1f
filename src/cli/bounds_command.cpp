#include <fmt/format.h>

#include "beliefbench/reporting/theory_sheets.hpp"
#include "beliefbench/text/parse.hpp"
#include "beliefbench/verification/bounds.hpp"
#include "cli/command.hpp"

namespace beliefbench::cli {
namespace {

int print_bounds(const Invocation& invocation) {
  const Format format = read_format(invocation);
  const auto ks = parse_integer_list(invocation.get_or("--k", "0"), "--k", 0, kMaxBoundBits);
  const auto ns = parse_integer_list(invocation.get_or("--n", "2..10"), "--n", 1, kMaxBoundBits);
  fmt::print("{}", render(bounds_sheet(invocation.registry, ks, ns), format));
  return kSuccess;
}

}  // namespace

Command bounds_command() {
  return {"bounds",
          "Print the size of every construction in closed form, beside the lower bounds",
          {{"--n", fmt::format("Output bits, up to {}, as a list such as 2..8,64 (default 2..10)", kMaxBoundBits)},
           {"--k", fmt::format("Input bits, up to {}, as a list (default 0)", kMaxBoundBits)},
           format_option()},
          print_bounds};
}

}  // namespace beliefbench::cli

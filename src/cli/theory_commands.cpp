#include <fmt/format.h>

#include <algorithm>

#include "beliefbench/reporting/theory_sheets.hpp"
#include "beliefbench/text/parse.hpp"
#include "beliefbench/verification/bounds.hpp"
#include "beliefbench/verification/verify.hpp"
#include "cli/caption_options.hpp"
#include "cli/command.hpp"

namespace beliefbench::cli {
namespace {

int print_bounds(const Invocation& invocation) {
  const TableOptions table = read_caption_options(invocation);
  const auto ks = parse_integer_list(invocation.get_or("--k", "0"), "--k", 0, kMaxBoundBits);
  const auto ns = parse_integer_list(invocation.get_or("--n", "2..10"), "--n", 1, kMaxBoundBits);
  fmt::print("{}", captioned_tables({bounds_sheet(invocation.registry, ks, ns)}, table));
  return kSuccess;
}

int print_verification(const Invocation& invocation) {
  const TableOptions table = read_caption_options(invocation);
  VerifyOptions options;
  if (const auto sharpness = invocation.get("--sharpness"))
    options.sharpness = parse_positive(*sharpness, "--sharpness");
  const std::vector<CheckedClaim> claims = verify_papers(invocation.registry, options);
  fmt::print("{}", captioned_tables({verification_sheet(claims)}, table));
  return std::ranges::all_of(claims, &CheckedClaim::as_documented) ? kSuccess : kFinding;
}

}  // namespace

std::vector<Command> theory_commands() {
  const Command bounds{
      "bounds", "Print the size of every construction in closed form, beside the lower bounds",
      with_caption_options(
          {{"--n", fmt::format("Output bits, up to {}, as a list such as 2..8,64 (default 2..10)", kMaxBoundBits)},
           {"--k", fmt::format("Input bits, up to {}, as a list (default 0)", kMaxBoundBits)},
           format_option()}),
      print_bounds};
  const Command verify{
      "verify", "Check every lemma, proposition and theorem of both papers on real networks",
      with_caption_options(
          {{"--sharpness", "The w of every network; a small one shows the checks failing (default: enough for 1e-6)"},
           format_option()}),
      print_verification};
  return {bounds, verify};
}

}  // namespace beliefbench::cli

#include <fmt/format.h>

#include <algorithm>

#include "beliefbench/reporting/theory_sheets.hpp"
#include "beliefbench/text/parse.hpp"
#include "beliefbench/verification/verify.hpp"
#include "cli/command.hpp"

namespace beliefbench::cli {
namespace {

int print_verification(const Invocation& invocation) {
  const Format format = read_format(invocation);
  VerifyOptions options;
  if (const auto sharpness = invocation.get("--sharpness"))
    options.sharpness = parse_positive(*sharpness, "--sharpness");
  const std::vector<CheckedClaim> claims = verify_papers(invocation.registry, options);
  fmt::print("{}", render(verification_sheet(claims), format));
  return std::ranges::all_of(claims, &CheckedClaim::as_documented) ? kSuccess : kFinding;
}

}  // namespace

Command verify_command() {
  return {"verify",
          "Check every lemma, proposition and theorem of both papers on real networks",
          {{"--sharpness", "The w of every network; a small one shows the checks failing (default: enough for 1e-6)"},
           format_option()},
          print_verification};
}

}  // namespace beliefbench::cli

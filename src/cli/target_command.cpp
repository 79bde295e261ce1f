#include "beliefbench/io/kernel_file.hpp"
#include "beliefbench/targets/generators.hpp"
#include "cli/command.hpp"
#include "cli/network_options.hpp"
#include "cli/target_options.hpp"

namespace beliefbench::cli {
namespace {

int run_target(const Invocation& invocation) {
  check_output(invocation, kernel_format(), {"--target"});
  const Kernel target = load_chosen_target(invocation);
  if (const auto output = invocation.get("--out")) write_kernel_file(*output, target);
  print_figure("k", target.k());
  print_figure("n", target.n());
  print_figure("target_hash", kernel_hash(target));
  return kSuccess;
}

}  // namespace

Command target_command() {
  return {
      "target", "Generate or read a target, and write it as a kernel file",
      with_target_options({{"--out", "The kernel file to write (default: none; only the size and hash are shown)"}}),
      run_target};
}

}  // namespace beliefbench::cli

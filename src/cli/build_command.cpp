#include <limits>

#include "beliefbench/io/network_file.hpp"
#include "beliefbench/model/text.hpp"
#include "beliefbench/study/minimal_sharpness.hpp"
#include "beliefbench/targets/generators.hpp"
#include "cli/command.hpp"
#include "cli/network_options.hpp"
#include "cli/target_options.hpp"

namespace beliefbench::cli {
namespace {

BuildOptions read_build_options(const Invocation& invocation) {
  BuildOptions options;
  options.seed = target_seed(invocation);
  if (const auto text = invocation.get("--tolerance")) options.tolerance = parse_share(*text, "--tolerance");
  if (const std::string text = invocation.get_or("--sharpness", "auto"); text != "auto" && text != "minimal") {
    options.sharpness = parse_positive(text, "--sharpness (a number, minimal or auto)");
  }
  if (const std::string text = invocation.get_or("--budget", "none"); text != "none") {
    options.budget = parse_integer(text, "--budget", 0, std::numeric_limits<std::int64_t>::max());
  }
  return options;
}

int run_build(const Invocation& invocation) {
  const auto construction = invocation.registry.get(invocation.get_or("--construction", ""));
  const EvaluationOptions evaluation = apply_evaluation_options(invocation);
  BuildOptions options = read_build_options(invocation);
  options.max_seconds = evaluation.max_seconds;
  check_output(invocation, network_file_format(), {"--target"});

  const KernelShape shape = chosen_shape(invocation);
  const Blueprint blueprint = construction->blueprint(shape.k, shape.n);
  require_memory("the network", bytes_of_kernel(shape.k, shape.n) + (options.budget ? 0 : blueprint.build_bytes),
                 evaluation);
  const Kernel target = load_chosen_target(invocation);
  if (blueprint.origin == SizeOrigin::kRefuted && !blueprint.note.empty()) print_warnings({blueprint.note});
  if (invocation.get("--sharpness") == "minimal") {
    options.sharpness = minimal_sharpness(*construction, target, options, evaluation);
    if (!options.sharpness)
      print_warnings({"no sharpness was found to meet the tolerance, so the default one is used"});
  }
  const BuiltNetwork built = construction->build(target, options);
  if (!built.remark.empty()) print_warnings({built.remark});
  write_network_file(invocation.get_or("--out", ""), *built.network);

  print_figure("construction", construction->name());
  print_figure("target_hash", kernel_hash(target));
  print_network_size(*built.network);
  print_figure("sharpness", built.sharpness);
  return kSuccess;
}

}  // namespace

Command build_command() {
  return {"build", "Build one network for a target, and write it as a network file",
          with_evaluation_options(with_target_options({
              {"--construction", "The construction's name", Option::kRequired},
              {"--out", "The network file to write", Option::kRequired},
              {"--tolerance", "The total variation to build for (default: 1e-6)"},
              {"--sharpness",
               "w itself, or minimal: the least w that meets the tolerance, found by evaluating (default: auto, from "
               "the tolerance)"},
              {"--budget", "The most parameters allowed (default: none)"},
          })),
          run_build};
}

}  // namespace beliefbench::cli

#pragma once

#include <string>
#include <vector>

#include "beliefbench/study/target_source.hpp"
#include "cli/command.hpp"
#include "io/file_formats.hpp"

namespace beliefbench::cli {

/// `options` and then the flags that say how to read a sample file: "--" and each of target_setting_names().
std::vector<Option> with_sample_options(std::vector<Option> options);
/// `options`, then --target, --n, --k and --seed with one value each, then the flags above.
std::vector<Option> with_target_options(std::vector<Option> options);

/// `request`, overridden by --target and the sample flags where they were given.
TargetRequest target_request(const Invocation& invocation, TargetRequest request = {});
std::uint64_t target_seed(const Invocation& invocation);

/// The one target that the flags of with_target_options() name. Loading it prints its warnings.
KernelShape chosen_shape(const Invocation& invocation);
Kernel load_chosen_target(const Invocation& invocation);

/// Fails before any work if --out cannot be written, or would replace a file of another format or one that these
/// options name.
void check_output(const Invocation& invocation, const FileFormat& format,
                  const std::vector<std::string>& input_options);

void print_warnings(const std::vector<std::string>& warnings);

}  // namespace beliefbench::cli

#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "beliefbench/evaluation/evaluate.hpp"
#include "beliefbench/io/kernel_file.hpp"
#include "cli/command.hpp"

/// How `eval` and `fit` hold a network against a target and held-out samples.
namespace beliefbench::cli {

/// Throws InputError if --k or --n is given and is not the network's.
void require_network_bits(const Invocation& invocation, const Network& network);

/// The target that the flags name, at the network's size. Prints its warnings.
Kernel load_target_for(const Invocation& invocation, const Network& network);
/// The counts in the file that `flag` names, if it was given. Prints their warnings.
std::optional<Kernel> load_held_out(const Invocation& invocation, const std::string& flag, KernelShape shape);

void print_errors(const Kernel& target, const Evaluation& evaluation);
void print_log_likelihood(std::string_view name, const Kernel& counts, const Evaluation& evaluation);

}  // namespace beliefbench::cli

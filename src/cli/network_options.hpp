#pragma once

#include <string_view>
#include <vector>

#include "beliefbench/evaluation/evaluate.hpp"
#include "cli/command.hpp"

/// What the commands that work on a single network share.
namespace beliefbench::cli {

/// `options` and then --method, --resolution, --threads, --max-seconds and --max-memory.
std::vector<Option> with_evaluation_options(std::vector<Option> options);
/// Also sets the number of threads.
EvaluationOptions apply_evaluation_options(const Invocation& invocation);

/// A number above 0 and below 1.
double parse_share(const std::string& text, const std::string& flag);

/// Throws TooLarge, naming `work`, if it needs more than --max-memory.
void require_memory(std::string_view work, double bytes, const EvaluationOptions& limits);
double bytes_of_kernel(int k, int n);

/// One line of "name value", and a remark in brackets if there is one. Names are those of a results file's columns.
void print_figure(std::string_view name, std::string_view value, std::string_view remark = {});
void print_figure(std::string_view name, double value, std::string_view remark = {});
void print_network_size(const Network& network);

}  // namespace beliefbench::cli

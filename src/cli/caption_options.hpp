#pragma once

#include <vector>

#include "beliefbench/reporting/results_table.hpp"
#include "cli/command.hpp"

namespace beliefbench::cli {

/// A command's `own` options, and the flags that give its tables a caption and a label, or leave their notes out.
std::vector<Option> with_caption_options(std::vector<Option> own);
/// Those flags, and --format.
TableOptions read_caption_options(const Invocation& invocation);

}  // namespace beliefbench::cli

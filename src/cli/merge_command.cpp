#include <fmt/format.h>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/study/merge.hpp"
#include "cli/command.hpp"
#include "cli/notices.hpp"

namespace beliefbench::cli {
namespace {

int run_merge(const Invocation& invocation) {
  const std::vector<std::string> inputs = invocation.all("files");
  if (inputs.empty()) throw InputError("name the results files to merge; see --help");
  const std::string out = *invocation.get("--out");
  const Merged merged = merge_files({inputs.begin(), inputs.end()}, out, print_warning);
  print_notice(fmt::format("{}: {} rows from {} runs", out, merged.results.results.rows(), merged.results.runs.rows()));
  if (merged.duplicates > 0) {
    print_warning(fmt::format("left out {} duplicate rows, keeping the newest measurement of each", merged.duplicates));
  }
  for (const std::string& gap : merged.gaps) print_warning(gap);
  return merged.gaps.empty() ? kSuccess : kFinding;
}

}  // namespace

Command merge_command() {
  return {"merge",
          "Join results files, such as a study's shards; exit 1 if a study or a shard is unfinished or missing",
          {{"files", "The results files", Option::kMany},
           {"--out", "The file to write; rows that it has already are kept", Option::kRequired}},
          run_merge};
}

}  // namespace beliefbench::cli

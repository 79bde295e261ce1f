#include <fmt/format.h>

#include <algorithm>

#include "beliefbench/text/parse.hpp"
#include "system/cores.hpp"
#include "system/input_file.hpp"
#include "system/process.hpp"
#include "system/temporary_folder.hpp"
#include "tracking/alternation.hpp"
#include "tracking/counting/count.hpp"
#include "tracking/formats/adapter.hpp"

namespace beliefbench::tracking {
namespace {

const Adapter& adapter_of_program(const std::string& executable, const ProgramOptions& options) {
  const AnswerTo answer = [&](const char* flag) {
    return run_process({.command = {executable, flag}, .max_seconds = 30, .stop_requested = options.stop_requested})
        .output;
  };
  for (const Adapter& adapter : adapters()) {
    if (adapter.is_writer != nullptr && adapter.is_writer(answer)) return adapter;
  }
  throw InputError(fmt::format("{} is neither a Google Benchmark suite nor beliefbench, to judge by its --help:\n{}",
                               executable, answer("--help").substr(0, 300)));
}

Sampler sampler_of(const std::string& path, const Pattern& filter, const ProgramOptions& options) {
  const std::string executable = as_executable(path);
  return [&, executable, arguments = adapter_of_program(executable, options).arguments](
             std::span<const MeasuredCase* const> cases, double seconds) -> std::optional<Measurements> {
    if (seconds <= 0) return std::nullopt;
    // A new one each time, or a program might resume instead of measuring again.
    const TemporaryFolder folder;
    const std::filesystem::path out = folder.path() / "measured";
    std::vector<std::string> command = arguments({cases, filter.text(), options, out});
    command.insert(command.begin(), executable);
    // Spinning threads would take cores from those that work, and count as CPU time.
    const ProcessOutcome outcome = run_process({.command = command,
                                                .default_variables = {"OMP_WAIT_POLICY=passive"},
                                                .max_seconds = seconds,
                                                .stop_requested = options.stop_requested});
    if (outcome.was_killed_here()) return std::nullopt;
    // Exit code 1 reports a failed case, which the file has as a row.
    const int code = outcome.code + (outcome.end == ProcessOutcome::kSignalled ? 128 : 0);
    if (code > 1 || !has_content(out)) {
      const std::string_view output = trim(outcome.output);
      throw InputError(fmt::format("{} ended with code {}{}. Its last output:\n{}", path, code,
                                   has_content(out) ? "" : " and no results",
                                   output.substr(output.size() - std::min<std::size_t>(output.size(), 1000))));
    }
    Measurements measured = read_measurements(out);
    measured.source = path;
    return measured;
  };
}

}  // namespace

Comparison compare_programs(const std::string& old_program, const std::string& new_program, const Criteria& criteria,
                            const ProgramOptions& options) try {
  if (counting::asks_for_counts(criteria))
    return counting::compare_by_counting(old_program, new_program, criteria, options);
  const CoreScope for_children(CoreScope::kAll);
  const Sampler before = sampler_of(old_program, criteria.filter, options);
  return compare_by_alternation(before, sampler_of(new_program, criteria.filter, options), criteria, options);
} catch (const InputError&) {
  if (options.stop_requested && options.stop_requested()) throw Cancelled();
  throw;
}

}  // namespace beliefbench::tracking

#include "tracking/counting/count.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <future>
#include <optional>
#include <set>
#include <sstream>
#include <system_error>
#include <utility>
#include <vector>

#include "beliefbench/text/parse.hpp"
#include "beliefbench/tracking/counts.hpp"
#include "io/output_check.hpp"
#include "system/atomic_file.hpp"
#include "system/cores.hpp"
#include "system/process.hpp"
#include "tracking/counting/case_count.hpp"
#include "tracking/formats/adapter.hpp"

namespace beliefbench::tracking {
namespace counting {
namespace {

ProcessOutcome ask(std::vector<std::string> command, const CountOptions& options) {
  ProcessOutcome outcome = run_process({.command = std::move(command),
                                        .max_seconds = std::max(options.max_seconds, 30.0),
                                        .kept_output = SIZE_MAX,
                                        .stop_requested = options.stop_requested});
  if (outcome.end == ProcessOutcome::kStopped) throw Cancelled();
  return outcome;
}

std::string valgrind_version(const CountOptions& options) try {
  const ProcessOutcome outcome = ask({"valgrind", "--command-line-only=yes", "--version"}, options);
  if (!outcome.succeeded()) throw InputError("valgrind --version fails: " + outcome.output.substr(0, 300));
  return std::string(trim(outcome.output));
} catch (const InputError& error) {
  throw InputError(fmt::format("{}. Counting needs it; install the package valgrind of Debian or conda-forge",
                               trim(error.marked())));
}

Suite suite_at(const std::string& program, const CountOptions& options) {
  const std::string executable = as_executable(program);
  const std::string help = ask({executable, "--help"}, options).output;
  if (help.find("--benchmark_filter") == std::string::npos) {
    throw InputError(
        fmt::format("only a Google Benchmark suite can be counted, and {} is none, to judge by its --help", program));
  }
  return {executable, help.find("<integer>x") != std::string::npos};
}

/// With any other lines that the program prints.
std::vector<std::string> listed_names(const Suite& suite, const CountOptions& options) {
  std::vector<std::string> command = options.arguments;
  command.insert(command.begin(), suite.executable);
  command.emplace_back("--benchmark_list_tests=true");
  const ProcessOutcome outcome = ask(command, options);
  if (!outcome.succeeded()) {
    throw InputError(fmt::format("{} does not list its cases. Its output starts:\n{}", suite.executable,
                                 trim(outcome.output).substr(0, 300)));
  }
  std::vector<std::string> names;
  std::set<std::string> seen{""};
  std::istringstream lines(outcome.output);
  for (std::string name; std::getline(lines, name);) {
    if (options.filter.matches(name) && seen.insert(name).second) names.push_back(name);
  }
  return names;
}

/// Warns of each case as soon as those before it are done.
std::vector<CaseCount> count_side_by_side(const Suite& suite, const std::vector<std::string>& names,
                                          const CountOptions& options) {
  std::atomic<bool> is_over = false;
  CountOptions for_workers = options;
  for_workers.stop_requested = [&] { return is_over.load(); };
  std::vector<std::packaged_task<std::optional<CaseCount>()>> tasks;
  std::vector<std::future<std::optional<CaseCount>>> results;
  results.reserve(names.size());
  for (const std::string& name : names)
    results.push_back(tasks.emplace_back([&] { return count_case(suite, name, for_workers); }).get_future());
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t task = next++; task < tasks.size() && !is_over; task = next++) tasks[task]();
  };
  const CoreScope for_children(CoreScope::kAll);
  std::vector<std::future<void>> workers(
      std::min<std::size_t>(names.size(), options.jobs > 0 ? options.jobs : core_count()));
  std::vector<CaseCount> cases;
  try {
    for (std::future<void>& worker : workers) worker = std::async(std::launch::async, work);
    for (std::size_t index = 0; index < names.size(); ++index) {
      do {
        if (options.stop_requested && options.stop_requested()) throw Cancelled();
        if (options.on_progress) options.on_progress(index, names.size());
      } while (results[index].wait_for(std::chrono::milliseconds(50)) != std::future_status::ready);
      const std::optional<CaseCount> count = results[index].get();
      if (count) cases.push_back(*count);
      const std::string doubt = count ? count->message : "the program prints this among its cases, but it is none";
      if (options.on_warning && !doubt.empty()) options.on_warning(names[index] + ": " + doubt);
    }
  } catch (...) {
    // The workers' futures wait for them.
    is_over = true;
    throw;
  }
  return cases;
}

struct CountedProgram {
  std::string json;
  CountTally tally;
};

CountedProgram count_suite(const Suite& suite, const CountOptions& options) {
  const std::string version = valgrind_version(options);
  const std::vector<CaseCount> cases = count_side_by_side(suite, listed_names(suite, options), options);
  if (cases.empty()) {
    throw InputError(fmt::format("{} has no case{}", suite.executable,
                                 options.filter.text().empty()
                                     ? ""
                                     : " that " + field_name("filter") + " '" + options.filter.text() + "' matches"));
  }
  const auto with = [&](Outcome outcome) -> std::size_t {
    return std::ranges::count(cases, outcome, &CaseCount::outcome);
  };
  if (with(Outcome::kOk) == 0 && with(Outcome::kUncounted) > 0) {
    const CaseCount& first = *std::ranges::find(cases, Outcome::kUncounted, &CaseCount::outcome);
    throw InputError(fmt::format("no case of {} can be counted. {}: {}", suite.executable, first.name, first.message));
  }
  return {counts_as_json(cases, version), {with(Outcome::kOk), with(Outcome::kUncounted) + with(Outcome::kFailed)}};
}

}  // namespace

bool asks_for_counts(const Criteria& criteria) {
  return std::ranges::any_of(kFigures, [&](const char* figure) { return criteria.metrics.contains(figure); });
}

Comparison compare_by_counting(const std::string& old_program, const std::string& new_program, Criteria criteria,
                               const ProgramOptions& options) {
  for (const std::string& name : criteria.metrics) {
    if (name == "status" || std::ranges::count(kFigures, name) > 0) continue;
    throw InputError(fmt::format("{}: '{}' is not among the counts, and needs a comparison of its own",
                                 field_name("metrics"), name));
  }
  // The allocator's calls stand for its share of the instructions.
  if (criteria.metrics.contains(kFigures[0])) criteria.metrics.insert(kFigures[1]);
  const CountOptions counting{.filter = criteria.filter,
                              .arguments = options.arguments,
                              .max_seconds = options.max_seconds,
                              .stop_requested = options.stop_requested};
  const Suite old_suite = suite_at(old_program, counting);
  const Suite new_suite = suite_at(new_program, counting);
  const Measurements before = read_source({old_program, count_suite(old_suite, counting).json});
  return compare(before, read_source({new_program, count_suite(new_suite, counting).json}), criteria);
}

}  // namespace counting

CountTally count_program(const std::string& program, const std::filesystem::path& out, const CountOptions& options) {
  // It can go to a pipe or a device, such as /dev/stdout.
  if (std::error_code absent; !std::filesystem::is_other(out, absent))
    check_output(out, {counting::kFormat}, {program});
  const auto [json, tally] = counting::count_suite(counting::suite_at(program, options), options);
  write_text_file(out, json);
  return tally;
}

}  // namespace beliefbench::tracking

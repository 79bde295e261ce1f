#include "tracking/counting/case_count.hpp"

#include <fmt/format.h>
#include <re2/re2.h>
#include <sys/personality.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>
#include <span>
#include <utility>
#include <vector>

#include "beliefbench/text/parse.hpp"
#include "system/input_file.hpp"
#include "system/process.hpp"
#include "system/temporary_folder.hpp"
#include "text/flags.hpp"
#include "tracking/formats/adapter.hpp"
#include "tracking/formats/google_benchmark_json.hpp"
#include "tracking/wording.hpp"

namespace beliefbench::tracking::counting {
namespace {

constexpr double kLoopInstructions = 15;
constexpr double kWaitInstructions = 50;
constexpr double kTinyInstructions = 10'000;
constexpr int kIterationsOfTiny = 100;

struct Plan {
  const Suite& suite;
  const std::string& name;
  const CountOptions& options;
  int iterations = 1;
  bool separates_threads = false;
};

/// One process.
struct Run {
  CaseCount count;
  bool is_known = true;  ///< The suite has such a case.
  std::size_t threads = 1;
  double earlier = kUnknown;  ///< The instructions in the repetition before the last.
  bool is_tiny = false;       ///< The loop's own instructions show, and more iterations would spread them.
  bool draws_seed = false;
};

/// The lengths of paths and of the environment move the heap and the stack, and with them the work in copying and
/// comparing strings. So we round those lengths up.
std::string padded_path(const std::string& path) {
  constexpr std::size_t kLength = 256;
  if (path.find('/') == std::string::npos) return path;
  const std::string whole = std::filesystem::absolute(path);
  return std::string(kLength - whole.size() % kLength, '/') + whole;
}

/// `env` and its arguments.
std::vector<std::string> environment_for_counting() {
  constexpr std::size_t kPage = 4096;
  static const RE2 kOurs("^(PWD|LD_BIND_NOW|OMP_WAIT_POLICY|BELIEFBENCH_PADDING)=");
  // Debian's valgrind is a shell script, which would set this after the padding.
  const std::string folder = "PWD=" + std::filesystem::current_path().string();
  std::size_t bytes = folder.size();
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (!RE2::PartialMatch(*variable, kOurs)) bytes += sizeof(char*) + std::strlen(*variable) + 1;
  }
  // Lazy binding and spinning threads would count as work.
  return {"env", folder, "LD_BIND_NOW=1", "OMP_WAIT_POLICY=passive",
          "BELIEFBENCH_PADDING=" + std::string(kPage - bytes % kPage, '.')};
}

std::vector<std::string> valgrind_command(const Plan& plan, std::string folder) {
  RE2::GlobalReplace(&folder, "%", "%%");
  std::vector<std::string> command = environment_for_counting();
  command.insert(command.end(),
                 {"valgrind", "--command-line-only=yes", "--tool=callgrind", "--quiet", "--vgdb=no", "--fair-sched=yes",
                  "--trace-children=yes", plan.separates_threads ? "--separate-threads=yes" : "--separate-threads=no",
                  "--callgrind-out-file=" + folder + "/%p.profile"});
  for (const std::string& flag : profile_flags()) command.push_back(flag);
  return command;
}

ProcessOutcome run_case(std::vector<std::string> command, const Plan& plan, const std::filesystem::path& report) {
  command.push_back(padded_path(plan.suite.executable));
  command.insert(command.end(), plan.options.arguments.begin(), plan.options.arguments.end());
  const std::string pattern = google_benchmark::literal_pattern(plan.name);
  // The first repetitions take what is done only once, such as filling a static table.
  command.insert(command.end(),
                 {"--benchmark_filter=^" + pattern + "$", "--benchmark_repetitions=3",
                  "--benchmark_min_time=" + (plan.suite.takes_iterations ? fmt::format("{}x", plan.iterations) : "0"),
                  "--benchmark_out_format=json", "--benchmark_out=" + padded_path(report)});
  ProcessOutcome outcome = run_process(
      {.command = command, .max_seconds = plan.options.max_seconds, .stop_requested = plan.options.stop_requested});
  if (outcome.end == ProcessOutcome::kStopped) throw Cancelled();
  return outcome;
}

Run without_count(const Plan& plan, const std::string& cause, Outcome outcome = Outcome::kUncounted) {
  return {{plan.name, outcome, cause}};
}

/// Running the case without valgrind tells whose fault its end was.
Run ended_early(const Plan& plan, const ProcessOutcome& outcome, const std::filesystem::path& report) {
  if (outcome.was_killed_here()) {
    return without_count(
        plan, with_flags(InputError(fmt::format("valgrind needs over {} s for it; raise {}", plan.options.max_seconds,
                                                field_name("max_seconds")))));
  }
  const bool runs_alone = run_case({}, plan, report).succeeded();
  const std::string last_line = split(trim(outcome.output), '\n').back().substr(0, 500);
  const bool was_signalled = outcome.end == ProcessOutcome::kSignalled;
  const std::string cause =
      was_signalled && outcome.code == SIGILL
          ? "an illegal instruction (SIGILL). Valgrind lacks some, such as AVX-512, SHA and VAES; build without "
            "them, or without -march=native"
          : fmt::format("{} {}, without a result. Its last output: {}", was_signalled ? "signal" : "exit code",
                        outcome.code, last_line);
  return without_count(
      plan, fmt::format("{} it ends with {}", runs_alone ? "under valgrind" : "with or without valgrind", cause),
      runs_alone ? Outcome::kUncounted : Outcome::kFailed);
}

/// The suite may be started by a script, and may start other programs.
Profile suites_profile(const std::filesystem::path& folder) {
  Profile found;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().extension() != ".profile") continue;
    std::ifstream file = open_input(entry.path());
    if (Profile profile = read_profile(file); profile.loops.size() > found.loops.size()) found = std::move(profile);
  }
  return found;
}

/// The work of one iteration in the pass of all threads that starts at loop `first`. None if there is no such pass.
Work pass_at(const Profile& profile, std::size_t first, std::size_t threads, double iterations) {
  Work sum;
  if (first >= profile.loops.size() || threads > profile.loops.size() - first) return sum;
  for (const Work& loop : std::span(profile.loops).subspan(first, threads)) sum.add(loop);
  sum.divide(iterations);
  return sum;
}

/// Whether the count would hold for any number of iterations. The library finds its number by trying 1, and then 10.
bool has_like_iterations(const Profile& profile, const Run& run) {
  const auto threads = static_cast<double>(run.threads);
  const auto agrees = [&](std::size_t pass, double iterations) {
    const double tried = pass_at(profile, pass * run.threads, run.threads, iterations).instructions;
    const double instructions = run.count.work.instructions;
    return std::abs(tried - instructions) <= 0.05 * instructions + kLoopInstructions * threads / iterations;
  };
  return run.count.iterations == threads || agrees(0, threads) ||
         (run.count.iterations > 10 * threads && agrees(1, 10 * threads));
}

/// `row` is the last repetition's in Google Benchmark's report, or an aggregate if that has no others.
Run counted_run(const Plan& plan, const nlohmann::json& row, const Profile& profile) {
  Run run{.count = {plan.name}, .threads = std::max(1U, row.value("threads", 1U)), .draws_seed = profile.draws_seed};
  CaseCount& count = run.count;
  const auto threads = static_cast<double>(run.threads);
  const bool is_aggregate = row.value("run_type", "") == "aggregate";
  double fixed = 1;
  RE2::PartialMatch(plan.name, R"(.*/iterations:(\d+))", &fixed);
  count.iterations = is_aggregate ? fixed * threads : row.value("iterations", 0.0);

  // A memory manager adds a short pass of one thread to each repetition.
  const std::size_t repetition = run.threads + (row.contains("allocs_per_iter") ? 1 : 0);
  const std::size_t loops = profile.loops.size();
  count.work = pass_at(profile, loops - repetition, run.threads, count.iterations);
  if (loops >= 2 * repetition)
    run.earlier = pass_at(profile, loops - 2 * repetition, run.threads, count.iterations).instructions;
  const double instructions = count.work.instructions;
  if (!std::isnormal(instructions) || instructions < 0) {
    return without_count(plan,
                         "valgrind cannot see the timer start and stop. If Google Benchmark is linked statically, do "
                         "not strip the program or optimise it at link time");
  }
  if (!plan.suite.takes_iterations && RE2::PartialMatch(plan.name, "/min_time:")) {
    if (is_aggregate || !has_like_iterations(profile, run)) {
      return without_count(plan,
                           fmt::format("MinTime lets the clock choose its iterations, which {}; remove it, or use "
                                       "Google Benchmark 1.8 or later",
                                       is_aggregate ? "ReportAggregatesOnly hides" : "differ in their work"));
    }
    count.spread = kLoopInstructions * threads / count.iterations / instructions;
  }
  // Which thread has to wait for which is chance, and may be the same in two runs.
  if (count.work.is_shared) count.spread += kWaitInstructions / instructions;
  run.is_tiny = plan.suite.takes_iterations && !is_aggregate && !profile.has_pauses && count.iterations == threads &&
                instructions < kTinyInstructions;
  if (plan.separates_threads && profile.has_thread_without_loop)
    count.message = "with Threads(N), the work of any other thread is not counted";
  return run;
}

Run run_once(const Plan& plan) {
  const TemporaryFolder folder;
  const std::filesystem::path report = folder.path() / "report.json";
  const ProcessOutcome outcome = run_case(valgrind_command(plan, folder.path()), plan, report);
  // The library opens its report before it looks for cases.
  if (outcome.succeeded() && std::filesystem::exists(report) && !has_content(report))
    return {{plan.name, Outcome::kUncounted, "the program no longer has it"}, false};
  if (outcome.end != ProcessOutcome::kExited) return ended_early(plan, outcome, report);
  Measurements suite;
  try {
    suite = read_measurements(report);
  } catch (const InputError&) {
    return ended_early(plan, outcome, report);
  }
  if (suite.cases.size() != 1)
    return without_count(plan, fmt::format("{} cases have this name; give each its own", suite.cases.size()));
  const MeasuredCase& measured = suite.cases.front();
  if (!measured.was_timed())
    return without_count(plan, measured.message,
                         measured.severity() == Severity::kFailed ? Outcome::kFailed : Outcome::kSkipped);
  const nlohmann::json rows = google_benchmark::parse_document(read_bytes(report)).at("benchmarks");
  const auto last = std::find_if(rows.rbegin(), rows.rend(),
                                 [](const nlohmann::json& row) { return row.value("run_type", "") == "iteration"; });
  Run run = counted_run(plan, last == rows.rend() ? rows.front() : *last, suites_profile(folder.path()));
  run.count.suite = std::move(suite);
  return run;
}

/// Repetitions may differ for a reason that every run has, so only a second run tells that a count is not repeatable.
/// With one seed for the whole process they agree, and each run shows just one value.
CaseCount with_spread(const Plan& plan, Run run) {
  constexpr int kRunsWithSeed = 5;
  const double instructions = run.count.work.instructions;
  const auto differ = [&](double first, double second) { return std::abs(first - second) > 3e-4 * instructions; };
  if (!run.draws_seed && !std::isnan(run.earlier) && !differ(run.earlier, instructions)) return run.count;
  double most = std::fmax(instructions, run.earlier);
  double least = std::fmin(instructions, run.earlier);
  for (int runs = 1; runs < (run.draws_seed ? kRunsWithSeed : 2); ++runs) {
    const Run again = run_once(plan);
    if (again.count.outcome != Outcome::kOk) return again.count;
    const double repeated = again.count.work.instructions;
    // Random data can give a like count by chance.
    const bool repeats = run.draws_seed ? repeated == instructions : !differ(instructions, repeated);
    if (runs == 1 && repeats && !differ(run.earlier, again.earlier)) return run.count;
    most = std::fmax(most, std::fmax(repeated, again.earlier));
    least = std::fmin(least, std::fmin(repeated, again.earlier));
  }
  const double spread = (most - least) / instructions;
  run.count.spread = std::max(run.count.spread, spread);
  if (spread > 1e-3) {
    run.count.message = fmt::format(
        "its count varies by {} between runs, which hides changes of several times that; look for random seeds, "
        "clocks and contending threads",
        percent_text(spread));
  }
  return run.count;
}

}  // namespace

std::optional<CaseCount> count_case(const Suite& suite, const std::string& name, const CountOptions& options) {
  // Otherwise Google Benchmark starts itself again from 1.9.3 on, which costs time.
  personality(personality(0xffffffff) | ADDR_NO_RANDOMIZE);
  // Each of the library's threads has a timer of its own, but threads that the case starts share its timer.
  Plan plan{suite, name, options, 1, RE2::PartialMatch(name, R"(/threads:([2-9]|\d\d+)$)")};
  Run run = run_once(plan);
  if (!run.is_known) return std::nullopt;
  // An argument may be named "threads" too.
  if (run.count.outcome == Outcome::kOk && plan.separates_threads != (run.threads > 1)) {
    plan.separates_threads = run.threads > 1;
    run = run_once(plan);
  }
  if (run.is_tiny) {
    plan.iterations = kIterationsOfTiny;
    run = run_once(plan);
  }
  return run.count.outcome == Outcome::kOk ? with_spread(plan, std::move(run)) : run.count;
}

}  // namespace beliefbench::tracking::counting

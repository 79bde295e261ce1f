#include "tracking/program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <set>
#include <utility>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/text/parse.hpp"
#include "system/process.hpp"
#include "system/temporary_folder.hpp"

namespace beliefbench::tracking {
namespace {

/// Google Benchmark aims this far above --benchmark_min_time when it picks the number of iterations.
constexpr double kOvershoot = 1.4;
/// The first pass finds the cases and their memory, which can grow with the iterations. This gives both programs one.
constexpr double kSurveySeconds = 0;

Measurements::Origin identify_program(const std::string& executable, const ProgramOptions& options) {
  const auto answer_to = [&](const char* flag) {
    return run_process({.command = {executable, flag}, .max_seconds = 30, .stop_requested = options.stop_requested})
        .output;
  };
  const std::string help = answer_to("--help");
  if (help.find("--benchmark_filter") != std::string::npos) return Measurements::kGoogleBenchmark;
  // The layout of --help is CLI11's, but this line is our own in every release.
  if (("\n" + answer_to("--version")).find("\nbeliefbench ") != std::string::npos) return Measurements::kStudy;
  throw InputError(fmt::format(
      "{} is neither a Google Benchmark suite nor beliefbench, to judge by its --version and its --help:\n{}",
      executable, help.substr(0, 300)));
}

std::string escape_for_regex(const std::string& name) {
  std::string escaped;
  for (const char letter : name) {
    if (std::string_view(".[\\()*+?{|^$").find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

}  // namespace

Program::Program(const std::string& path, std::string filter, ProgramOptions options)
    : name_(path),
      executable_(path.find('/') == std::string::npos && std::filesystem::is_regular_file(path) ? "./" + path : path),
      filter_(std::move(filter)),
      options_(std::move(options)),
      origin_(identify_program(executable_, options_)) {}

std::vector<std::string> Program::suite_command(std::span<const MeasuredCase* const> cases,
                                                const std::string& out) const {
  std::vector<std::string> command{executable_};
  command.insert(command.end(), options_.arguments.begin(), options_.arguments.end());
  std::string names;
  for (const MeasuredCase* each : cases) {
    names += (names.empty() ? "" : "|") + escape_for_regex(each->selectors.at("--benchmark_filter"));
  }
  const std::string filter = cases.empty() ? filter_ : "^(" + names + ")$";
  if (!filter.empty()) command.push_back("--benchmark_filter=" + filter);
  // Every version takes a bare number of seconds; only those from 1.8 take a unit.
  const double min_time = cases.empty() ? kSurveySeconds : options_.sample_seconds / kOvershoot;
  command.insert(command.end(), {fmt::format("--benchmark_min_time={:.9f}", min_time), "--benchmark_repetitions=1",
                                 "--benchmark_out_format=json", "--benchmark_out=" + out});
  return command;
}

std::vector<std::string> Program::study_command(std::span<const MeasuredCase* const> cases,
                                                const std::string& out) const {
  std::map<std::string, std::set<std::string>> flags{{"--out", {out}}, {"--repetitions", {"1"}}};
  for (const MeasuredCase* each : cases) {
    for (const auto& [flag, value] : each->selectors) flags[flag].insert(value);
  }
  std::vector<std::string> command{executable_, "run"};
  for (std::size_t index = 0; index < options_.arguments.size(); ++index) {
    const std::string& word = options_.arguments[index];
    if (flags.contains(word)) {
      ++index;  // Its value is replaced too.
    } else if (!flags.contains(word.substr(0, word.find('='))) && !(index == 0 && word == "run")) {
      command.push_back(word);
    }
  }
  for (const auto& [flag, values] : flags) {
    command.insert(command.end(), {flag, joined({values.begin(), values.end()}, ",")});
  }
  return command;
}

std::optional<Measurements> Program::sample(std::span<const MeasuredCase* const> cases, double seconds) const {
  if (seconds <= 0) return std::nullopt;
  // A new one each time, or `run` would resume instead of measuring again.
  const TemporaryFolder folder;
  const bool is_study = origin_ == Measurements::kStudy;
  const std::filesystem::path out = folder.path() / (is_study ? "results.h5" : "results.json");
  const ProcessOutcome outcome =
      run_process({.command = is_study ? study_command(cases, out) : suite_command(cases, out),
                   .max_seconds = seconds,
                   .stop_requested = options_.stop_requested});
  if (outcome.was_killed_here()) return std::nullopt;
  const int exit_code = outcome.code + (outcome.end == ProcessOutcome::kSignalled ? 128 : 0);

  // Exit code 1 reports a failed case, which the file has as a row.
  const bool wrote = std::filesystem::exists(out) && std::filesystem::file_size(out) > 0;
  if (exit_code > 1 || !wrote) {
    const std::string_view output = trim(outcome.output);
    throw InputError(fmt::format("{} ended with code {}{}. Its last output:\n{}", name_, exit_code,
                                 wrote ? "" : " and no results",
                                 output.substr(output.size() - std::min<std::size_t>(output.size(), 1000))));
  }
  Measurements measured = read_measurements(out);
  measured.source = name_;
  return measured;
}

}  // namespace beliefbench::tracking

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "beliefbench/results/column_spec.hpp"
#include "beliefbench/study/settings.hpp"
#include "beliefbench/text/parse.hpp"
#include "results/newest.hpp"
#include "tracking/formats/adapter.hpp"

namespace beliefbench::tracking {
namespace results_file {

/// Resident memory moves by a huge page or so between runs of one program.
constexpr double kResidentMemoryBound = 1 << 20;

Severity severity_of(Status status) {
  if (status == Status::kOk) return Severity::kOk;
  if (status == Status::kUnresolved) return Severity::kDoubtful;
  if (status == Status::kAboveTolerance) return Severity::kInaccurate;
  return status == Status::kFailed ? Severity::kFailed : Severity::kUnmeasured;
}

MeasuredCase case_of(const ResultRow& row, const RunRow& run, const std::string& target_hash) {
  MeasuredCase measured{.id = row.case_id + "/" + target_hash,
                        .name = case_name(row),
                        .machine = machine_name(run.cpu, run.simd_target, run.host),
                        .single_threaded = row.threads == 1,
                        .details = {{"--construction", row.construction},
                                    {"--n", std::to_string(row.n)},
                                    {"--k", std::to_string(row.k)},
                                    {"--threads", std::to_string(row.threads)}}};
  measured.set_status(status_metric(severity_of(row.status), name_of(row.status)), row.message);
  for (const ColumnSpec* spec : column_specs()) {
    // Of a case that was not measured, only the counts that a formula gives are sound.
    if (spec->compared == ColumnSpec::kNever || (!was_measured(row) && spec->noise != Noise::kNone)) continue;
    const Metric::Use use = spec->compared == ColumnSpec::kByDefault ? Metric::kEverywhere : Metric::kOnRequest;
    Metric& metric = measured.metrics.emplace_back(Metric{std::string(spec->name), spec->quantity(), use});
    metric.add(spec->number(row));
    if (spec->name == column::cpu_seconds.name) {
      metric.stands_in_for = {std::string(column::build_seconds.name), std::string(column::eval_seconds.name)};
      metric.waited_for_core = row.waited_for_core > 0;
    }
    if (spec->noise == Noise::kMemory) metric.bound = kResidentMemoryBound;
    if (spec->bound != nullptr) metric.bound = std::max(0.0, spec->bound->number(row));
  }
  return measured;
}

Measurements read(const Source& source) {
  Measurements all;
  const Results results = read_results(source.path, [&](const std::string& line) { all.warnings.push_back(line); });
  const std::vector<RunRow> runs = run_rows(results.runs);
  const std::vector<ResultRow> rows = result_rows(newest_measurements(results).results);
  std::map<std::string, std::string> targets;
  for (const ResultRow& row : rows) {
    if (!row.target_hash.empty()) targets[row.case_id] = row.target_hash;
  }
  for (const ResultRow& row : rows)
    all.cases.push_back(
        case_of(row, run_of(row, runs), row.target_hash.empty() ? targets[row.case_id] : row.target_hash));
  all.cases = pooled(std::move(all.cases));

  const std::string name = source.path.string();
  if (std::ranges::any_of(rows, [](const ResultRow& row) { return row.jobs > 1; }))
    all.warnings.push_back(name + ": cases were timed while others shared the machine");
  if (const auto waited = std::ranges::count(rows, 1, &ResultRow::waited_for_core); waited > 0) {
    all.warnings.push_back(
        fmt::format("{}: {} of {} rows waited for a core, so their times are too long", name, waited, rows.size()));
  }
  const auto distinct = [&](std::string RunRow::*field) {
    std::set<std::string> values;
    for (const ResultRow& row : rows) values.insert(run_of(row, runs).*field);
    return std::vector(values.begin(), values.end());
  };
  const auto listed = [&](std::string RunRow::*field) { return joined(distinct(field), " and "); };
  all.context = {{"CPU", listed(&RunRow::cpu)},
                 {"SIMD target", listed(&RunRow::simd_target)},
                 {"compiler", listed(&RunRow::compiler)},
                 {"set of compiler flags", listed(&RunRow::flags)},
                 {"build type", listed(&RunRow::build_type)}};
  all.toolchain = trim(listed(&RunRow::compiler) + " " + listed(&RunRow::build_type));
  if (const auto commits = distinct(&RunRow::commit); commits.size() == 1) all.commit = commits.front();
  return all;
}

/// A grid has many cases that cannot exist, and nobody needs a list of them.
void review(const CasePair& pair, const Criteria& /*criteria*/, std::vector<Finding>& findings) {
  if (pair.after.status().text != name_of(Status::kUnsupported)) return;
  for (Finding& finding : findings) finding.is_listed = finding.verdict != Verdict::kSkipped;
}

std::vector<std::string> arguments(const Request& request) {
  std::map<std::string, std::set<std::string>> flags{{"--out", {request.out}}, {"--repetitions", {"1"}}};
  for (const MeasuredCase* each : request.cases) {
    for (const auto& [flag, value] : each->details) flags[flag].insert(value);
  }
  const std::vector<std::string>& given = request.options.arguments;
  std::vector<std::string> words{"run"};
  for (std::size_t index = !given.empty() && given[0] == "run" ? 1 : 0; index < given.size(); ++index) {
    if (flags.contains(given[index])) {
      ++index;  // Its value is replaced too.
    } else if (!flags.contains(given[index].substr(0, given[index].find('=')))) {
      words.push_back(given[index]);
    }
  }
  for (const auto& [flag, values] : flags)
    words.insert(words.end(), {flag, joined({values.begin(), values.end()}, ",")});
  return words;
}

}  // namespace results_file

Adapter results_adapter() {
  return {.name = "results",
          .description = "a results file",
          .recognises = [](const Source& source) { return source.is_hdf5; },
          .read = results_file::read,
          .review = results_file::review,
          .partial_id = [](const std::string& id) { return id.substr(0, id.rfind('/') + 1); },
          // The layout of --help is CLI11's, but this line is our own in every release.
          .is_writer =
              [](const AnswerTo& answer) {
                return ("\n" + answer("--version")).find("\nbeliefbench ") != std::string::npos;
              },
          .arguments = results_file::arguments};
}

}  // namespace beliefbench::tracking

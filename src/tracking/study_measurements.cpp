#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "beliefbench/study/settings.hpp"
#include "beliefbench/tracking/measurements.hpp"

namespace beliefbench::tracking {
namespace {

/// Resident memory moves by a huge page or so between runs of one program.
constexpr double kResidentMemoryBound = 1 << 20;

void add_figures(MeasuredCase& measured, const ResultRow& row) {
  const auto add = [&](const char* name, MetricKind kind, bool by_default, double value, double bound = 0) {
    auto metric = std::find_if(measured.metrics.begin(), measured.metrics.end(),
                               [&](const Metric& each) { return each.name == name; });
    if (metric == measured.metrics.end()) metric = measured.metrics.insert(metric, {name, kind, by_default});
    metric->add(value);
    if (bound > metric->bound) metric->bound = bound;
  };
  add("parameters", MetricKind::kCount, true, row.parameters);
  add("layers", MetricKind::kCount, true, row.layers);
  add("max_width", MetricKind::kCount, false, row.max_width);
  add("hidden_units", MetricKind::kCount, false, row.hidden_units);
  add("nonzero_parameters", MetricKind::kCount, false, row.nonzero_parameters);
  if (!was_measured(row)) return;
  if (row.weight_bits >= 0) add("weight_bits", MetricKind::kCount, true, row.weight_bits);
  if (row.total_bits >= 0) add("total_bits", MetricKind::kCount, false, row.total_bits);
  add("error_tv", MetricKind::kError, true, row.error_tv, row.error_bound);
  add("error_tv_mean", MetricKind::kError, false, row.error_tv_mean, row.error_bound);
  add("error_max_abs", MetricKind::kError, false, row.error_max_abs, row.error_bound);
  add("build_seconds", MetricKind::kTime, true, row.build_seconds);
  add("eval_seconds", MetricKind::kTime, true, row.eval_seconds);
  add("cpu_seconds", MetricKind::kTime, false, row.cpu_seconds);
  add("peak_bytes", MetricKind::kMemory, true, row.peak_bytes, kResidentMemoryBound);
}

std::string machine_name(const RunRow& run) {
  if (run.cpu.empty()) return run.host;
  return run.simd_target.empty() ? run.cpu : fmt::format("{} ({})", run.cpu, run.simd_target);
}

std::string distinct_values(const std::vector<RunRow>& runs, const std::set<std::size_t>& used,
                            std::string RunRow::*field) {
  std::set<std::string> values;
  for (const std::size_t run : used) values.insert(runs[run].*field);
  std::string joined;
  for (const std::string& value : values) joined += (joined.empty() ? "" : " and ") + value;
  return joined;
}

}  // namespace

Measurements measurements_of_study(const Results& results, const std::string& source) {
  const std::vector<RunRow> runs = run_rows(results.runs);
  Measurements all{.origin = Measurements::kStudy, .source = source};
  std::map<std::pair<std::string, std::string>, std::size_t> places;
  std::set<std::size_t> used_runs;
  const std::vector<ResultRow> rows = result_rows(newest_measurements(results).results);
  std::map<std::string, std::string> target_of_case;
  std::size_t waited = 0;
  for (const ResultRow& row : rows) {
    if (!row.target_hash.empty()) target_of_case[row.case_id] = row.target_hash;
    if (row.waited_for_core == 1) ++waited;
  }
  if (std::ranges::any_of(rows, [](const ResultRow& row) { return row.jobs > 1; }))
    all.warnings.push_back(source + ": cases were timed while others shared the machine");
  if (waited > 0)
    all.warnings.push_back(
        fmt::format("{}: {} of {} rows waited for a core, so their times are too long", source, waited, rows.size()));
  for (const ResultRow& row : rows) {
    const bool has_run = row.run >= 0 && std::cmp_less(row.run, runs.size());
    if (has_run) used_runs.insert(row.run);
    const std::string name = case_name(row);
    const std::string id =
        row.case_id + "/" + (row.target_hash.empty() ? target_of_case[row.case_id] : row.target_hash);
    const std::string machine = has_run ? machine_name(runs[row.run]) : "";
    const auto [place, is_new] = places.try_emplace({id, machine}, all.cases.size());
    if (is_new) {
      all.cases.push_back({.id = id, .name = name, .machine = machine, .single_threaded = row.threads == 1});
      all.cases.back().selectors = {{"--construction", row.construction},
                                    {"--n", std::to_string(row.n)},
                                    {"--k", std::to_string(row.k)},
                                    {"--threads", std::to_string(row.threads)}};
    }
    all.cases[place->second].set_status(name_of(row.status), row.message);
    add_figures(all.cases[place->second], row);
  }
  all.context = {{"CPU", distinct_values(runs, used_runs, &RunRow::cpu)},
                 {"SIMD target", distinct_values(runs, used_runs, &RunRow::simd_target)},
                 {"compiler", distinct_values(runs, used_runs, &RunRow::compiler)},
                 {"set of compiler flags", distinct_values(runs, used_runs, &RunRow::flags)},
                 {"build type", distinct_values(runs, used_runs, &RunRow::build_type)}};
  const auto has_last_commit = [&](std::size_t run) { return runs[run].commit == runs[*used_runs.rbegin()].commit; };
  if (!used_runs.empty() && std::all_of(used_runs.begin(), used_runs.end(), has_last_commit)) {
    all.commit = runs[*used_runs.rbegin()].commit;
  }
  return all;
}

}  // namespace beliefbench::tracking

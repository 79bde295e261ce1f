#include <span>
#include <string>
#include <vector>

#include "beliefbench/tracking/comparison.hpp"
#include "support/catch.hpp"
#include "tracking/history/histories.hpp"
#include "tracking/history/recorded_runs.hpp"

namespace beliefbench::tracking {
namespace {

std::vector<Measurements> runs_when(const std::string& state) {
  return recorded_runs(testing::source_path("tests/data/timings-" + state + ".csv"));
}

/// Each as "case metric commit".
std::vector<std::string> alarms_in(const History& history, const HistoryQuery& query = {}) {
  std::vector<std::string> alarms;
  for (const Timeline& each : analyse_history(history, query)) {
    for (const Change& change : each.trend.changes) {
      if (change.is_alarm())
        alarms.push_back(joined({each.series.case_name, each.series.metric, each.points[change.to].entry.commit}, " "));
    }
  }
  return alarms;
}

using Lines = std::vector<std::string>;

}  // namespace

TEST_CASE("real noise raises an alarm in at most 1 check of 20, and a step of 50% is found at its commit") {
  const std::vector<Measurements> busy = runs_when("busy");
  int false_alarms = 0;
  int placed = 0;
  for (std::size_t trial = 0; trial < 23; ++trial) {
    const std::span window = std::span(busy).subspan(4 * trial, 30);
    if (!alarms_in(history_of(window)).empty()) ++false_alarms;
    const Lines expected{window[0].cases[trial % 20].name + " cpu_time 17"};
    if (alarms_in(history_of(window, {1.5, trial}, 17)) == expected) ++placed;
  }
  CHECK(false_alarms <= 1);
  CHECK(placed >= 21);
  const std::vector<Measurements> idle = runs_when("idle");
  CHECK(alarms_in(history_of(idle)).empty());
  CHECK(alarms_in(history_of(idle, {1.5, 5}, 17)) == Lines{"dedupe/128 real_time 17"});
}

TEST_CASE("a step in every case, or in wall time alone, is not taken for the machine's doing") {
  const std::vector<Measurements> busy = runs_when("busy");
  const std::span window = std::span(busy).first(30);
  const std::vector<Measurements> idle = runs_when("idle");
  CHECK(alarms_in(history_of(window, {1.5, 0, 20}, 17)).size() >= 18);
  CHECK(alarms_in(history_of(idle, {1.5, 0, 20}, 17)).size() >= 18);
  CHECK(alarms_in(history_of(idle, {1.5, 0, 20, true}, 17)).size() >= 18);
  CHECK(alarms_in(history_of(idle, {1.5, 5, 1, true}, 17)) == Lines{"dedupe/128 real_time 17"});
  CHECK(alarms_in(history_of(window, {3, 5, 1, true}, 17)) == Lines{"dedupe/128 real_time 17"});
}

TEST_CASE("a machine that becomes busy raises no alarm, whichever cases are asked about") {
  std::vector<Measurements> runs = runs_when("busy");
  runs.resize(30);
  for (Measurements& quiet : std::span(runs).first(20)) {
    for (MeasuredCase& each : quiet.cases) each.metrics[1].samples = each.metrics[2].samples;
  }
  CHECK(alarms_in(history_of(runs)).empty());
  CHECK(alarms_in(history_of(runs), {{.filter = Pattern("sum/1000$"), .metrics = {"real_time"}}}).empty());
  CHECK(alarms_in(history_of(runs, {1.5}, 24), {{.filter = Pattern("sum/1000$")}}) == Lines{"sum/1000 cpu_time 24"});
  Criteria lenient;
  lenient.add_threshold("real_time=60%");
  CHECK(alarms_in(history_of(runs, {1.5}, 24), {lenient}).empty());
}

TEST_CASE("against a history of real noise, an unchanged file passes and a doubling fails") {
  int false_alarms = 0;
  int found = 0;
  int trials = 0;
  for (const char* state : {"busy", "idle"}) {
    const std::vector<Measurements> runs = runs_when(state);
    for (std::size_t next = 20; next < runs.size(); next += 1 + runs.size() / 40, ++trials) {
      const History history = history_of(std::span(runs).subspan(next - 20, 20));
      if (compare_with_history(history, "", runs[next]).fails(false)) ++false_alarms;
      if (compare_with_history(history, "", Slowdown{2, next / 4}(runs[next])).fails(false)) ++found;
    }
  }
  CHECK(false_alarms <= 1);
  CHECK(found >= 0.85 * trials);
}

TEST_CASE("against a history, a slowdown in wall time alone is found") {
  const std::vector<Measurements> idle = runs_when("idle");
  const Comparison quiet =
      compare_with_history(history_of(std::span(idle).first(29)), "", Slowdown{2, 5, 1, true}(idle[29]));
  CHECK(finding_of(quiet, "dedupe/128", "real_time").verdict == Verdict::kSlower);
  const std::vector<Measurements> busy = runs_when("busy");
  const Comparison loaded =
      compare_with_history(history_of(std::span(busy).first(29)), "", Slowdown{5, 5, 1, true}(busy[29]));
  CHECK(loaded.regressions() == 1);
  CHECK(finding_of(loaded, "dedupe/128", "real_time").verdict == Verdict::kSlower);
}

}  // namespace beliefbench::tracking

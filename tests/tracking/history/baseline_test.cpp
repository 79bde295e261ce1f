#include <cmath>
#include <utility>

#include "beliefbench/numerics/random.hpp"
#include "beliefbench/tracking/comparison.hpp"
#include "support/catch.hpp"
#include "tracking/history/histories.hpp"

namespace beliefbench::tracking {

namespace {

Comparison against(const History& history, std::vector<MeasuredCase> cases, const BaselineOptions& options = {}) {
  return compare_with_history(history, "history", suite_of(std::move(cases)), {}, options);
}

Finding timing_against(const History& history, double seconds) {
  return finding_of(against(history, {timed_case("a", {seconds})}), "a", "real_time");
}

}  // namespace

TEST_CASE("one repetition is judged against the commits since the last step") {
  History history;
  add_level(history, 20, {{"a", 1}});
  add_level(history, 8, {{"a", 2}});
  const Finding same = timing_against(history, 2.02);
  CHECK(same.verdict == Verdict::kSame);
  CHECK(same.before.samples.size() == 8);
  const Finding slower = timing_against(history, 2.3);
  CHECK(slower.verdict == Verdict::kSlower);
  CHECK(std::exp(slower.log_ratio.estimate) == Approx(1.15).epsilon(0.005));
  CHECK(timing_against(history, 1).verdict == Verdict::kFaster);
}

TEST_CASE("a creep on the main branch is not blamed on a pull request") {
  History history;
  for (int commit = 0; commit < 40; ++commit) add_level(history, 1, {{"a", std::pow(1.02, commit)}});
  CHECK(timing_against(history, std::pow(1.02, 40)).verdict == Verdict::kSame);
  CHECK(timing_against(history, 1.2 * std::pow(1.02, 40)).verdict == Verdict::kSlower);
}

TEST_CASE("a change that the newest commit may have made is judged neither way") {
  History history;
  add_level(history, 20, {{"a", 1}});
  History improved = history;
  add_level(history, 1, {{"a", 1.5}});
  CHECK(timing_against(history, 1.5).verdict == Verdict::kInconclusive);
  CHECK(timing_against(history, 2).verdict == Verdict::kSlower);
  add_level(improved, 2, {{"a", 0.5}});
  CHECK(timing_against(improved, 1).verdict == Verdict::kInconclusive);
}

TEST_CASE("one spike is forgiven, even of two commits, but not many") {
  History history;
  const auto add_spike = [&] {
    add_level(history, 6, {{"a", 1}});
    add_level(history, 2, {{"a", 2}});
    add_level(history, 6, {{"a", 1}});
  };
  add_spike();
  CHECK(timing_against(history, 1.8).verdict == Verdict::kSlower);
  add_spike();
  CHECK(timing_against(history, 1.8).note == "timings here often swung about as far in the last 28 commits");
  CHECK(timing_against(history, 4).verdict == Verdict::kSlower);
}

TEST_CASE("spikes in several timings put a like change of any in doubt, and those in one do not") {
  const auto verdict_after = [](const std::vector<std::string>& spiked) {
    History history;
    const std::map<std::string, double> usual{{"a", 1}, {"b", 1}, {"c", 1}, {"d", 1}};
    add_level(history, 6, usual);
    for (const std::string& name : spiked) {
      std::map<std::string, double> disturbed = usual;
      disturbed[name] = 2;
      add_level(history, 1, disturbed);
      add_level(history, 6, usual);
    }
    return timing_against(history, 1.8).verdict;
  };
  CHECK(verdict_after({"b", "b", "b"}) == Verdict::kSlower);
  CHECK(verdict_after({"b", "c", "d"}) == Verdict::kInconclusive);
}

TEST_CASE("a short history finds a large change, and vouches for nothing") {
  History history;
  add_level(history, 1, {{"a", 1}});
  CHECK(timing_against(history, 2).verdict == Verdict::kSlower);
  CHECK(timing_against(history, 1).note == "needs 3 commits in the history, has 1");
  add_level(history, 2, {{"a", 1}});
  CHECK(timing_against(history, 1).verdict == Verdict::kSame);
}

TEST_CASE("against a history, false alarms stay rare and a slowdown of 25% in 3% noise is found") {
  Random random(1);
  int false_alarms = 0;
  int found = 0;
  const auto measure = [&](double factor) {
    std::vector<MeasuredCase> cases;
    for (const char* name : {"a", "b", "c", "d"})
      cases.push_back(timed_case(name, noisy_samples(random, std::exchange(factor, 1), 0.03, 1)));
    return cases;
  };
  for (int trial = 0; trial < 200; ++trial) {
    History history;
    for (int commit = 0; commit < 20; ++commit) add_next(history, measure(1));
    if (against(history, measure(1)).fails(false)) ++false_alarms;
    if (finding_of(against(history, measure(1.25)), "a", "real_time").verdict == Verdict::kSlower) ++found;
  }
  CHECK(false_alarms <= 2);
  CHECK(found >= 190);
}

TEST_CASE("only that machine's commits count, and an unknown machine is an error") {
  History history;
  add_level(history, 6, {{"a", 1}});
  add_measurements(history, suite_of({timed_case("a", {9})}), {"c5", "slow"}, {});
  CHECK(timing_against(history, 1).verdict == Verdict::kSame);
  MeasuredCase elsewhere = timed_case("a", {1});
  elsewhere.machine = "runner-17";
  CHECK_THROWS_WITH(
      against(history, {elsewhere}),
      "suite was measured on 'runner-17', and history has the commits of 'box' and 'slow'; say with "
      "`machine` which to judge it against. If only the host's name changes, add all commits with one `machine`");
  CHECK(against(history, {elsewhere}, {.machine = "slow"}).count(Verdict::kFaster) == 1);
}

TEST_CASE("a pull request answers for the cases that it drops, and not for those that had gone") {
  History history;
  add_level(history, 3, {{"a", 1}, {"dropped", 1}, {"gone", 1}});
  add_level(history, 3, {{"a", 1}, {"dropped", 1}});
  const Comparison comparison = against(history, {timed_case("a", {1}), timed_case("new", {1})});
  CHECK(comparison.count(Verdict::kVanished) == 1);
  CHECK(finding_of(comparison, "dropped", "status").verdict == Verdict::kVanished);
  CHECK(finding_of(comparison, "new", "status").verdict == Verdict::kAdded);
  CHECK(finding_of(against(history, {timed_case("gone", {2})}), "gone", "real_time").verdict == Verdict::kSlower);
}

TEST_CASE("the figures that a history keeps are judged, and a timing that it lacks is said to be open") {
  const auto measured = [](double cpu, double parameters) {
    MeasuredCase each = timed_case("a", {1});
    each.metrics.push_back({.name = "cpu_time", .use = Metric::kOnRequest, .samples = {cpu}});
    each.metrics.push_back(count_of("parameters", parameters));
    return each;
  };
  History by_cpu;
  History counts;
  for (int commit = 0; commit < 6; ++commit) {
    add_next(by_cpu, {measured(1, 10)}, {.metrics = {"cpu_time"}});
    add_next(counts, {measured(1, 10 + commit)}, {.metrics = {kNoiseFreeMetrics}});
  }
  CHECK(finding_of(against(by_cpu, {measured(2, 10)}), "a", "cpu_time").verdict == Verdict::kSlower);
  CHECK(finding_of(against(by_cpu, {timed_case("a", {1})}), "a", "cpu_time").verdict == Verdict::kInconclusive);
  CHECK(against(counts, {measured(1, 15)}).headline().starts_with("1 of 1 timing could not be judged"));
  CHECK(finding_of(against(counts, {measured(1, 16)}), "a", "parameters").verdict == Verdict::kWorse);
}

}  // namespace beliefbench::tracking

#include "tracking/alternation.hpp"

#include <sched.h>

#include <cmath>

#include "support/catch.hpp"
#include "tracking/fixtures.hpp"
#include "tracking/stopping_rule.hpp"

namespace beliefbench::tracking {
namespace {

/// Two programs of ten cases on a machine that gets 4% slower with every process.
struct DriftingMachine {
  Sampler program(char side, double slowdown_of_case3) {
    return [=, this](std::span<const MeasuredCase* const> wanted, double) -> std::optional<Measurements> {
      if (order.size() >= most_processes) return std::nullopt;
      order += side;
      std::vector<MeasuredCase> cases;
      for (int index = 0; index < 10; ++index) {
        const std::string name = "case" + std::to_string(index);
        const auto is_it = [&](const MeasuredCase* each) { return each->name == name; };
        if (!wanted.empty() && std::none_of(wanted.begin(), wanted.end(), is_it)) continue;
        const double centre = std::pow(1.04, order.size()) * (index == 3 ? slowdown_of_case3 : 1);
        cases.push_back(timed_case(name, noisy_samples(random, centre, 0.01, 1)));
      }
      return suite_of(cases);
    };
  }

  Comparison run() { return compare_by_alternation(program('A', 1), program('B', 1.15), {}, {}); }

  std::size_t most_processes = 1000;
  std::string order = {};
  Random random{1};
};

}  // namespace

TEST_CASE("alternation cancels drift, and drops the cases that are settled") {
  DriftingMachine machine;
  const Comparison comparison = machine.run();
  const Finding slowed = finding_of(comparison, "case3", "real_time");
  CHECK(comparison.regressions() == 1);
  CHECK(slowed.verdict == Verdict::kSlower);
  CHECK(std::exp(slowed.log_ratio.estimate) == Approx(1.15).epsilon(0.02));
  CHECK(comparison.count(Verdict::kInconclusive) == 0);
  CHECK(finding_of(comparison, "case0", "real_time").after.samples.size() < slowed.after.samples.size());
  for (std::size_t round = 2; round < machine.order.size(); round += 4) CHECK(machine.order.substr(round, 4) == "ABBA");
}

TEST_CASE("only single-threaded cases keep to one core") {
  const auto cores = [] {
    cpu_set_t allowed{};
    sched_getaffinity(0, sizeof allowed, &allowed);
    return CPU_COUNT(&allowed);
  };
  const int all_cores = cores();
  std::map<std::string, int> seen;
  const Sampler program = [&](std::span<const MeasuredCase* const> wanted, double) {
    for (const MeasuredCase* each : wanted) seen[each->name] = cores();
    return read_source({"suite", R"({"benchmarks": [{"name": "a/threads:16", "real_time": 1},
                                                     {"name": "a/threads:1", "real_time": 1}]})"});
  };
  compare_by_alternation(program, program, {}, {});
  CHECK(seen == std::map<std::string, int>{{"a/threads:1", 1}, {"a/threads:16", all_cores}});
  CHECK(cores() == all_cores);
}

TEST_CASE("what is open when the time is up is inconclusive") {
  DriftingMachine machine{.most_processes = 28};
  const Finding slowed = finding_of(machine.run(), "case3", "real_time");
  CHECK(slowed.verdict == Verdict::kInconclusive);
  CHECK(slowed.needed >= 12);
  CHECK(DriftingMachine{.most_processes = 10}.run().is_blind());
}

TEST_CASE("a change of growth is found in two programs") {
  const auto program = [](double exponent) -> Sampler {
    return [=](std::span<const MeasuredCase* const>, double) {
      std::vector<MeasuredCase> cases;
      for (const int n : {10, 100, 1000})
        cases.push_back(timed_case("f/" + std::to_string(n), {std::pow(n, exponent)}));
      return suite_of(cases);
    };
  };
  CHECK(finding_of(compare_by_alternation(program(1), program(2), {}, {}), "f", "growth of real_time").note ==
        "f grew as n^1.0, and now as n^2.0");
}

TEST_CASE("a disturbed pair counts no more than a clean one past the threshold") {
  Finding finding{.before = {.samples = std::vector(20, 1.0)}, .after = {.samples = std::vector(20, 1.15)}};
  finding.threshold = 0.1;
  finding.after.samples[7] = 0.5;
  StoppingRule(0.01, 20).judge(finding);
  // 21 of the 2^20 patterns of signs are as extreme, at the third look of 20 figures.
  CHECK(finding.p_value == Approx(21.0 / (1 << 20) * 12 * 20));
  CHECK(finding.verdict == Verdict::kSlower);
}

TEST_CASE("the stopping rule keeps the false-alarm rate however long it samples") {
  // With a threshold of almost nothing only the test stands in the way, and no run stops at `same`.
  const StoppingRule rule(0.1, 1);
  Random random(2);
  int alarms = 0;
  for (int trial = 0; trial < 400; ++trial) {
    Finding finding{.threshold = 1e-9};
    while (finding.verdict == Verdict::kInconclusive && finding.after.samples.size() < 50) {
      for (Metric* side : {&finding.before, &finding.after, &finding.after, &finding.before}) {
        side->add(std::exp(0.2 * random.normal()));
      }
      rule.judge(finding);
    }
    if (finding.verdict == Verdict::kSlower) ++alarms;
  }
  CHECK(alarms > 0);
  CHECK(alarms <= 40);
}

}  // namespace beliefbench::tracking

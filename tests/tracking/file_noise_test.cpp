#include <cmath>
#include <functional>

#include "support/catch.hpp"
#include "tracking/fixtures.hpp"

namespace beliefbench::tracking {
namespace {

using Factor = std::function<double(std::size_t index)>;

Factor first_cases(std::size_t count, double factor) {
  return [=](std::size_t index) { return index < count ? factor : 1; };
}

/// Files with independent noise, and both clocks.
struct Simulation {
  std::size_t cases;
  std::size_t repetitions;
  double noise;
  Random random{1};

  Measurements file(const Factor& work, const Factor& waiting = first_cases(0, 1)) {
    std::vector<MeasuredCase> all;
    for (std::size_t index = 0; index < cases; ++index) {
      const std::vector<double> cpu = noisy_samples(random, work(index), noise, repetitions);
      MeasuredCase& each = all.emplace_back(timed_case("case" + std::to_string(index), cpu));
      for (double& wall : each.metrics.back().samples) wall *= waiting(index);
      each.metrics.push_back(
          {.name = "cpu_time", .use = Metric::kOnRequest, .samples = cpu, .stands_in_for = {"real_time"}});
    }
    return suite_of(all);
  }

  Comparison after(const Factor& work, const Factor& waiting = first_cases(0, 1)) {
    const Measurements before = file(first_cases(0, 1));
    return compare(before, file(work, waiting), {});
  }
};

}  // namespace

TEST_CASE("steady files show 20% in one case, a slowdown in wall time alone, and a whole suite's 25%") {
  for (const std::size_t repetitions : {1, 2, 3, 10}) {
    for (const std::size_t cases : {1, 8, 100}) {
      CAPTURE(repetitions, cases);
      Simulation steady{cases, repetitions, 0.01};
      CHECK(steady.after(first_cases(0, 1), first_cases(1, 1.6)).regressions() == 1);
      if (cases == 1 && repetitions < 3) continue;
      CHECK(steady.after(first_cases(1, 1.2)).regressions() == 1);
      CHECK(steady.after(first_cases(cases, 1.25)).regressions() == cases);
    }
  }
}

TEST_CASE("a real speed-up hides no slowdown, and nor does a new sleep in several cases") {
  Simulation steady{8, 3, 0.01};
  const Comparison mixed = steady.after([](std::size_t index) { return index == 0 ? 1.2 : index < 3 ? 0.6 : 1; });
  CHECK(mixed.regressions() == 1);
  CHECK(mixed.count(Verdict::kFaster) == 2);
  CHECK(steady.after(first_cases(0, 1), first_cases(4, 2)).regressions() == 4);
}

TEST_CASE("where cases waited for a core, CPU time is judged, unless a case sleeps or a figure is asked for") {
  Simulation busy{8, 3, 0.01};
  const Factor load = [&](std::size_t index) { return index == 7 ? 100 : 2 + busy.random.uniform(); };
  const Comparison comparison = busy.after(first_cases(1, 1.3), load);
  CHECK(comparison.regressions() == 2);
  CHECK(finding_of(comparison, "case0", "cpu_time").verdict == Verdict::kSlower);
  CHECK(finding_of(comparison, "case7", "real_time").verdict == Verdict::kSlower);
  CHECK(comparison.warnings.size() == 1);
  const Measurements file = busy.file(first_cases(0, 1), load);
  CHECK_NOTHROW(finding_of(compare(file, file, {.metrics = {"real_time"}}), "case0", "real_time"));
}

TEST_CASE("a swing in one case raises the bar for the others, but not past a doubling") {
  Simulation steady{8, 3, 0.01};
  Measurements before = steady.file(first_cases(0, 1));
  before.cases[5] = timed_case("case5", {1, 1.5, 1.5});
  const Finding open = finding_of(compare(before, steady.file(first_cases(1, 1.4)), {}), "case0", "real_time");
  CHECK(open.verdict == Verdict::kInconclusive);
  CHECK(open.sees_doubling);
  CHECK(open.note == "the files are unsteady, so it takes a change of 80%");
  CHECK(compare(before, steady.file(first_cases(1, 2)), {}).regressions() == 1);
}

TEST_CASE("independent noise is not taken for swings") {
  struct Kind {
    std::size_t repetitions;
    double noise;
    double factor;
  };
  // The tests alone, with no regard to swings, find each of these about 19 times in 20.
  for (const Kind& kind : {Kind{1, 0.05, 1.65}, {3, 0.05, 1.4}, {5, 0.1, 1.6}, {7, 0.02, 1.13}, {10, 0.05, 1.15}}) {
    CAPTURE(kind.repetitions);
    Simulation noisy{20, kind.repetitions, kind.noise};
    int found = 0;
    for (int trial = 0; trial < 20; ++trial) found += noisy.after(first_cases(1, kind.factor)).fails(false) ? 1 : 0;
    CHECK(found >= 17);
  }
}

}  // namespace beliefbench::tracking

#include <fmt/format.h>

#include <cmath>
#include <functional>

#include "beliefbench/tracking/comparison_report.hpp"
#include "support/catch.hpp"
#include "tracking/fixtures.hpp"

namespace beliefbench::tracking {
namespace {

using Cost = std::function<double(double n)>;

Comparison compare_growth(const Cost& before, const Cost& after, bool is_timed, const std::string& head = "dedupe/",
                          const std::string& tail = "") {
  Random random(1);
  const auto suite = [&](const Cost& cost) {
    std::vector<MeasuredCase> cases;
    for (const int n : {128, 256, 512, 1024, 2048}) {
      MeasuredCase& each =
          cases.emplace_back(timed_case(fmt::format("{}{}{}", head, n, tail), noisy_samples(random, cost(n), 0.01, 3)));
      if (!is_timed)
        each.metrics.back() = {"work", {"", "", Better::kLower, Noise::kWork}, Metric::kEverywhere, {cost(n)}};
    }
    return suite_of(cases);
  };
  const Measurements old_suite = suite(before);
  return compare(old_suite, suite(after), {});
}

double linear_cost(double n) {
  return n;
}

double steep_cost(double n) {
  return 128 * std::pow(n / 128, 1.9);
}

}  // namespace

TEST_CASE("a changed exponent is one finding, in timings and in counts") {
  for (const bool is_timed : {true, false}) {
    const Comparison worse = compare_growth(linear_cost, steep_cost, is_timed);
    CHECK(worse.regressions() == 1);
    CHECK_THAT(render_comparison(worse, Format::kText, false), HasText("dedupe grew as n^1.0, and now as n^1.9"));
    const Comparison better = compare_growth(steep_cost, linear_cost, is_timed);
    CHECK(better.regressions() == 0);
    CHECK(better.findings.back().verdict == Verdict::kBetter);
    CHECK(better.findings.back().note == "dedupe grew as n^1.9, and now as n^1.0");
  }
  CHECK(compare_growth(
            linear_cost, [](double n) { return n * std::log(n); }, false)
            .findings.back()
            .note == "dedupe grew as n^1.0, and now as n^1.2");
}

TEST_CASE("a constant factor, or one odd case, is no change of growth") {
  for (const bool is_timed : {true, false}) {
    CHECK(compare_growth(
              linear_cost, [](double n) { return 3 * n; }, is_timed)
              .regressions() == 5);
    const Comparison one = compare_growth(
        linear_cost, [](double n) { return n > 2000 ? 9 * n : n; }, is_timed);
    CHECK(one.regressions() == 1);
    CHECK_THAT(render_comparison(one, Format::kText, false), !HasText("grew"));
  }
}

TEST_CASE("a family's number may stand anywhere in the name, but not within a word") {
  const auto said = [](const std::string& head, const std::string& tail) {
    return compare_growth(linear_cost, steep_cost, false, head, tail).findings.back().note;
  };
  CHECK_THAT(said("product/", "/8"), HasText("product/n/8 grew as n^1.0"));
  CHECK_THAT(said("product/8/rows:", ""), HasText("product/8 grew as rows^1.0"));
  CHECK_THAT(said("sort<", ">"), HasText("sort<n> grew"));
  CHECK_THAT(said("sort ", ""), HasText("sort grew"));
  CHECK(said("sha", "").empty());
}

}  // namespace beliefbench::tracking

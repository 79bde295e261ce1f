#include <functional>
#include <nlohmann/json.hpp>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/numerics/random.hpp"
#include "beliefbench/results/column_spec.hpp"
#include "beliefbench/tracking/comparison_report.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"
#include "tracking/fixtures.hpp"

namespace beliefbench::tracking {
namespace {

Measurements suite_with_centres(Random& random, const std::vector<double>& centres, double noise, std::size_t count) {
  std::vector<MeasuredCase> cases;
  cases.reserve(centres.size());
  for (const double centre : centres) {
    cases.push_back(timed_case("case" + std::to_string(cases.size()), noisy_samples(random, centre, noise, count)));
  }
  return suite_of(cases);
}

Measurements study_with(const std::function<void(ResultRow&, RunRow&)>& change) {
  ResultRow row;
  row.construction = "gray";
  row.run = 0;
  row.case_id = "settings";
  row.target_hash = "content";
  row.status = Status::kOk;
  row.layers = 5;
  row.parameters = 100;
  row.error_tv = 1e-7;
  row.error_bound = 1e-9;
  row.eval_seconds = row.build_seconds = 1;
  row.peak_bytes = 100 << 20;
  RunRow run;
  run.cpu = "one CPU";
  run.compiler = "GCC 12";
  run.build_type = "Release";
  change(row, run);
  const testing::Sandbox sandbox;
  const std::filesystem::path file = sandbox.path("study.h5");
  write_results(file, {to_table(std::vector{row}), to_table(std::vector{run})});
  return read_measurements(file);
}

Comparison compare_study(const std::function<void(ResultRow&)>& change) {
  return compare(study_with([](ResultRow&, RunRow&) {}), study_with([&](ResultRow& row, RunRow&) { change(row); }), {});
}

}  // namespace

TEST_CASE("a regression needs both the threshold and the test") {
  Random random(1);
  const Measurements before = suite_with_centres(random, {1, 1, 1, 1}, 0.01, 10);
  Measurements after = suite_with_centres(random, {1.2, 1.05, 0.7, 1}, 0.01, 10);
  after.cases[3] = timed_case("case3", {0.7, 1.3, 1.6, 0.9, 1.5, 1.2, 0.8, 1.7, 0.95, 1.4});
  const Comparison comparison = compare(before, after, {});
  CHECK(finding_of(comparison, "case0", "real_time").verdict == Verdict::kSlower);
  CHECK(finding_of(comparison, "case0", "real_time").p_value <= 4.001 / 184756);
  CHECK(finding_of(comparison, "case1", "real_time").verdict == Verdict::kSame);
  CHECK(finding_of(comparison, "case2", "real_time").verdict == Verdict::kFaster);
  CHECK(finding_of(comparison, "case3", "real_time").verdict == Verdict::kInconclusive);
  CHECK(finding_of(comparison, "case3", "real_time").needed > 10);

  Criteria criteria;
  criteria.add_threshold("3%");
  criteria.add_threshold("e0$=0.3");
  const Comparison adjusted = compare(before, after, criteria);
  CHECK(finding_of(adjusted, "case0", "real_time").verdict == Verdict::kSame);
  CHECK(finding_of(adjusted, "case1", "real_time").verdict == Verdict::kSlower);
  for (const char* bad : {"10", "-5%", "0", "a=", "(=5%"}) CHECK_THROWS_AS(criteria.add_threshold(bad), InputError);
}

TEST_CASE("too few repetitions are inconclusive, the headline says so, and the number named is enough") {
  Random random(2);
  const auto with_repetitions = [&](std::size_t count, double centre) {
    return compare(suite_with_centres(random, std::vector(20, 1.0), 0.001, count),
                   suite_with_centres(random, std::vector(20, centre), 0.001, count), {});
  };
  const Comparison few = with_repetitions(6, 1.12);
  CHECK(few.count(Verdict::kInconclusive) == 20);
  CHECK(finding_of(few, "case0", "real_time").needed == 7);
  CHECK_FALSE(few.fails(false));
  CHECK(few.fails(true));
  for (const Format format : {Format::kText, Format::kMarkdown, Format::kJson}) {
    CHECK_THAT(render_comparison(few, format, false),
               HasText("20 of 20 timings could not be judged") && !HasText("No regression"));
  }
  CHECK(with_repetitions(7, 1.12).regressions() == 20);
  CHECK(with_repetitions(2, 1).count(Verdict::kInconclusive) == 20);
  CHECK(with_repetitions(3, 1).headline() == "No regression found in 20 cases.");
}

TEST_CASE("at any number of repetitions a doubled time is slower, and noise of 5% seldom is") {
  Random random(4);
  for (const std::size_t count : {1, 2, 3, 5, 8}) {
    for (const std::size_t cases : {1, 20, 100}) {
      CAPTURE(count, cases);
      const auto suite = [&](double first) {
        std::vector centres(cases, 1.0);
        centres[0] = first;
        return suite_with_centres(random, centres, 0.05, count);
      };
      int alarms = 0;
      for (int trial = 0; trial < (cases < 100 ? 60 : 10); ++trial)
        alarms += compare(suite(1), suite(1), {}).fails(false) ? 1 : 0;
      CHECK(alarms <= 1);
      for (int trial = 0; trial < 3; ++trial)
        CHECK(finding_of(compare(suite(1), suite(2), {}), "case0", "real_time").verdict == Verdict::kSlower);
    }
  }
}

TEST_CASE("heavy noise in many cases seldom raises an alarm") {
  Random random(3);
  int alarms = 0;
  for (int trial = 0; trial < 100; ++trial) {
    const Measurements before = suite_with_centres(random, std::vector(20, 1.0), 0.2, 8);
    if (compare(before, suite_with_centres(random, std::vector(20, 1.0), 0.2, 8), {}).fails(false)) ++alarms;
  }
  CHECK(alarms <= 3);
}

TEST_CASE("figures without noise are judged at once") {
  CHECK_FALSE(compare_study([](ResultRow&) {}).fails(false));
  CHECK(compare_study([](ResultRow& row) { ++row.parameters; }).fails(false));
  CHECK(compare_study([](ResultRow& row) { ++row.layers; }).fails(false));
  CHECK(compare_study([](ResultRow& row) { --row.layers; }).count(Verdict::kBetter) == 1);
  CHECK(compare_study([](ResultRow& row) { row.status = Status::kUnresolved; }).fails(false));
  CHECK(compare_study([](ResultRow& row) {
          row.status = Status::kTimeout;
          row.target_hash.clear();
        }).count(Verdict::kWorse) == 1);
  CHECK(compare_study([](ResultRow& row) { row.error_tv += 2.1e-9; }).fails(false));
  CHECK_FALSE(compare_study([](ResultRow& row) { row.error_tv += 1.9e-9; }).fails(false));
  CHECK(compare_study([](ResultRow& row) { row.peak_bytes = 111 << 20; }).fails(false));
  CHECK_FALSE(compare_study([](ResultRow& row) { row.peak_bytes = 109 << 20; }).fails(false));
}

TEST_CASE("a study's figures are the columns that are declared to be compared, as they describe themselves") {
  const MeasuredCase measured = study_with([](ResultRow&, RunRow&) {}).cases.at(0);
  for (const ColumnSpec* spec : column_specs()) {
    CAPTURE(spec->name);
    const Metric* metric = measured.find(spec->name);
    if (metric == &measured.status()) continue;
    REQUIRE((metric == nullptr) == (spec->compared == ColumnSpec::kNever));
    if (metric == nullptr) continue;
    CHECK(metric->quantity == spec->quantity());
    CHECK(spec->better != Better::kNeither);
    CHECK((metric->use == Metric::kOnRequest) == (spec->compared == ColumnSpec::kOnRequest));
  }
}

TEST_CASE("a case that cannot exist on either side is listed only in JSON") {
  const Measurements study = study_with([](ResultRow& row, RunRow&) { row.status = Status::kUnsupported; });
  CHECK_THAT(render_comparison(compare(study, study, {}), Format::kText, false), !HasText("unsupported"));
  CHECK_THAT(render_comparison(compare(study, study, {}), Format::kJson, false), HasText("unsupported"));
}

TEST_CASE("a case is its workload, not its name") {
  CHECK(compare_study([](ResultRow& row) { row.target = "renamed.csv"; }).common_cases == 1);
  CHECK_THROWS_AS(compare_study([](ResultRow& row) { row.target_hash = "other"; }), InputError);
  CHECK_THROWS_AS(compare_study([](ResultRow& row) { row.case_id = "other"; }), InputError);

  const MeasuredCase kept = timed_case("kept", std::vector(8, 1.0));
  const Measurements both = suite_of({kept, timed_case("gone", {1})});
  CHECK_FALSE(compare(both, suite_of({kept}), {}).fails(false));
  CHECK(compare(both, suite_of({kept}), {}).fails(true));
  CHECK_FALSE(compare(suite_of({kept}), both, {}).fails(true));
  CHECK_THROWS_AS(compare(both, both, {.metrics = {"real_tme"}}), InputError);
}

TEST_CASE("a comparison is blind if it could not have seen a doubling in over half of the old cases") {
  Random random(5);
  const Measurements all = suite_with_centres(random, std::vector(20, 1.0), 0.01, 1);
  const auto against_first = [&](std::ptrdiff_t count) {
    return compare(all, suite_of({all.cases.begin(), all.cases.begin() + count}), {});
  };
  CHECK_FALSE(against_first(10).is_blind());
  CHECK(against_first(9).is_blind());
  CHECK_THAT(against_first(1).headline(), HasText("blind") && HasText("19 of 20 cases"));
  CHECK_FALSE(compare(suite_of({all.cases[0]}), all, {}).is_blind());
  CHECK_FALSE(compare(all, suite_of({timed_case("case0", {3})}), {}).is_blind());

  // A count beside a timing does not make up for it.
  MeasuredCase wild = timed_case("wild", {1, 3, 9});
  wild.metrics.push_back(count_of("parameters", 5));
  CHECK(compare(suite_of({wild}), suite_of({wild}), {}).is_blind());
  CHECK_FALSE(compare(suite_of({wild}), suite_of({wild}), {.metrics = {"parameters"}}).is_blind());
}

TEST_CASE("a study whose rows waited for a core is judged by its CPU time") {
  const auto study = [](double wall, double cpu, int waited) {
    return study_with([&](ResultRow& row, RunRow&) {
      row.eval_seconds = wall;
      row.cpu_seconds = cpu;
      row.waited_for_core = waited;
    });
  };
  CHECK_FALSE(compare(study(1, 2, 0), study(3, 2, 1), {}).fails(false));
  CHECK(
      finding_of(compare(study(1, 2, 0), study(5, 4, 1), {}), study(1, 2, 0).cases.at(0).name, "cpu_seconds").verdict ==
      Verdict::kSlower);
  CHECK(compare(study(1, 2, 0), study(3, 2, 0), {}).regressions() == 1);
}

TEST_CASE("another CPU, compiler or build type gets a warning") {
  const Measurements usual = study_with([](ResultRow&, RunRow&) {});
  CHECK(compare(usual, usual, {}).warnings.empty());
  for (const auto field : {&RunRow::cpu, &RunRow::compiler, &RunRow::build_type}) {
    const Comparison comparison = compare(usual, study_with([&](ResultRow&, RunRow& run) { run.*field = "odd"; }), {});
    REQUIRE(comparison.warnings.size() == 1);
    CHECK(comparison.warnings[0].find("'odd' now") != std::string::npos);
  }
}

TEST_CASE("the times that are shown agree with their ratio on a machine with two speeds") {
  // The medians are 1 and 8; without the least and the greatest, the geometric means are 2 and 4.
  const Comparison comparison =
      compare(suite_of({timed_case("a", {1, 1, 1, 8, 8})}), suite_of({timed_case("a", {1, 1, 8, 8, 8})}), {});
  const nlohmann::json row = nlohmann::json::parse(render_comparison(comparison, Format::kJson, false))["rows"].back();
  CHECK(row["old"].get<double>() == Approx(2));
  CHECK(row["new"].get<double>() == Approx(4));
  CHECK(row["ratio"].get<double>() == Approx(2));
  CHECK_THAT(render_comparison(comparison, Format::kText, false), HasText("2.00 s  4.00 s"));
}

TEST_CASE("Markdown leads with the outcome and keeps names as text") {
  const Comparison comparison = compare(suite_of({timed_case("a|<b>", std::vector(8, 1.0))}),
                                        suite_of({timed_case("a|<b>", std::vector(8, 2.0))}), {});
  const std::string text = render_comparison(comparison, Format::kMarkdown, false);
  CHECK(text.starts_with("**1 regression in 1 case.**"));
  CHECK(text.find("a|") == std::string::npos);
  CHECK(text.find("<b>") == std::string::npos);
}

TEST_CASE("in a comment on GitHub, a name mentions nobody and links nowhere") {
  const Measurements suite = suite_of({timed_case("@all #2 http://x www.y :tada: ns::fast::sort/n:10/k:2", {1})});
  const std::string text = render_comparison(compare(suite, suite, {}), Format::kMarkdown, false);
  CHECK(text.find("@&#8203;all \\#&#8203;2 http:&#8203;//x www&#8203;.y :&#8203;tada: ns::fast::sort/n:10/k:2") !=
        std::string::npos);
}

}  // namespace beliefbench::tracking

#include <cmath>

#include "made_up_results.hpp"
#include "reporting/power_law.hpp"
#include "reporting/study_figures.hpp"
#include "support/catch.hpp"

using namespace beliefbench;
using testing::MadeUpResults;

TEST_CASE("a power law's interval is Student's") {
  // By hand: the slope is 0.8, its standard error sqrt(0.18), and t at 97.5% with 2 degrees of freedom 4.302653.
  const auto law = reporting::fit_power_law(
      {{1, 1}, {std::exp(1), std::exp(2)}, {std::exp(2), std::exp(1)}, {std::exp(3), std::exp(3)}});
  CHECK(law.exponent == Approx(0.8));
  CHECK(law.coefficient == Approx(std::exp(0.3)));
  CHECK(law.reach == Approx(4.302653 * std::sqrt(0.18)));
  CHECK(law.r_squared == Approx(0.64));
  CHECK(std::isnan(reporting::fit_power_law({{1, 1}, {2, 2}, {2, 3}}).exponent));
}

TEST_CASE("time is fitted within one method, above the floor, and counts are never fitted") {
  MadeUpResults study;
  for (int n = 2; n <= 9; ++n) {
    const double size = 1 << n;
    ResultRow& row = study.add("gray", n, 1 << n, n == 2 ? 9e-4 : n <= 5 ? size * size : size / 10);
    row.method = n <= 5 ? "dense" : "lazy";
    row.parameter_formula = "2^n";
  }
  const auto fits = study.json_rows({.view = "fits"});
  REQUIRE(fits.size() == 2);
  CHECK(fits[0]["method"] == "dense");
  CHECK(fits[0]["sizes"] == 3);
  CHECK(fits[0]["exponent"].get<double>() == Approx(2));
  CHECK(fits[1]["exponent"].get<double>() == Approx(1));
  CHECK(fits[1]["coefficient"].get<double>() == Approx(0.1));
  const auto formulas = study.json_rows({.view = "formulas"});
  REQUIRE(formulas.size() == 1);
  CHECK(formulas[0]["parameter_formula"] == "2^n");
}

TEST_CASE("speed-up and efficiency are against the fewest threads") {
  MadeUpResults study;
  study.add("gray", 4, 84, 2).threads = 8;
  study.add("gray", 4, 84, 6).threads = 2;
  const auto rows = study.json_rows({.view = "threads"});
  CHECK(rows.at(1)["speed_up"] == 3);
  CHECK(rows.at(1)["efficiency"] == 0.75);
  CHECK_THAT(study.table(), HasText("75%") && HasText("More threads than cores."));
}

TEST_CASE("the minimal sharpness stands beside the usual one") {
  MadeUpResults study;
  study.add("gray", 4, 84).sharpness = 17;
  study.add("gray", 4, 84).sharpness = 14.5;
  study.rows.back().asked_sharpness = "minimal";
  const auto row = study.json_rows({.view = "sharpness"}).at(0);
  CHECK(row["sharpness"] == 14.5);
  CHECK(row["auto_sharpness"] == 17);
}

TEST_CASE("no line leads from an exact network to its smoothed twin") {
  MadeUpResults study;
  study.add("gray", 8, 2000).budget = 5000;
  ResultRow& smoothed = study.add("gray", 8, 2000);
  smoothed.error_tv = 0.1;
  smoothed.status = Status::kAboveTolerance;
  smoothed.pseudocount = 0.03;
  smoothed.pseudocount_from_validation = 1;
  const reporting::Digest digest(study.results(), {});
  const std::vector<Curve> curves = reporting::tradeoff_figures(digest).at(0).panels.at(0).curves;
  CHECK(curves.at(0).points.size() == 1);
  CHECK(curves.at(1).name == curves.at(0).name);
  CHECK(curves.at(1).points.at(0).y == 0.1);
}

TEST_CASE("the Pareto front takes in budgets and fits, and marks a curve that was cut short") {
  MadeUpResults study;
  const auto add = [&](const char* name, int budget, int parameters, double error, double likelihood) -> ResultRow& {
    ResultRow& row = study.add(name, 8, parameters);
    row.budget = budget;
    row.error_tv = error;
    row.test_log_likelihood = likelihood;
    row.test_hash = "t";
    row.status = error > row.tolerance ? Status::kAboveTolerance : Status::kOk;
    return row;
  };
  add("montufar-fixed", -1, 50, 0.01, -1);  // Built to be exact and missed, so it is not ranked.
  add("gray", 100, 90, 0.5, -7);
  add("gray", 1000, 900, 0.2, -6.5);
  add("gray", -1, 2000, 1e-7, -9);
  add("rbm:10", -1, 98, 0.2, -6).message = "not cut short, whatever words a remark uses";
  add("rbm:2", -1, 26, 0.6, -6.8);
  ResultRow& stopped = add("shallow:3", -1, 90, 0.55, -8);
  stopped.cut_short_by = SearchLimit::kTime;
  stopped.message = "cut short by the limit of 5 s";
  add("dbn:2", -1, 99, NAN, NAN).status = Status::kTimeout;

  std::map<std::string, std::vector<nlohmann::json>> by_column;
  for (const auto& row : study.json_rows({.view = "pareto"})) {
    for (const auto& item : row.items()) by_column[item.key()].push_back(item.value());
  }
  using List = std::vector<nlohmann::json>;
  CHECK(by_column["parameters"] == List{50, 90, 900, 2000, 99, 26, 98, 90});
  CHECK(by_column["on_error_front"] == List{nullptr, true, false, true, nullptr, true, true, false});
  CHECK(by_column["on_test_front"] == List{nullptr, false, false, false, nullptr, true, true, false});
  CHECK(by_column["cut_short"] == List{false, false, false, false, true, false, false, true});
  CHECK(by_column["curve"][5] == "fitted rbm");
  CHECK_THAT(study.table(), HasText("Pareto front") && HasText("short at shallow:3: cut short by the limit of 5 s"));

  const Page page = results_report(study.results(), "");
  const Figure& figure = page.sections.at(0).figures.at(0);
  REQUIRE(figure.panels.size() == 2);
  CHECK(figure.panels[0].curves.at(4).name == "fitted shallow (cut short)");
  CHECK(figure.panels[0].curves.back().points.size() == 4);
}

TEST_CASE("the report's main figure has the medians, and rings what is not ranked") {
  MadeUpResults study;
  study.add("gray", 2, 14, 1);
  study.add("gray", 2, 14, 3).repetition = 1;
  study.add("gray", 3, 45).status = Status::kAboveTolerance;
  const Page page = results_report(study.results(), "");
  const Figure& main = page.sections.at(0).figures.at(0);
  CHECK(main.name == "main");
  const std::vector<PlotPoint>& times = main.panels.at(2).curves.at(0).points;
  REQUIRE(times.size() == 2);
  CHECK(std::vector{times[0].x, times[0].y, times[0].low, times[0].high} == std::vector{2.0, 2.0, 1.0, 3.0});
  CHECK_FALSE(times[0].ringed);
  CHECK(times[1].ringed);
}

TEST_CASE("a figure draws a limited number of curves, and says so, while the tables have them all") {
  MadeUpResults study;
  for (int index = 0; index < 300; ++index) study.add(fmt::format("file:{}.h5", index), 4, 100 + index);
  const Page page = results_report(study.results(), "");
  const Figure& main = page.sections.at(0).figures.at(0);
  CHECK(main.panels.at(0).curves.size() == 41);
  CHECK(main.panels.at(0).curves.back().name == "lower bound");
  CHECK_THAT(main.caption, HasText("the first 40 of 300 curves"));
  CHECK(page.opening.at(1).sheets.at(0).rows.size() == 300);
}

TEST_CASE("a featured column gets a figure, with its declared label, unit and direction") {
  MadeUpResults study;
  for (const int n : {2, 3}) study.add("gray", n, 14).test_log_likelihood = -n;
  const reporting::Digest digest(study.results(), {});
  const Panel panel = reporting::growth_figures(digest, reporting::kOutputs).at(2).panels.at(0);
  CHECK(panel.y.title == "test log-likelihood (nats a sample)");
  CHECK_FALSE(panel.y.logarithmic);
  CHECK(panel.curves.at(0).points.at(1).y == -3);
}

TEST_CASE("one test file makes one curve, though its hash changes with n") {
  MadeUpResults study;
  study.add("gray", 2, 14).test_hash = "two columns";
  study.add("gray", 3, 51).test_hash = "three columns";
  const Page page = results_report(study.results(), "");
  CHECK(page.sections.at(0).figures.at(0).panels.at(0).curves.at(0).points.size() == 2);
}

TEST_CASE("a file without rows gives an empty table and report") {
  const MadeUpResults study;
  CHECK(study.table() == "There are no rows yet.\n");
  CHECK(study.json_rows().empty());
  CHECK(results_report(study.results(), "").sections.empty());
}

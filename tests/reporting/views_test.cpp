#include <array>
#include <cmath>
#include <random>

#include "made_up_results.hpp"
#include "reporting/growth.hpp"
#include "reporting/study_figures.hpp"
#include "support/catch.hpp"

using namespace beliefbench;
using testing::MadeUpResults;

TEST_CASE("the interval of a cost's growth holds the true rate, whatever the fixed cost") {
  const int sizes = GENERATE(4, 10);
  const double fixed = GENERATE(0.0, 10.0);
  CAPTURE(sizes, fixed);
  std::mt19937 random(1);
  std::normal_distribution noise(0.0, 0.1);
  int shown = 0;
  int held = 0;
  double sum = 0;
  for (int trial = 0; trial < 300; ++trial) {
    reporting::Observations costs;
    for (int size = 0; size < sizes; ++size) {
      const double x = 9.0 * size / (sizes - 1);
      costs.push_back({x, (fixed + std::exp2(x)) * std::exp(noise(random))});
    }
    const auto growth = reporting::growth_of_cost(costs, {0.1});
    if (!growth) continue;
    ++shown;
    held += growth->low <= 1 && growth->high >= 1 ? 1 : 0;
    sum += growth->rate;
  }
  CHECK(shown > 270);
  CHECK(held > 0.93 * shown);
  CHECK(sum / shown == Approx(1).margin(0.02));
}

TEST_CASE("the interval of a cost that bends holds the rate at both ends") {
  reporting::Observations costs;
  for (int x = 0; x < 8; ++x) costs.push_back({1.0 * x, std::exp2(x <= 3 ? 1.5 * x : x + 1.5)});
  const auto growth = reporting::growth_of_cost(costs, {0.02}).value_or(reporting::Growth());
  CHECK(growth.low <= 1.0001);
  CHECK(growth.high >= 1.375);
}

TEST_CASE("growth is given for a bit of n and of k, and fixed costs do not flatten it") {
  MadeUpResults study;
  for (int n = 2; n <= 12; ++n) {
    for (int k = 0; k <= 2; ++k) {
      const std::int64_t size = (std::int64_t{n} << n) * std::array{1, 3, 9}.at(k);
      ResultRow& row = study.add("gray", n, size, 0.05 + 1e-4 * std::exp2(n));
      row.k = k;
      row.layers = 1 << (n / 2);
      row.peak_bytes = 15'000'000 + (8'000 << n);
      row.waited_for_core = n == 11 ? 1 : 0;
    }
  }
  const auto rows = study.json_rows({.view = "growth"});
  REQUIRE(rows.size() == 3 + 11);
  const auto is_near = [](const nlohmann::json& value, double expected) {
    return value.get<double>() == Approx(expected);
  };
  CHECK(rows[0]["bit"] == "n");
  CHECK(rows[0]["least_bits"] == 5);
  CHECK(is_near(rows[0]["parameters_factor"], 2 * std::pow(12.0 / 5, 1.0 / 7)));
  CHECK(is_near(rows[0]["parameters_factor_low"], 2 * 12.0 / 11));
  CHECK(is_near(rows[0]["parameters_factor_high"], 2 * 6.0 / 5));
  CHECK(is_near(rows[0]["seconds_factor"], 2));
  CHECK(is_near(rows[0]["peak_bytes_factor"], 2));
  CHECK(rows[13]["bit"] == "k");
  CHECK(is_near(rows[13]["parameters_factor"], 3));
  CHECK(rows[13]["peak_bytes_factor"].is_null());
  CHECK_THAT(study.table({.view = "growth"}),
             HasText("0  5–12") && HasText("0–2    12") && HasText("1.49 (1.00–2.00)") && HasText("busy machine"));
  CHECK_THROWS_WITH(study.table({.view = "growth", .filters = {"n=2,3", "k=0"}}), HasText("three values of n or of k"));
}

TEST_CASE("the input layer that k = 0 lacks is no growth in k") {
  MadeUpResults study;
  for (int k = 0; k <= 3; ++k) {
    ResultRow& row = study.add("montufar-fixed", 4, 100 << k);
    row.k = k;
    row.layers = k == 0 ? 2 : 3;
  }
  const auto rows = study.json_rows({.view = "growth"});
  CHECK(rows.at(0)["least_bits"] == 1);
  CHECK(rows.at(0)["layers_factor_high"] == 1);
}

TEST_CASE("a cost is fitted within one method, and only where it grows") {
  MadeUpResults study;
  for (int n = 2; n <= 9; ++n) {
    const double size = 1 << n;
    ResultRow& row = study.add("gray", n, 1 << n, n <= 5 ? size * size : 2 + size / 10);
    row.method = n <= 5 ? "dense" : "lazy";
    row.peak_bytes = 15'000'000 + (1'000 << n);
    row.parameter_formula = "2^n";
  }
  const auto fits = study.json_rows({.view = "fits"});
  REQUIRE(fits.size() == 2);
  CHECK(fits[0]["method"] == "dense");
  CHECK(fits[0]["sizes"] == 4);
  CHECK(fits[0]["exponent"].get<double>() == Approx(2));
  CHECK(fits[1]["exponent"].get<double>() == Approx(1));
  CHECK(fits[1]["coefficient"].get<double>() == Approx(0.1));
  CHECK(fits[1]["fixed_cost"].get<double>() == Approx(2));
  CHECK(study.json_rows({.view = "fits", .filters = {"n=2,3"}}).empty());
  const auto formulas = study.json_rows({.view = "formulas"});
  REQUIRE(formulas.size() == 1);
  CHECK(formulas[0]["parameter_formula"] == "2^n");
}

TEST_CASE("a ratio of times is marked if either was taken on a busy machine") {
  MadeUpResults study;
  study.add("gray", 4, 84, 2).waited_for_core = 1;
  study.add("gray", 4, 84, 1).threads = 2;
  study.add("tree", 4, 44, 1);
  CHECK_THAT(study.json_rows({.view = "threads"}).at(1)["notes"].dump(), HasText("busy machine"));
  CHECK_THAT(study.json_rows({.filters = {"threads=1"}, .baseline = "gray"}).at(1)["notes"].dump(),
             HasText("busy machine"));
}

TEST_CASE("LaTeX sets our formulas as mathematics, and users' words as text") {
  MadeUpResults study;
  ResultRow& row = study.add("my 2^n", 4, 84);
  row.target = "x - y";
  row.status = Status::kFailed;
  row.message = "p = 3 in line 2";
  TableOptions options{.format = Format::kLatex, .caption = "n = 4"};
  CHECK_THAT(study.table(options), HasText("\\caption{n = 4}") && HasText("target x - y, tolerance $10^{-6}$") &&
                                       HasText("failed: p = 3 in") && HasText("$k$ & $n$ &") && !HasText("2^{n}"));
  options.latex_caption = "$n = 4$";
  CHECK_THROWS_WITH(study.table(options), HasText("not both"));
  options.caption.reset();
  options.notes = false;
  CHECK_THAT(study.table(options), HasText("\\caption{$n = 4$}") && !HasText("[a]") && !HasText("p = 3"));
  options.format = Format::kText;
  CHECK_THROWS_WITH(study.table(options), HasText("`latex_caption` needs the format latex"));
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

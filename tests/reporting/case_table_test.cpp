#include "beliefbench/model/errors.hpp"
#include "beliefbench/reporting/results_table.hpp"
#include "beliefbench/results/results.hpp"
#include "made_up_results.hpp"
#include "support/catch.hpp"

using namespace beliefbench;
using testing::MadeUpResults;

namespace {

// At k = 1: gray at n = 2 is an extension, Theorem 8's network misses at n = 3, and gray at n = 3 was too large.
MadeUpResults study_with_every_note() {
  MadeUpResults study;
  study.add("gray", 2, 40).size_origin = SizeOrigin::kExtension;
  study.add("montufar-fixed", 2, 20).hidden_units = 3;
  study.add("montufar-fixed", 3, 50).hidden_units = 7;
  for (const int n : {2, 3}) {
    ResultRow& row = study.add("montufar-trainable", n, 10);
    row.size_origin = SizeOrigin::kRefuted;
    row.size_note = "Theorem 8 is false";
    if (n == 3) row.status = Status::kAboveTolerance;
  }
  ResultRow& large = study.add("gray", 3, 150, NAN);
  large.status = Status::kTooLarge;
  large.message = "needs 9 GiB";
  large.error_tv = large.error_bound = NAN;
  for (ResultRow& row : study.rows) row.k = 1;
  return study;
}

}  // namespace

TEST_CASE("constructions stand side by side, and a case that was not run says so") {
  MadeUpResults study;
  study.add("gray", 3, 45, 0.002);
  study.add("gray", 2, 14, 0.001);
  study.add("montufar-fixed", 2, 11, 0.5);
  CHECK(study.table({.columns = {"parameters", "seconds"}}) ==
        "Size, cost: target dirichlet, tolerance 1e-6, 1 thread\n\n"
        "      montufar-fixed   gray ----------\n"
        "k  n   params    time  params     time\n"
        "-  -  -------  ------  ------  -------\n"
        "0  2       11  500 ms      14  1.00 ms\n"
        "0  3  not run       -      45  2.00 ms\n\n"
        "time: build and evaluate.\n"
        "Feed-forward: montufar-fixed.\n"
        "With an RBM on top: gray.\n"
        "Machine: CPU of machine-1.\n");
  const auto rows = study.json_rows({.pivot = "construction"});
  CHECK(rows.at(1)["gray.parameters"] == 45);
  CHECK(rows.at(1)["montufar-fixed.parameters"].is_null());
}

TEST_CASE("every format and layout notes kinds, extensions, misses and gaps") {
  const MadeUpResults study = study_with_every_note();
  for (const char* format : {"text", "markdown", "csv", "json", "latex", "html"}) {
    for (const char* pivot : {"construction", "none"}) {
      for (const std::vector<std::string>& columns : {std::vector<std::string>{}, {"seconds"}}) {
        CHECK_THAT(study.table({.format = parse_format(format), .columns = columns, .pivot = pivot}),
                   HasText("Feed-forward: montufar-fixed, montufar-trainable.") &&
                       (HasText("0: gray.") || HasText("0$: gray.")) && HasText("extension of the paper") &&
                       HasText("Above the tolerance") && HasText("Theorem 8 is false.") &&
                       HasText("too-large: needs 9 GiB"));
      }
    }
  }
}

TEST_CASE("seeds and repetitions give a median and a spread") {
  MadeUpResults study;
  study.add("gray", 4, 84, 1);
  study.add("gray", 4, 84, 2).repetition = 1;
  study.add("gray", 4, 84, 3).seed = 2;
  study.add("gray", 4, 84, 100).seed = 3;
  ResultRow& stopped = study.add("gray", 4, 84, 600);
  stopped.seed = 4;
  stopped.status = Status::kTimeout;

  const auto row = study.json_rows().at(0);
  CHECK(row["measured_rows"] == 4);
  CHECK(row["seconds"] == 2.5);
  CHECK(row["seconds_min"] == 1);
  CHECK(row["seconds_max"] == 100);
  CHECK(row["seconds_mad"] == 1);
  CHECK_THAT(study.table(), HasText("2.50 s ±40%") && HasText("were not measured") && HasText("timeout"));
  CHECK_THAT(study.table({.spread = "range"}), HasText("2.50 s (1.00 s to 100 s)"));
}

TEST_CASE("unlike rows are never pooled") {
  MadeUpResults study;
  const auto add = [&]() -> ResultRow& {
    ResultRow& row = study.add("gray", 4, 84);
    row.seed = static_cast<std::int64_t>(study.rows.size());
    return row;
  };
  add();
  add().target = "dirichlet:0.1";
  add().tolerance = 1.0001e-6;
  add().threads = 2;
  add().budget = 100;
  add().asked_sharpness = "minimal";
  add().asked_method = "dense";
  add().resolution = 1e-9;
  add().test_hash = "t";
  for (const char* content : {"before the edit", "after it"}) {
    ResultRow& row = add();
    row.target = "data.csv";
    row.target_hash = content;
  }
  study.add_run("build-1", "machine-2");
  add();
  CHECK(study.json_rows().size() == study.rows.size());
}

TEST_CASE("the seeds of a generator are pooled though their contents differ") {
  MadeUpResults study;
  study.add("gray", 4, 84).target_hash = "first";
  study.add("gray", 4, 84).target_hash = "second";
  study.rows.back().seed = 2;
  CHECK(study.json_rows().size() == 1);
}

TEST_CASE("a file that was renamed between runs is one target") {
  MadeUpResults study;
  for (const char* name : {"old.csv", "new.csv"}) {
    ResultRow& row = study.add("gray", 4, 84);
    row.repetition = static_cast<std::int64_t>(study.rows.size());
    row.target = name;
    row.target_hash = "same";
  }
  CHECK(study.json_rows().at(0)["measured_rows"] == 2);
}

TEST_CASE("two cases that no column tells apart are not pooled") {
  MadeUpResults study;
  study.add("gray", 4, 84, 10).pseudocount = 0;
  study.add("gray", 4, 84, 1).pseudocount = 0.3;
  CHECK(study.json_rows().at(0)["seconds"] == 1);
}

TEST_CASE("a pseudocount that validation chose does not hide one that was given") {
  MadeUpResults study;
  for (const int is_chosen : {0, 1}) {
    ResultRow& row = study.add("gray", 4, 84);
    row.validation_hash = "v";
    row.pseudocount_from_validation = is_chosen;
    row.pseudocount = is_chosen * 0.3;
  }
  CHECK(study.json_rows().size() == 2);
}

TEST_CASE("only the newest build counts, unless a filter asks for another") {
  MadeUpResults study;
  study.add("gray", 4, 84, 10);
  study.add("gray", 4, 84, 10).seed = 2;
  study.add_run("build-2", "machine-1");
  study.add("gray", 4, 84, 1);
  CHECK(study.json_rows().at(0)["seconds_max"] == 1);
  CHECK_THAT(study.table(), HasText("left out for newer ones: 2."));
  CHECK(study.json_rows({.filters = {"build_id=build-1"}}).at(0)["measured_rows"] == 2);
  CHECK(results_rows(study.results()).rows.size() == 3);
}

TEST_CASE("a changed construction replaces its rows only on the targets and sizes that it was measured on") {
  MadeUpResults study;
  study.add("file:net.h5", 2, 14).construction_hash = "first";
  study.add("file:net.h5", 3, 40).construction_hash = "first";
  study.add("file:net.h5", 3, 41).construction_hash = "first";
  study.rows.back().target = "ising";
  study.add_run("build-1", "machine-1");
  study.add("file:net.h5", 3, 45).construction_hash = "second";
  const auto rows = study.json_rows();
  REQUIRE(rows.size() == 3);
  for (const auto& row : rows) {
    CHECK(row["parameters"] != 40);
    CHECK((row.dump().find("earlier version") == std::string::npos) == (row["parameters"] == 45));
  }
  CHECK_THAT(study.table(), HasText("left out for newer ones: 1."));
  CHECK_THAT(study.table({.view = "summary", .filters = {"n=2"}}), HasText("has changed since"));
}

TEST_CASE("the seeds of two runs are not pooled if the construction may have changed between them") {
  MadeUpResults study;
  study.add("mine", 4, 84, 10).seed = 2;
  study.add_run("build-1", "machine-1");
  study.add("mine", 4, 84, 1);
  CHECK(study.json_rows().at(0)["seconds_max"] == 10);
  for (ResultRow& row : study.rows) row.construction_hash = "code?";
  CHECK(study.json_rows().at(0)["seconds_max"] == 1);
}

TEST_CASE("a figure that the error bound does not support is empty, with the reason") {
  MadeUpResults study;
  for (const int budget : {10, 20}) {
    ResultRow& row = study.add("gray", 4, budget);
    row.budget = budget;
    row.test_hash = "t";
    row.error_kl = NAN;
  }
  CHECK(study.json_rows().at(0).at("test_log_likelihood").is_null());
  study.rows[0].test_log_likelihood = -3;
  const auto rows = study.json_rows({.view = "pareto"});
  CHECK(rows.at(0)["on_test_front"] == true);
  CHECK(rows.at(1)["on_test_front"].is_null());
  for (const char* name : {"error_kl", "test_log_likelihood"})
    CHECK_THAT(study.table({.columns = {name}}), HasText("the error bound does not support it") && !HasText("nan"));
  CHECK(results_report(study.results(), "").sections.at(0).figures.at(1).panels.at(0).curves.back().points.size() == 1);
}

TEST_CASE("people get a limit's first messages and every failure's, whatever their words") {
  MadeUpResults study;
  for (int n = 1; n <= 6; ++n) {
    ResultRow& row = study.add("gray", n, 10);
    row.status = n <= 3 ? Status::kTooLarge : Status::kFailed;
    row.message = fmt::format("code {}", n);
  }
  CHECK_THAT(study.table(), HasText("too-large: code 2") && !HasText("code 3") && HasText("the column 'message'") &&
                                HasText("failed: code 4") && HasText("failed: code 6"));
  CHECK_THAT(study.table({.format = Format::kCsv}), HasText("too-large: code 3"));
}

TEST_CASE("a column that a user added can be shown") {
  MadeUpResults study;
  study.add("gray", 4, 84);
  study.add("gray", 4, 84).seed = 2;
  Results results = study.results();
  results.results.columns.push_back({"watts", Column::Reals{10, 20}});
  results.results.columns.push_back({"remark", Column::Texts{"warm", "cold"}});
  CHECK_THAT(results_table(results, {.columns = {"watts", "remark"}}), HasText("15.0 ±33%") && HasText("cold; warm"));
}

TEST_CASE("ratios leave out what missed the tolerance, and Theorem 8's size even where it did not") {
  MadeUpResults study = study_with_every_note();
  const auto rows = study.json_rows({.baseline = "montufar-fixed", .lower_bound = true});
  // At each n the order is montufar-fixed, montufar-trainable, gray.
  CHECK(rows[0]["parameters_over_bound"] == 20.0 / 6);
  CHECK(rows[0]["size_over_bound"] == 1);
  CHECK(rows[2]["parameters_over_baseline"] == 2);
  CHECK(rows[5]["parameters_over_baseline"] == 3);
  CHECK(rows[5]["seconds_over_baseline"].is_null());
  for (const int index : {1, 4}) {
    CHECK(rows[index]["ranked"] == false);
    CHECK(rows[index]["parameters_over_baseline"].is_null());
    CHECK(rows[index]["parameters_over_bound"].is_null());
  }
  for (const auto& row : study.json_rows({.baseline = "montufar-trainable"})) {
    CHECK(row["parameters_over_baseline"].is_null());
  }
  study.rows[0].status = Status::kAboveTolerance;
  CHECK(study.json_rows({.baseline = "montufar-fixed"})[2]["parameters_over_baseline"].is_null());
}

TEST_CASE("a count beyond a double's digits stays exact") {
  MadeUpResults study;
  study.add("gray", 56, 9007199254740993).status = Status::kTooLarge;
  CHECK_THAT(study.table(), HasText("9007199254740993"));
}

TEST_CASE("filters choose rows") {
  MadeUpResults study = study_with_every_note();
  study.add("rbm:8", 5, 53).target = "a, b.csv";
  const auto count = [&](const RowFilters& filters) { return results_rows(study.results(), filters).rows.size(); };
  CHECK(count({"construction=gray, montufar-fixed"}) == 4);
  CHECK(count({"construction=rbm:"}) == 1);
  CHECK(count({"n = 3..4,5", "status!=ok"}) == 2);
  CHECK(count({"parameters>=50"}) == 3);
  CHECK(count({"parameters<20"}) == 2);
  CHECK(count({"error_tv=none"}) == 1);
  CHECK(count({"tolerance=0.000001"}) == 7);
  CHECK(count({"target=a, b.csv"}) == 1);
  CHECK(count({"target=dirichlet:1"}) == 6);
  CHECK(study.table({.filters = {"n>9"}}) == "No row meets the filters.\n");
}

TEST_CASE("a mistaken option names its cause") {
  const MadeUpResults study = study_with_every_note();
  CHECK_THROWS_WITH(study.table({.filters = {"paramters>3"}}), HasText("did you mean 'parameters'"));
  CHECK_THROWS_WITH(study.table({.filters = {"construction=grey"}}), HasText("did you mean 'gray'"));
  CHECK_THROWS_WITH(study.table({.filters = {"n"}}), HasText("COLUMN=VALUES"));
  CHECK_THROWS_WITH(study.table({.filters = {"n=5..2"}}), HasText("reversed"));
  CHECK_THROWS_WITH(study.table({.filters = {"target<3"}}), HasText("holds text"));
  CHECK_THROWS_WITH(study.table({.columns = {"layer"}}), HasText("did you mean 'layers'"));
  CHECK_THROWS_WITH(study.table({.baseline = "tree"}), HasText("`baseline`"));
  CHECK_THROWS_WITH(study.table({.view = "threads"}), HasText("more than one number of threads"));
  CHECK_THROWS_AS(study.table({.spread = "iqr"}), InputError);
}

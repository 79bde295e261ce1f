#include <fmt/format.h>

#include <regex>

#include "beliefbench/render/page.hpp"
#include "beliefbench/reporting/results_table.hpp"
#include "beliefbench/results/results.hpp"
#include "reporting/made_up_results.hpp"
#include "support/catch.hpp"

namespace beliefbench::testing {
namespace {

std::string summary_of(const MadeUpResults& made) {
  return std::regex_replace(made.table({.view = "summary"}), std::regex("\\s+"), " ");
}

// `wide` is small and shallow but has huge weights, and `deep` is narrow.
MadeUpResults wide_and_deep() {
  MadeUpResults made;
  for (const int n : {2, 10}) {
    ResultRow& wide = made.add("wide", n, n == 2 ? 90 : 2000, 3);
    wide.max_width = 1000;
    wide.log2_max_weight = 900;
    ResultRow& deep = made.add("deep", n, n == 2 ? 20 : 5000, 1);
    deep.layers = 4000;
    deep.max_width = 10;
    deep.log2_max_weight = 6;
  }
  return made;
}

}  // namespace

TEST_CASE("the findings name each winner, its price, and where it does not win") {
  const std::string text = summary_of(wide_and_deep());
  CHECK_THAT(text, HasText("Smallest: wide, with 2,000 parameters, 1.96 times the lower bound. It leads at 1 of 2 "
                           "values of (k, n) where it competes, from n + k = 10 on, and deep at the rest. Its price: "
                           "weights up to 2^900 "
                           "(against 64.0 for deep) and a layer of 1,000 units (against 10 for deep)."));
  CHECK_THAT(text, HasText("Shallowest: wide, with 3 layers. It leads at all 2 values of (k, n) where it competes."));
  CHECK_THAT(text, HasText("Cheapest in bits: not measured"));
  CHECK_THAT(text, HasText("the weights of wide overflow float32, but not float64."));
  CHECK_THAT(text, !HasText("Not ranked") && !HasText("Fastest"));
}

TEST_CASE("a winner loses nothing at a size where it was not run") {
  MadeUpResults made = wide_and_deep();
  made.add("deep", 5, 100);
  made.add("other", 5, 50);
  CHECK_THAT(summary_of(made), HasText("It leads at 1 of 2 values") && HasText("on, and deep at the rest."));
}

TEST_CASE("a user's construction keeps the ratios that its blueprint claims, with a mark") {
  MadeUpResults made;
  made.add("claimed", 4, 30).size_origin = SizeOrigin::kUser;
  ResultRow& modest = made.add("modest", 4, 30);
  modest.size_origin = SizeOrigin::kUser;
  modest.counting_bound = NotUniversal();
  const auto rows = made.json_rows({.lower_bound = true});
  CHECK(rows[0]["parameters_over_bound"] == 2);
  CHECK(rows[1]["parameters_over_bound"].is_null());
  for (const auto& row : rows) CHECK_THAT(row["notes"].dump(), HasText("Not known to be universal"));
}

TEST_CASE("a case that missed the tolerance or was not measured wins nothing, and is named first") {
  MadeUpResults made = wide_and_deep();
  made.add("tiny", 10, 1, 1e-9).status = Status::kAboveTolerance;
  made.add("stuck", 10, 2).status = Status::kTimeout;
  const std::string text = summary_of(made);
  CHECK_THAT(text,
             HasText("Compared: 2 of 4 constructions") && HasText("with n = 10 output bits and k = 0 input bits"));
  CHECK_THAT(text, HasText("Not ranked: tiny misses the tolerance. stuck ran out of time. Smallest: wide"));
}

TEST_CASE("a miss at another size is not held against the size that is compared") {
  MadeUpResults made = wide_and_deep();
  made.add("deep", 3, 30).status = Status::kAboveTolerance;
  CHECK_THAT(summary_of(made), HasText("Not ranked in other cases: deep misses the tolerance at"));
}

TEST_CASE("a lead of under 1% is a tie, and one construction is no comparison") {
  MadeUpResults made;
  made.add("one", 16, 1114111);
  CHECK_THAT(summary_of(made), HasText("Compared: nothing") && !HasText("Smallest"));
  made.add("two", 16, 1114128);
  made.add("three", 16, 1125300);
  CHECK_THAT(summary_of(made), HasText("Smallest: one and two tie, within 1% of 1,114,111 parameters"));
}

TEST_CASE("each shape has its paper's construction and its smallest, with and without inputs") {
  MadeUpResults made;
  const auto add = [&](const char* name, int k, std::int64_t parameters, NetworkShape shape, SizeOrigin origin) {
    ResultRow& row = made.add(name, 4 - k, parameters);
    row.k = k;
    row.shape = shape;
    row.size_origin = origin;
    row.network_kind = NetworkKind::kFeedForward;
    row.credit = origin == SizeOrigin::kProject ? "ours" : "theirs";
  };
  for (const int k : {0, 2}) {
    add("old", k, 60, NetworkShape::kOneHiddenLayer, SizeOrigin::kPaper);
    add("tuned", k, 30, NetworkShape::kOneHiddenLayer, k == 0 ? SizeOrigin::kPaper : SizeOrigin::kRefuted);
    add("new", k, 36, NetworkShape::kOneHiddenLayer, SizeOrigin::kProject);
    add("narrow", k, 24, NetworkShape::kDeepNarrow, SizeOrigin::kProject);
    add("table", k, 48, NetworkShape::kAnyWidth, SizeOrigin::kProject);
  }
  const std::string text = summary_of(made);
  CHECK_THAT(text, HasText("0 4 one hidden layer tuned 30 2.00 tuned 30 2.00") &&
                       HasText("2 2 one hidden layer old 60 5.00 new 36 3.00") &&
                       HasText("0 4 deep, any width - - - narrow 24 1.60") && !HasText("RBM"));
  CHECK_THAT(text, HasText("At n = 2, k = 2, new (ours) is the smallest here, with 36 parameters, 3.00 times the lower "
                           "bound; old (theirs) has 60, 5.00 times the lower bound."));
  CHECK_THAT(text, HasText("Depth: at n = 4, k = 0, the smallest shallow network, tuned, has 1.25 times the parameters "
                           "of the smallest deep one, narrow."));
  CHECK(made.json_rows({.view = "summary"}).size() == 10);
}

TEST_CASE("a summary carries the caveats of its rows") {
  MadeUpResults made;
  made.add("gray", 5, 100).size_origin = SizeOrigin::kExtension;
  ResultRow& own = made.add("mine", 5, 40);
  own.size_origin = SizeOrigin::kUser;
  own.waited_for_core = 1;
  const std::string text = summary_of(made);
  CHECK_THAT(text, HasText("Theorem 4); here it is this project's extension, and not the paper's result") &&
                       HasText("gray (this project, extending Le Roux and Bengio)"));
  CHECK_THAT(text, HasText("Smallest: mine (not known to be universal), with 40 parameters."));
  CHECK_THAT(made.table({.format = Format::kLatex, .view = "summary"}),
             HasText("extension of the paper") && HasText("busy machine") && HasText("with no lower bound"));
  int marked = 0;
  for (const Section& section : results_report(made.results(), "").sections) {
    for (const Figure& figure : section.figures) {
      for (const Panel& panel : figure.panels) {
        if (!panel.y.title.starts_with("seconds")) continue;
        CHECK((!panel.curves.front().points[0].ringed && panel.curves.back().points[0].ringed));
        CHECK_THAT(figure.ring_meaning, HasText("busy machine"));
        ++marked;
      }
    }
  }
  CHECK(marked == 2);
}

TEST_CASE("bits count only where rounding kept the tolerance") {
  MadeUpResults made = wide_and_deep();
  const auto round = [&](const std::string& name, std::int64_t parameters, int bits, Status outcome) {
    ResultRow& row = made.add(name, 2, parameters);
    row.precision = fmt::format("fixed:{}", bits);
    row.weight_bits = bits;
    row.total_bits = bits * parameters;
    row.status = outcome;
  };
  round("wide", 90, 2, Status::kAboveTolerance);
  round("wide", 90, 50, Status::kOk);
  round("deep", 20, 30, Status::kOk);
  round("deep", 20, 50, Status::kOk);
  CHECK_THAT(
      summary_of(made),
      HasText("Cheapest in bits: at n = 2, k = 0, deep, with 600 bits in fixed:30, 11.2 times the lower bound. wide "
              "needs the most: 4,500 bits in fixed:50, 83.7 times the lower bound. Not all formats were searched"));
}

TEST_CASE("a network that is in the range of a format is said to meet the tolerance there only if it was seen to") {
  MadeUpResults made = wide_and_deep();
  made.add("deep", 10, 5000).precision = "float32";
  made.rows.back().status = Status::kAboveTolerance;
  const nlohmann::json rows = made.json_rows({.view = "summary"});
  CHECK((rows[0]["float32"] == "misses" && rows[0]["float64"] == "in range"));
  CHECK((rows[1]["float32"] == "overflows" && rows[1]["float64"] == "in range"));
}

TEST_CASE("an error under its bound is an upper limit for people, and raw for programs") {
  MadeUpResults made;
  ResultRow& row = made.add("gray", 4, 84);
  row.error_tv = 5.9e-15;
  row.error_bound = 5.2e-11;
  CHECK_THAT(made.table(), HasText("<5.3e-11") && !HasText("5.9e-15"));
  CHECK_THAT(made.table({.format = Format::kLatex}), HasText("${<}5.3{\\times}10^{-11}$"));
  CHECK(made.json_rows()[0]["error_tv"] == 5.9e-15);
  int limits = 0;
  for (const Section& section : results_report(made.results(), "").sections) {
    for (const Figure& figure : section.figures) {
      for (const Panel& panel : figure.panels) {
        for (const PlotPoint& point : panel.curves.front().points)
          limits += point.is_upper_limit && point.y == 5.9e-15 + 5.2e-11 ? 1 : 0;
      }
    }
  }
  CHECK(limits == 1);
}

TEST_CASE("a network without inputs is not said to be conditioned on them") {
  MadeUpResults made;
  made.add("tree", 4, 84);
  CHECK_THAT(made.table(), !HasText("conditioned"));
  made.add("gray", 4, 84).k = 1;
  CHECK_THAT(made.table(), HasText("conditioned on the input if k > 0: gray."));
}

TEST_CASE("the columns that an author asks for are one float, with a caption and a label") {
  MadeUpResults made;
  for (const char* name : {"a", "b", "c", "d", "e"}) {
    for (const int n : {2, 3}) made.add(name, n, 1234567);
  }
  TableOptions options{.format = Format::kLatex,
                       .columns = {"parameters", "hidden_units", "error_bound", "seconds"},
                       .caption = "50% less",
                       .label = "tab:x"};
  const std::string text = made.table(options);
  CHECK(text.find("\\begin{table}") == text.rfind("\\begin{table}"));
  CHECK_THAT(text, HasText("\\caption{50\\% less}\n\\label{tab:x}") && HasText("1{,}234{,}567") &&
                       HasText("$n$ & Construction & Parameters & Hidden units & Error bound & Time"));
  options.label = "}\\input{x";
  CHECK_THROWS_WITH(made.table(options), HasText("`label`"));
}

}  // namespace beliefbench::testing

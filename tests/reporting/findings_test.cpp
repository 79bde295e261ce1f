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

// `wide` is small and shallow but has huge weights, and `deep` is narrow and fast.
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
  CHECK_THAT(text, HasText("Smallest: wide, with 2,000 parameters, 1.96 times the lower bound for a network that can "
                           "represent any target. It leads at 1 of 2 values of (k, n), from n + k = 10 "
                           "on, and deep at the rest. Its price: weights up to 2^900 (against 64.0 for deep) and a "
                           "layer of 1,000 units (against 10 for deep)."));
  CHECK_THAT(text, HasText("Shallowest: wide, with 3 layers. It leads at all 2 values of (k, n)."));
  CHECK_THAT(text, HasText("Cheapest in bits: not measured"));
  CHECK_THAT(
      text, HasText("Fastest: deep, with 1.00 s to build and evaluate. Its price: 4,000 layers (against 3 for wide)."));
  CHECK_THAT(text, !HasText("Not ranked"));
}

TEST_CASE("a case that missed the tolerance or was not measured wins nothing, and is named first") {
  MadeUpResults made = wide_and_deep();
  made.add("tiny", 10, 1, 1e-9).status = Status::kAboveTolerance;
  made.add("stuck", 10, 2).status = Status::kTimeout;
  const std::string text = summary_of(made);
  CHECK_THAT(text,
             HasText("Compared: 2 of 4 constructions") && HasText("with n = 10 output bits and k = 0 input bits"));
  CHECK_THAT(text, HasText("Not ranked: tiny misses the tolerance. stuck ran out of time. Smallest: wide"));
  CHECK_THAT(text, HasText("Fastest: deep"));
}

TEST_CASE("a miss at another size is not held against the size that is compared") {
  MadeUpResults made = wide_and_deep();
  made.add("deep", 3, 30).status = Status::kAboveTolerance;
  CHECK_THAT(summary_of(made), HasText("Not ranked in other cases: deep misses the tolerance at"));
}

TEST_CASE("close times name no winner, and one construction is no comparison") {
  MadeUpResults made;
  made.add("one", 4, 10, 1);
  CHECK_THAT(summary_of(made), HasText("Compared: nothing") && !HasText("Smallest"));
  made.add("two", 4, 10, 1.2);
  CHECK_THAT(summary_of(made),
             HasText("Smallest: one and two, with 10") && HasText("one and two are too close to tell apart"));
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
  CHECK_THAT(summary_of(made), HasText("Cheapest in bits: at n = 2, k = 0, deep, with 600 bits at 30 for each "
                                       "parameter. wide needs the most: 4,500 bits, at 50 for each."));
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

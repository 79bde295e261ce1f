#include "beliefbench/render/sheet.hpp"

#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>

#include "render/formulas.hpp"
#include "support/catch.hpp"

using namespace beliefbench;

namespace {

Sheet sample_sheet() {
  Sheet sheet{"Sizes", {{"name"}, {"parameters", "params", "size"}, {"error_tv", "", "size"}}};
  sheet.rows.push_back({SheetCell::text("gray"), SheetCell::integer(12).with_note(sheet.footnote("An extension.")),
                        SheetCell::real(1.0 / 3e7)});
  sheet.rows.push_back({SheetCell::text("rbm"), SheetCell::integer(1234567), SheetCell::missing()});
  sheet.notes.emplace_back("Medians.");
  return sheet;
}

Sheet sheet_of_text(const std::string& text) {
  return {"", {{"name"}}, {{SheetCell::text(text)}}};
}

}  // namespace

TEST_CASE("numbers are rounded for people and exact for programs") {
  CHECK(SheetCell::real(9.996).shown == "10.0");
  CHECK(SheetCell::real(0.00123456).shown == "0.00123");
  CHECK(SheetCell::real(-1.23456e-7, 2).shown == "-1.2e-7");
  CHECK(SheetCell::real(123456.7).shown == "123457");
  CHECK(std::stod(SheetCell::real(0.1 + 0.2).exact) == 0.1 + 0.2);
  CHECK(SheetCell::seconds(0.01234).shown == "12.3 ms");
  CHECK(SheetCell::seconds(0.99999).shown == "1.00 s");
  CHECK(SheetCell::seconds(std::nan("")).kind == SheetCell::Kind::kEmpty);
  CHECK(SheetCell::bytes(3 << 20).shown == "3.00 MiB");
  CHECK_THROWS(SheetCell::big_integer("1e9"));
}

TEST_CASE("text lines up the digits and hangs the marks beside them") {
  CHECK(render(sample_sheet(), Format::kText) ==
        "Sizes\n\n"
        "      size ----------------\n"
        "name   params      error_tv\n"
        "----  -----------  --------\n"
        "gray       12 [a]   3.33e-8\n"
        "rbm   1234567             -\n\n"
        "[a] An extension.\nMedians.\n");
}

TEST_CASE("every format carries the notes") {
  for (const char* name : {"text", "markdown", "csv", "json", "latex", "html"}) {
    CHECK_THAT(render(sample_sheet(), parse_format(name)), HasText("An extension.") && HasText("Medians."));
  }
  CHECK_THROWS_WITH(parse_format("latex", {Format::kCsv, Format::kJson}), HasText("allowed: csv, json"));
}

TEST_CASE("JSON stays valid whatever the cells hold") {
  const std::string huge = "340282366920938463463374607431768211456";
  const Sheet sheet{"a \"title\"\n",
                    {{"big"}, {"nan"}, {"low"}, {"text"}, {"flag"}},
                    {{SheetCell::big_integer(huge), SheetCell::real(std::nan("")),
                      SheetCell::real(-std::numeric_limits<double>::infinity()),
                      SheetCell::text("\xff\\\x01\xed\xa0\x80é\xc3"), SheetCell::boolean(true)}}};
  const std::string text = render(sheet, Format::kJson);
  CHECK_THAT(text, HasText("\"big\": " + huge + ","));
  const auto row = nlohmann::json::parse(text)["rows"][0];
  CHECK(row["nan"].is_null());
  CHECK(row["low"] == "-Infinity");
  CHECK(row["text"] == "\uFFFD\\\x01\uFFFD\uFFFD\uFFFDé\uFFFD");
  CHECK(row["flag"] == true);
  CHECK(nlohmann::json::parse(render(std::vector{sheet, Sheet{}}, Format::kJson))["tables"].size() == 2);
}

TEST_CASE("several sheets make one CSV table") {
  const std::vector<Sheet> sheets{{"A", {{"x"}}, {{SheetCell::integer(-1)}}},
                                  {"B", {{"y"}, {"x"}}, {{SheetCell::text("a,b"), SheetCell::real(0.5)}}}};
  CHECK(render(sheets, Format::kCsv) == "table,x,y\nA,-1,\nB,0.5,\"a,b\"\n");
}

TEST_CASE("text stays text") {
  CHECK(render(sheet_of_text("=SUM(A1)"), Format::kCsv) == "name\n'=SUM(A1)\n");
  CHECK(render(sheet_of_text(" @a \"b\""), Format::kCsv) == "name\n\"' @a \"\"b\"\"\"\n");
  CHECK_THAT(render(sheet_of_text("<b>&"), Format::kHtml), HasText("\">&lt;b&gt;&amp;</td>"));
  CHECK_THAT(render(sheet_of_text("a|*b* _c_ d_e"), Format::kMarkdown), HasText(R"(a\|\*b\* \_c\_ d_e)"));
  CHECK_THAT(render(sheet_of_text("a\n\x1b[0m"), Format::kText), HasText(R"(a\n\x1b[0m)"));
  CHECK_THAT(render(sheet_of_text("50%_--x"), Format::kLatex), HasText(R"(50\%\_-{}-x)"));
}

TEST_CASE("formulas are found among words") {
  const auto [text, latex] = GENERATE(table<std::string, std::string>({
      {"at most 2^(N+2) / (W - N)^2 + 2n layers", "at most $2^{N + 2} / (W - N)^{2} + 2n$ layers"},
      {"3 2^n layers of n 2^(k-1) units", R"($3 \cdot 2^{n}$ layers of $n \cdot 2^{k - 1}$ units)"},
      {"floor(D / (k + 1)), or sqrt(k) log2 n", R"($\lfloor D / (k + 1) \rfloor $, or $\sqrt{k}\,\log_2 n$)"},
      {"k = 1..3, n <= 1,024, 2 threads", R"($k = 1, \dots, 3$, $n \le 1{,}024$, 2 threads)"},
      {"Theorem 6 (k = 1), at (k, n) = (1, 2).", "Theorem 6 $(k = 1)$, at $(k, n) = (1, 2)$."},
      {"within 1e-06 (e^-w or <5.3e-11)", R"(within $10^{-6}$ ($e^{-w}$ or ${<}5.3{\times}10^{-11}$))"},
      {"A unit's k-th 5 s, e.g. a Xeon(R) x86 lookup:W (1, 6)",
       "A unit's k-th 5 s, e.g. a Xeon(R) x86 lookup:W (1, 6)"},
      {"$x^2$ 2^(n", R"(\$x\textasciicircum{}2\$ 2\textasciicircum{}(n)"},
  }));
  CHECK(latex_with_formulas(text) == latex);
}

TEST_CASE("only text that is declared to have formulas is set as mathematics") {
  Sheet sheet{"at n = 2", {{"n"}, {"size"}}, {{SheetCell::text("2 n"), SheetCell::formula("2^n")}}};
  CHECK_THAT(render(sheet, Format::kLatex), HasText("{at n = 2}") && HasText("2 n & $2^{n}$"));
  sheet.has_formulas = true;
  CHECK_THAT(render(sheet, Format::kLatex), HasText("{at $n = 2$}") && HasText("$n$ & Size") && HasText("2 n &"));
}

TEST_CASE("in print and on a page digits are grouped, and no mark reads as an exponent") {
  Sheet sheet = sample_sheet();
  sheet.rows[1][2] = SheetCell::real(1).shown_as("2^65540 (0.12345 to -12345)");
  CHECK_THAT(render(sheet, Format::kLatex),
             HasText("12 & ~[a]") && HasText("1{,}234{,}567") && HasText("$2^{65540}$ & ~(0.12345 to $-12{,}345$)"));
  CHECK_THAT(render(sheet, Format::kHtml),
             HasText("12<sup>[a]</sup>") && HasText("1,234,567") && HasText("2^65540 (0.12345 to -12,345)"));
}

TEST_CASE("a ragged sheet is refused") {
  Sheet sheet = sample_sheet();
  sheet.rows[1].pop_back();
  CHECK_THROWS_WITH(render(sheet, Format::kText), HasText("2 cells for 3 columns"));
}

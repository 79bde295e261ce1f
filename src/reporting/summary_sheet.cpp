#include <fmt/format.h>

#include <algorithm>

#include "beliefbench/text/parse.hpp"
#include "render/sheet_formats.hpp"
#include "reporting/annotations.hpp"
#include "reporting/findings.hpp"
#include "reporting/measures.hpp"
#include "reporting/views.hpp"
#include "text/units.hpp"

namespace beliefbench::reporting {

namespace {

constexpr std::size_t kTerminalColumns = 100;

}  // namespace

Sheet summary_sheet(const Ranking& ranking, Format format) {
  const Digest& digest = ranking.digest();
  const Group rounded = ranking.fewest_bits(*ranking.headline().front());
  std::vector<Measure> measures;
  for (const char* name :
       {"parameters", "layers", "max_width", "log2_max_weight", "total_bits", "error_tv", "seconds"}) {
    if (name != std::string_view("total_bits") || !rounded.empty() || is_for_programs(format))
      measures.push_back(measure_named(digest, name, Format::kLatex));
  }
  const Framing framing(ranking.headline(), format, {kConstruction});
  Sheet sheet = framing.sheet("Summary", {});
  for (const Measure& measure : measures) sheet.columns.push_back({measure.name, measure.heading});

  // The findings give the caveats, so the cells' own notes are not kept.
  Sheet unused;
  const TableOptions options{.format = format, .spread = "none"};
  Annotator annotator(digest, unused, format);
  MeasureReader reader(digest, options, annotator);
  bool has_limit = false;
  for (const Summary* summary : ranking.headline()) {
    std::vector<SheetCell> row = framing.cells(*summary);
    if (!summary->ranked()) row.back().notes = {sheet.footnote("Not ranked.")};
    const auto bits = std::ranges::find(rounded, summary->worst.construction,
                                        [](const Summary* each) { return each->worst.construction; });
    for (const Measure& measure : measures) {
      const Summary* source = measure.name != "total_bits" ? summary : bits != rounded.end() ? *bits : nullptr;
      SheetCell& cell = row.emplace_back(source != nullptr ? reader.cell(*source, measure) : SheetCell::missing());
      cell.notes.clear();
      if (format != Format::kLatex) cell.shown = grouped_digits(cell.shown);
      if (measure.name == "error_tv" && !summary->measured()) cell.shown = name_of(summary->worst.status);
    }
    has_limit = has_limit || digest.is_under_bound(*summary, "error_tv");
    sheet.rows.push_back(std::move(row));
  }
  sheet.notes = {fmt::format(
      "Parameters are weights and biases. Width is the widest layer.{} Error is the total variation from the "
      "target, at the worst input. Time is to build and evaluate.{}",
      rounded.empty() ? ""
                      : " Total bits store every parameter, at the lowest precision found that meets the tolerance.",
      has_limit ? std::string(" ") + kUpperLimitNote : "")};
  return sheet;
}

std::string terms_text(const std::vector<Term>& terms) {
  std::string text;
  for (const auto& [name, meaning] : terms) text += wrapped(fmt::format("{}: {}", name, meaning), kTerminalColumns, 2);
  return text;
}

std::string summary_text(const Ranking& ranking, Sheet sheet) {
  const std::string title = wrapped(std::exchange(sheet.title, {}), kTerminalColumns, 2);
  const std::string notes = wrapped(joined(std::exchange(sheet.notes, {}), " "), kTerminalColumns, 0);
  return fmt::format("{}\n{}\n{}\n{}\n{}", terms_text(construction_terms(ranking.headline())), title,
                     render(sheet, Format::kText), notes, terms_text(findings_of(ranking, true)));
}

}  // namespace beliefbench::reporting

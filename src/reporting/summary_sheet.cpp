#include <fmt/format.h>

#include "render/sheet_formats.hpp"
#include "reporting/findings.hpp"
#include "reporting/notes.hpp"
#include "reporting/tabulator.hpp"
#include "reporting/views.hpp"
#include "text/units.hpp"

namespace beliefbench::reporting {

constexpr std::size_t kTerminalColumns = 100;

Sheet summary_sheet(const Ranking& ranking, Format format) {
  std::map<std::string, const Summary*> rounded;
  for (const Summary* each : ranking.fewest_bits(*ranking.headline.front())) rounded[each->worst.construction] = each;
  const bool has_bits = !rounded.empty();
  const TableOptions options{.format = format, .spread = "none"};
  Tabulator table(ranking.headline, options, {kConstruction});
  const auto add = [&](const Summary* summary, const ColumnSpec& each) -> SheetCell& {
    SheetCell& cell = table.add_median(head_of(each, Format::kLatex), summary, each);
    if (format != Format::kLatex) cell.shown = grouped_digits(cell.shown);
    return cell;
  };
  bool has_limit = false;
  for (const Summary* summary : ranking.headline) {
    table.start_row(*summary);
    if (!summary->ranked()) table.note("Not ranked.");
    for (const ColumnSpec* size : {&column::parameters, &column::layers, &column::max_width, &column::log2_max_weight})
      add(summary, *size);
    if (has_bits || is_for_programs(format)) add(rounded[summary->worst.construction], column::total_bits);
    SheetCell& error = add(summary, column::error_tv);
    if (!summary->measured()) error.shown = name_of(summary->worst.status);
    add(summary, column::seconds);
    has_limit = has_limit || summary->is_under_bound(column::error_tv);
  }
  return table.end(
      "Summary",
      {fmt::format(
          "Parameters are weights and biases. Width is the widest layer.{} Error is the total variation from the "
          "target, at the worst input. Time is to build and evaluate.{}",
          has_bits ? " Total bits store every parameter, at the lowest precision found that meets the tolerance." : "",
          has_limit ? std::string(" ") + kUpperLimitNote : "")});
}

std::string terms_text(const std::vector<Term>& terms) {
  std::string text;
  for (const auto& [name, meaning] : terms) text += wrapped(fmt::format("{}: {}", name, meaning), kTerminalColumns, 2);
  return text;
}

std::string summary_text(const Ranking& ranking, Sheet sheet) {
  const std::string title = wrapped(std::exchange(sheet.title, {}), kTerminalColumns, 2);
  const std::string notes = wrapped(joined(std::exchange(sheet.notes, {}), " "), kTerminalColumns, 0);
  return fmt::format("{}\n{}\n{}\n{}\n{}", terms_text(construction_terms(ranking.headline)), title,
                     render(sheet, Format::kText), notes, terms_text(findings_of(ranking, true)));
}

}  // namespace beliefbench::reporting

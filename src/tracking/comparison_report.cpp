#include "beliefbench/tracking/comparison_report.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>

#include "render/escape.hpp"
#include "tracking/wording.hpp"

namespace beliefbench::tracking {
namespace {

std::vector<SheetCell> finding_row(const Finding& finding) {
  const double ratio = std::exp(finding.log_ratio.estimate);
  const double factor = std::exp(finding.log_ratio.margin());
  const SheetCell none = SheetCell::missing();
  return {
      SheetCell::text(finding.case_name),
      SheetCell::text(finding.after.name),
      value_cell(finding.before.quantity, central_value(finding.before), finding.before.text),
      value_cell(finding.after.quantity, central_value(finding.after), finding.after.text),
      std::isnormal(ratio) ? SheetCell::real(ratio).shown_as(fmt::format("{:#.4g}", ratio)) : none,
      std::isnan(factor) ? none : SheetCell::text(fmt::format("{:#.3g} to {:#.3g}", ratio / factor, ratio * factor)),
      SheetCell::text(verdict_name(finding.verdict)),
      SheetCell::text(finding.note)};
}

Sheet findings_sheet(const std::vector<const Finding*>& findings) {
  Sheet sheet{
      .columns = {{"case"}, {"metric"}, {"old"}, {"new"}, {"new/old"}, {"95% interval"}, {"verdict"}, {"note"}}};
  for (const Finding* finding : findings) sheet.rows.push_back(finding_row(*finding));
  if (std::all_of(findings.begin(), findings.end(), [](const Finding* finding) { return finding->note.empty(); })) {
    sheet.columns.pop_back();
    for (std::vector<SheetCell>& row : sheet.rows) row.pop_back();
  }
  return sheet;
}

std::vector<const Finding*> worth_listing(const Comparison& comparison) {
  std::vector<const Finding*> listed;
  for (const Finding& finding : comparison.findings) {
    if (finding.verdict != Verdict::kUnchanged && finding.is_listed) listed.push_back(&finding);
  }
  std::stable_sort(listed.begin(), listed.end(), [](const auto* a, const auto* b) { return a->verdict < b->verdict; });
  return listed;
}

std::string tally(const Comparison& comparison) {
  std::string counts;
  for (int index = 0; index <= static_cast<int>(Verdict::kUnchanged); ++index) {
    const auto verdict = static_cast<Verdict>(index);
    const std::size_t count = comparison.count(verdict);
    if (count > 0) counts += fmt::format("{}{} {}", counts.empty() ? "" : ", ", count, verdict_name(verdict));
  }
  return "Figures: " + counts + ".";
}

/// In a comment, GitHub makes mentions, links and emoji of "@name", "#2", "GH-2", addresses and ":100:", even after a
/// backslash. A space of no width inside each prevents that.
std::string without_references(std::string markdown) {
  // "#" is first, since the space's own code has one.
  for (const char* halves : {R"((#)(\d))", R"((@)(\w))", R"((?i)(\bgh-)(\d))", "(:)(//)", R"((?i)(\bwww)(\.))",
                             R"(([ /]:)([\w+-]{1,40}:))"}) {
    RE2::GlobalReplace(&markdown, halves, R"(\1&#8203;\2)");
  }
  return markdown;
}

/// The outcome first, then what changed; the rest is folded away.
std::string comparison_as_markdown(const Comparison& comparison, bool strict) {
  std::vector<const Finding*> changed;
  std::vector<const Finding*> others;
  for (const Finding* finding : worth_listing(comparison)) {
    const bool is_quiet = finding->verdict == Verdict::kSame || finding->verdict == Verdict::kSkipped ||
                          (finding->verdict == Verdict::kInconclusive && !strict);
    (is_quiet ? others : changed).push_back(finding);
  }
  std::string text = fmt::format("**{}** {}\n", comparison.headline(strict), tally(comparison));
  for (const std::string& warning : comparison.warnings) text += "\n> Warning: " + escape_markdown(warning) + "\n";
  if (!changed.empty()) text += "\n" + render(findings_sheet(changed), Format::kMarkdown);
  if (!others.empty()) {
    text += fmt::format("\n<details><summary>{} more</summary>\n\n{}\n</details>\n", others.size(),
                        render(findings_sheet(others), Format::kMarkdown));
  }
  for (const std::string& note : comparison.notes) text += "\n" + escape_markdown(note) + "\n";
  return without_references(text);
}

}  // namespace

std::string render_comparison(const Comparison& comparison, Format format, bool strict) {
  if (format == Format::kJson) return comparison_as_json(comparison, strict);
  if (format == Format::kMarkdown) return comparison_as_markdown(comparison, strict);
  const std::vector<const Finding*> listed = worth_listing(comparison);
  std::string text = listed.empty() ? "" : render(findings_sheet(listed), format) + "\n";
  for (const std::string& note : comparison.notes) text += printable(note) + "\n";
  return text + comparison.headline(strict) + " " + tally(comparison) + "\n";
}

}  // namespace beliefbench::tracking

#include "beliefbench/reporting/results_table.hpp"

#include <fmt/format.h>

#include <array>

#include "reporting/findings.hpp"
#include "reporting/notes.hpp"
#include "reporting/tradeoff.hpp"
#include "reporting/views.hpp"

namespace beliefbench {
namespace reporting {
namespace {

struct SheetView {
  std::string_view name;
  Sheet (*sheet)(const Digest&, const TableOptions&);
  const char* needs;
  /// It shows what a study varied, so "auto" adds it if it has rows.
  bool is_sweep = true;
};

constexpr std::array kSheetViews{
    SheetView{"formulas", formula_sheet, "cases without a budget", false},
    SheetView{"fits", fit_sheet, "constructions measured at three sizes by one method", false},
    SheetView{"threads", thread_sheet, "cases run with more than one number of threads"},
    SheetView{"sharpness", sharpness_sheet, "cases run with the sharpness 'minimal'"},
    SheetView{"pareto", pareto_sheet, "cases with a budget or a fitted architecture"}};

// Of the cases that the Pareto table does not list.
std::vector<Sheet> plain_case_sheets(const Digest& digest, const TableOptions& options) {
  Group cases;
  for (const Group& problem : problems_of(digest, false)) append(cases, problem);
  return case_sheets(digest, cases, options);
}

std::vector<Sheet> with_sweeps(std::vector<Sheet> sheets, const Digest& digest, const TableOptions& options) {
  for (const SheetView& view : kSheetViews) {
    if (view.is_sweep && sheets.emplace_back(view.sheet(digest, options)).rows.empty()) sheets.pop_back();
  }
  return sheets;
}

std::string render_titled(std::vector<Sheet> sheets, const Digest& digest, const TableOptions& options) {
  if (!sheets.empty()) append(sheets.back().notes, gap_notes(digest));
  for (std::size_t index = 0; index < sheets.size(); ++index) {
    // The computed title has the conditions that all rows share.
    if (options.caption)
      sheets[index].notes.push_back(
          std::exchange(sheets[index].title, *options.caption + (index > 0 ? " (continued)" : "")) + ".");
    if (options.label) sheets[index].label = *options.label + (index > 0 ? fmt::format("-{}", index + 1) : "");
  }
  return sheets.size() == 1 ? render(sheets.front(), options.format) : render(sheets, options.format);
}

std::string summary_view(const Digest& digest, const TableOptions& options) {
  const Ranking ranking(digest);
  if (ranking.headline.empty())
    throw InputError("the view 'summary' needs cases without a budget or a fit, and there are none");
  Sheet sheet = summary_sheet(ranking, options.format);
  if (options.format == Format::kText) {
    sheet.title = options.caption.value_or(sheet.title);
    append(sheet.notes, gap_notes(digest));
    return summary_text(ranking, std::move(sheet));
  }
  for (const auto& [lead, text] : findings_of(ranking, true)) sheet.notes.push_back(fmt::format("{}: {}", lead, text));
  return render_titled({sheet}, digest, options);
}

}  // namespace
}  // namespace reporting

std::string results_table(const Results& results, const TableOptions& options) {
  using namespace reporting;
  parse_choice(options.view, field_name("view"), kTableViews);
  parse_choice(options.pivot, field_name("pivot"), kTablePivots);
  parse_choice(options.spread, field_name("spread"), kTableSpreads);
  const Digest digest(results, options.filters);
  if (options.label && options.format != Format::kLatex)
    throw InputError(field_name("label") + " needs the format latex");
  const bool shapes_cases =
      !options.columns.empty() || options.baseline || options.lower_bound || options.pivot != "auto";
  if (shapes_cases && options.view != "auto" && options.view != "cases") {
    throw InputError(fmt::format("{}, {}, {} and {} shape the view 'cases', not '{}'", field_name("columns"),
                                 field_name("baseline"), field_name("lower_bound"), field_name("pivot"), options.view));
  }
  if (options.view == "summary") return summary_view(digest, options);
  if (const auto* view = std::ranges::find(kSheetViews, options.view, &SheetView::name); view != kSheetViews.end()) {
    const Sheet sheet = view->sheet(digest, options);
    if (sheet.rows.empty())
      throw InputError(fmt::format("the view '{}' needs {}, and there are none", view->name, view->needs));
    return render_titled({sheet}, digest, options);
  }
  if (digest.summaries.empty() && !is_for_programs(options.format))
    return options.filters.empty() ? "There are no rows yet.\n" : "No row meets the filters.\n";
  if (options.view == "cases" || shapes_cases || is_for_programs(options.format))
    return render_titled(case_sheets(digest, digest.summaries, options), digest, options);
  return render_titled(with_sweeps(plain_case_sheets(digest, options), digest, options), digest, options);
}

std::string results_overview(const Results& results) {
  using namespace reporting;
  const Digest digest(results, {});
  const Ranking ranking(digest);
  const std::vector<Sheet> cases = plain_case_sheets(digest, {});
  const bool compares = !cases.empty() && ranking.ranked.size() > 1;
  if (compares && cases.size() > 1) {
    const std::string sweeps = render(with_sweeps({}, digest, {}), Format::kText);
    return sweeps + (sweeps.empty() ? "" : "\n") + summary_text(ranking, summary_sheet(ranking, Format::kText));
  }
  // The table's own notes have the caveats.
  return render(with_sweeps(cases, digest, {}), Format::kText) +
         (compares ? "\n" + terms_text(findings_of(ranking, false)) : "");
}

}  // namespace beliefbench

#include "beliefbench/reporting/results_table.hpp"

#include <fmt/format.h>

#include <array>
#include <utility>

#include "beliefbench/constructions/registry.hpp"
#include "render/escape.hpp"
#include "render/formulas.hpp"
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
    SheetView{"growth", growth_sheet, "a construction that is ranked at three values of n or of k", false},
    SheetView{"formulas", formula_sheet, "cases without a budget", false},
    SheetView{"fits", fit_sheet, "measured cases without a budget", false},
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

// What users wrote and a title or a note may quote, where it looks like a formula.
std::set<std::string> users_words(const Digest& digest, const TableOptions& options) {
  std::vector<std::string> words =
      those_that(options.columns, [](const std::string& name) { return !find_column(name); });
  for (const Summary* summary : digest.summaries) {
    for (const KeyValue& key : summary->keys) {
      if (key.cell.kind == SheetCell::Kind::kText) words.push_back(key.cell.shown);
    }
  }
  for (const RunRow& run : digest.runs) words.push_back(run.cpu);
  const Registry ours = builtin_constructions();
  for (const ResultRow& row : digest.rows) {
    if (row.status == Status::kFailed || !ours.lists(row.construction)) append(words, {row.message, row.size_note});
  }
  words = those_that(distinct(std::move(words)), has_formula);
  return {words.begin(), words.end()};
}

std::string render_titled(std::vector<Sheet> sheets, const Digest& digest, const TableOptions& options) {
  if (!sheets.empty()) append(sheets.back().notes, gap_notes(digest));
  const auto verbatim = options.format == Format::kLatex ? users_words(digest, options) : std::set<std::string>();
  for (Sheet& sheet : sheets) {
    sheet.verbatim = verbatim;
    // The computed title has the conditions that all rows share.
    if (options.caption || options.latex_caption) sheet.notes.push_back(sheet.title + ".");
  }
  return captioned_tables(std::move(sheets), options);
}

void check_captions(const TableOptions& options) {
  if ((options.label || options.latex_caption) && options.format != Format::kLatex)
    throw InputError(field_name(options.label ? "label" : "latex_caption") + " needs the format latex");
  if (options.caption && options.latex_caption)
    throw InputError(fmt::format("give {} or {}, not both", field_name("caption"), field_name("latex_caption")));
}

void remove_notes(Sheet& sheet) {
  sheet.notes.clear();
  sheet.footnotes.clear();
  for (SheetColumn& column : sheet.columns) column.notes.clear();
  for (std::vector<SheetCell>& row : sheet.rows) {
    for (SheetCell& cell : row) cell.notes.clear();
  }
}

std::string summary_view(const Digest& digest, const TableOptions& options) {
  const Ranking ranking(digest);
  if (ranking.headline.empty())
    throw InputError("the view 'summary' needs cases without a budget or a fit, and there are none");
  std::vector<Sheet> sheets = summary_sheets(ranking, options.format);
  if (options.format == Format::kText && options.notes) {
    sheets.front().title = options.caption.value_or(sheets.front().title);
    append(sheets.front().notes, gap_notes(digest));
    return summary_text(ranking, std::move(sheets));
  }
  // A paper has its own prose, and each table has its rows' caveats.
  for (const auto& [lead, text] : options.format == Format::kLatex ? std::vector<Term>() : findings_of(ranking, true))
    sheets.back().notes.push_back(fmt::format("{}: {}", lead, text));
  return render_titled(std::move(sheets), digest, options);
}

}  // namespace
}  // namespace reporting

std::string captioned_tables(std::vector<Sheet> sheets, const TableOptions& options) {
  reporting::check_captions(options);
  for (std::size_t index = 0; index < sheets.size(); ++index) {
    Sheet& sheet = sheets[index];
    if (options.caption || options.latex_caption) {
      sheet.title = options.caption.value_or(options.latex_caption.value_or("")) + (index > 0 ? " (continued)" : "");
      sheet.latex_title = options.caption ? escape_latex(sheet.title) : sheet.title;
    }
    if (options.label) sheet.label = *options.label + (index > 0 ? fmt::format("-{}", index + 1) : "");
    if (!options.notes) reporting::remove_notes(sheet);
  }
  return sheets.size() == 1 ? render(sheets.front(), options.format) : render(sheets, options.format);
}

std::string results_table(const Results& results, const TableOptions& options) {
  using namespace reporting;
  parse_choice(options.view, field_name("view"), kTableViews);
  parse_choice(options.pivot, field_name("pivot"), kTablePivots);
  parse_choice(options.spread, field_name("spread"), kTableSpreads);
  const Digest digest(results, options.filters);
  check_captions(options);
  const bool shapes_cases =
      !options.columns.empty() || options.baseline || options.lower_bound || options.pivot != "auto";
  if (shapes_cases && options.view != "auto" && options.view != "cases") {
    throw InputError(fmt::format("{}, {}, {} and {} shape the view 'cases', not '{}'", field_name("columns"),
                                 field_name("baseline"), field_name("lower_bound"), field_name("pivot"), options.view));
  }
  if (options.view == "summary") return summary_view(digest, options);
  if (const auto* view = std::ranges::find(kSheetViews, options.view, &SheetView::name); view != kSheetViews.end()) {
    const Sheet sheet = view->sheet(digest, options);
    if (sheet.columns.empty())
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
    return sweeps + (sweeps.empty() ? "" : "\n") + summary_text(ranking, summary_sheets(ranking, Format::kText));
  }
  // The table's own notes have the caveats.
  return render(with_sweeps(cases, digest, {}), Format::kText) +
         (compares ? "\n" + terms_text(findings_of(ranking, false)) : "");
}

}  // namespace beliefbench

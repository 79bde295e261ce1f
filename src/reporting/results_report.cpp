#include <fmt/format.h>

#include "io/file_formats.hpp"
#include "io/output_check.hpp"
#include "reporting/findings.hpp"
#include "reporting/notes.hpp"
#include "reporting/study_figures.hpp"
#include "reporting/tradeoff.hpp"
#include "reporting/views.hpp"
#include "system/atomic_file.hpp"

namespace beliefbench {
namespace reporting {
namespace {

// A section that has no figure, row or term is left out.
void add_section(std::vector<Section>& sections, Section section) {
  constexpr std::size_t kMostFigures = 24;
  if (section.figures.size() > kMostFigures) {
    section.paragraphs.push_back(
        fmt::format("These are the first {} of {} figures; a filter on the rows chooses others.", kMostFigures,
                    section.figures.size()));
    section.figures.resize(kMostFigures);
  }
  std::erase_if(section.sheets, [](const Sheet& sheet) { return sheet.rows.empty(); });
  if (!section.figures.empty() || !section.sheets.empty() || !section.terms.empty())
    sections.push_back(std::move(section));
}

std::string status_counts(const std::vector<ResultRow>& rows) {
  if (rows.empty()) return "No rows.";
  const std::vector<std::string> causes = tally(mapped(rows, [](const ResultRow& row) -> std::string {
    if (row.status != Status::kAboveTolerance) return "";
    if (row.weight_bits > 0 || row.noise > 0) return "had their weights rounded or made noisy";
    return row.size_origin == SizeOrigin::kRefuted ? "have a size that rests on a refuted theorem" : "";
  }));
  return fmt::format("Rows: {}.{}",
                     joined(tally(mapped(rows, [](const ResultRow& row) { return name_of(row.status); }))),
                     causes.empty() ? "" : " Of those above the tolerance, " + listed(causes) + ".");
}

// A row for each run that the tables draw on, and before them, once, what all those runs share.
std::vector<Sheet> provenance_sheets(const Digest& digest) {
  std::set<std::int64_t> used;
  for (const ResultRow& row : digest.rows) {
    if (row.run >= 0 && row.run < std::ssize(digest.runs)) used.insert(row.run);
  }
  if (used.empty()) return {};
  Sheet shared{used.size() == 1 ? "The run" : "What all runs share", {{"item"}, {"value"}}};
  Sheet each{"Runs", {{"run"}}, mapped(used, [](std::int64_t run) { return std::vector{SheetCell::integer(run)}; })};
  for (const Column& column : to_table(digest.runs).columns) {
    const std::vector<SheetCell> cells = mapped(used, [&](std::int64_t run) { return stored_cell(column.cell(run)); });
    const std::string& first = cells.front().exact;
    if (std::ranges::count(cells, first, &SheetCell::exact) < std::ssize(cells)) {
      each.columns.push_back({column.name});
      for (std::size_t row = 0; row < cells.size(); ++row) each.rows[row].push_back(cells[row]);
    } else if (!first.empty()) {
      shared.rows.push_back({SheetCell::text(column.name), SheetCell::text(first)});
    }
  }
  return used.size() == 1 ? std::vector{shared} : std::vector{shared, each};
}

}  // namespace
}  // namespace reporting

Page results_report(const Results& results, const std::string& title, const RowFilters& filters) {
  using namespace reporting;
  const Digest digest(results, filters);
  const TableOptions options{.format = Format::kHtml, .lower_bound = true};
  Page page{title, status_counts(digest.rows) + (filters.empty() ? "" : " Filters: " + joined(filters, "; ") + ".")};
  for (const std::string& gap : gap_notes(digest)) page.subtitle += " " + gap;

  const Ranking ranking(digest);
  // A study of budgets or fits may have few exact cases or sizes, and then its Pareto section is the answer.
  const bool trades_off = digest.exact != digest.summaries;
  std::vector<Sheet> summary =
      ranking.headline.empty() ? std::vector<Sheet>() : summary_sheets(ranking, options.format);
  if (!trades_off || ranking.ranked.size() > 1) {
    if (summary.size() > 1) {
      add_section(page.opening, {.title = "Summary", .sheets = {summary.front()}});
      summary.erase(summary.begin());
    }
    add_section(page.opening, {.title = "Findings", .terms = findings_of(ranking, true)});
  }
  add_section(page.opening,
              {.title = "The constructions", .sheets = summary, .terms = construction_terms(digest.summaries)});
  if (!trades_off || group_by(ranking.series, {kOutputs}).size() > 1)
    add_section(page.sections, {"Overview", {}, overview_figures(ranking)});
  add_section(page.sections,
              {tradeoff_title(digest.summaries), {}, tradeoff_figures(digest), {pareto_sheet(digest, options)}});
  add_section(page.sections, {"Growth", {}, {}, {growth_sheet(digest, options)}});
  add_section(page.sections, {"Against n", {}, growth_figures(digest, kOutputs)});
  add_section(page.sections, {"Against k", {}, growth_figures(digest, kInputs)});
  add_section(page.sections, {"Sharpness", {}, sharpness_figures(digest), {sharpness_sheet(digest, options)}});
  add_section(page.sections, {"Bits", {}, precision_figures(digest)});
  add_section(page.sections, {"Threads", {}, thread_figures(digest), {thread_sheet(digest, options)}});
  add_section(page.sections, {"Cases", {}, {}, case_sheets(digest, digest.exact, options)});
  add_section(page.sections, {"Scaling laws", {}, {}, {formula_sheet(digest, options), fit_sheet(digest, options)}});
  add_section(page.sections, {"Provenance", {}, {}, provenance_sheets(digest)});
  return page;
}

void write_page(const Page& page, const std::filesystem::path& out,
                const std::optional<std::filesystem::path>& figure_folder,
                const std::function<bool()>& stop_requested) {
  check_output(out, page_format());
  write_text_file(out, render_page(page, figure_folder, stop_requested));
}

}  // namespace beliefbench

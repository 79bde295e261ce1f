#include <fmt/format.h>

#include <set>

#include "beliefbench/reporting/results_table.hpp"
#include "beliefbench/text/parse.hpp"
#include "io/file_formats.hpp"
#include "io/output_check.hpp"
#include "reporting/findings.hpp"
#include "reporting/row_filter.hpp"
#include "reporting/study_figures.hpp"
#include "reporting/views.hpp"
#include "results/gaps.hpp"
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

std::string status_counts(const Digest& digest) {
  std::map<std::string, std::size_t> counts;
  std::map<std::string, std::size_t> misses_by_cause;
  for (std::size_t index = 0; index < digest.table().rows(); ++index) {
    const ResultRow& row = digest.row(index);
    ++counts[name_of(row.status)];
    if (row.status != Status::kAboveTolerance) continue;
    if (row.weight_bits > 0 || row.noise > 0) {
      ++misses_by_cause["had their weights rounded or made noisy"];
    } else if (row.size_origin == SizeOrigin::kRefuted) {
      ++misses_by_cause["have a size that rests on a refuted theorem"];
    }
  }
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& entry : counts) parts.push_back(fmt::format("{} {}", entry.second, entry.first));
  std::vector<std::string> causes;
  causes.reserve(misses_by_cause.size());
  for (const auto& [cause, count] : misses_by_cause) causes.push_back(fmt::format("{} {}", count, cause));
  const std::string cause = causes.empty() ? "" : " Of those above the tolerance, " + listed(causes) + ".";
  return parts.empty() ? "No rows." : "Rows: " + joined(parts) + "." + cause;
}

// A row for each run that the tables draw on, and before them, once, what all those runs share.
std::vector<Sheet> provenance_sheets(const Digest& digest) {
  const Table runs = to_table(digest.runs());
  std::set<std::size_t> used;
  for (std::size_t index = 0; index < digest.table().rows(); ++index) {
    const std::int64_t run = digest.row(index).run;
    if (run >= 0 && static_cast<std::size_t>(run) < runs.rows()) used.insert(run);
  }
  if (used.empty()) return {};
  Sheet shared{used.size() == 1 ? "The run" : "What all runs share", {{"item"}, {"value"}}};
  Sheet each{"Runs", {{"run"}}};
  for (const std::size_t run : used) each.rows.push_back({SheetCell::integer(static_cast<std::int64_t>(run))});
  for (const Column& column : runs.columns) {
    std::set<std::string> values;
    for (const std::size_t run : used) values.insert(stored_cell(column.cell(run)).exact);
    if (values.size() == 1) {
      if (!values.begin()->empty())
        shared.rows.push_back({SheetCell::text(column.name), SheetCell::text(*values.begin())});
      continue;
    }
    each.columns.push_back({column.name});
    auto row = each.rows.begin();
    for (const std::size_t run : used) (row++)->push_back(stored_cell(column.cell(run)));
  }
  return used.size() == 1 ? std::vector{shared} : std::vector{shared, each};
}

}  // namespace
}  // namespace reporting

Page results_report(const Results& results, const std::string& title, const RowFilters& filters) {
  using namespace reporting;
  const Digest digest(results, filters);
  const Group exact = those_that(digest.summaries(), [](const Summary& each) { return !each.trades_off(); });
  TableOptions options{Format::kHtml};
  options.lower_bound = true;
  Page page{title, status_counts(digest) + (filters.empty() ? "" : " Filters: " + joined(filters, "; ") + ".")};
  for (const std::string& gap : gaps_in(digest.runs())) page.subtitle += " Not whole: " + gap + ".";

  const Ranking ranking(digest);
  // A study of budgets or fits may have few exact cases or sizes, and then its Pareto section is the answer.
  const bool trades_off = exact.size() < digest.summaries().size();
  if (!trades_off || ranking.ranked().size() > 1)
    add_section(page.opening, {.title = "Findings", .terms = findings_of(ranking, true)});
  add_section(page.opening, {.title = "The constructions",
                             .sheets = ranking.headline().empty() ? std::vector<Sheet>()
                                                                  : std::vector{summary_sheet(ranking, options.format)},
                             .terms = construction_terms(digest.summaries())});
  if (!trades_off || group_by(ranking.series(), {kOutputs}).size() > 1)
    add_section(page.sections, {"Overview", {}, overview_figures(ranking)});
  add_section(page.sections,
              {"Error against parameters", {}, tradeoff_figures(digest), {pareto_sheet(digest, options)}});
  add_section(page.sections, {"Against n", {}, growth_figures(digest, kOutputs)});
  add_section(page.sections, {"Against k", {}, growth_figures(digest, kInputs)});
  add_section(page.sections, {"Sharpness", {}, sharpness_figures(digest), {sharpness_sheet(digest, options.format)}});
  add_section(page.sections, {"Bits", {}, precision_figures(digest)});
  add_section(page.sections, {"Threads", {}, thread_figures(digest), {thread_sheet(digest, options.format)}});
  add_section(page.sections, {"Cases", {}, {}, case_sheets(digest, exact, options)});
  add_section(page.sections,
              {"Scaling laws", {}, {}, {formula_sheet(digest, options.format), fit_sheet(digest, options.format)}});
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

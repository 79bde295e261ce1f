#include "beliefbench/reporting/results_table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/text/parse.hpp"
#include "reporting/findings.hpp"
#include "reporting/tradeoff.hpp"
#include "reporting/views.hpp"
#include "results/gaps.hpp"

namespace beliefbench {
namespace reporting {
namespace {

bool shapes_cases(const TableOptions& options) {
  return !options.columns.empty() || options.baseline || options.lower_bound || options.pivot != "auto";
}

// Those that the Pareto table does not list.
Group plain_cases(const Digest& digest) {
  Group cases;
  for (const Group& problem : group_by(digest.summaries(), problem_keys())) {
    if (std::ranges::none_of(problem, &Summary::trades_off)) cases.insert(cases.end(), problem.begin(), problem.end());
  }
  return cases;
}

// Adds whatever else the study varied.
std::vector<Sheet> with_sweeps(std::vector<Sheet> sheets, const Digest& digest, const TableOptions& options) {
  for (const Sheet& sheet :
       {thread_sheet(digest, options.format), sharpness_sheet(digest, options.format), pareto_sheet(digest, options)}) {
    if (!sheet.rows.empty()) sheets.push_back(sheet);
  }
  return sheets;
}

std::string render_titled(std::vector<Sheet> sheets, const Digest& digest, const TableOptions& options) {
  for (const std::string& gap : gaps_in(digest.runs())) {
    if (!sheets.empty()) sheets.back().notes.push_back("Not whole: " + gap + ".");
  }
  for (std::size_t index = 0; index < sheets.size(); ++index) {
    // The computed title has the settings that all rows share.
    if (options.caption)
      sheets[index].notes.push_back(
          std::exchange(sheets[index].title, *options.caption + (index > 0 ? " (continued)" : "")) + ".");
    if (options.label) sheets[index].label = *options.label + (index > 0 ? fmt::format("-{}", index + 1) : "");
  }
  return sheets.size() == 1 ? render(sheets.front(), options.format) : render(sheets, options.format);
}

std::string summary_view(const Digest& digest, const TableOptions& options) {
  const Ranking ranking(digest);
  if (ranking.headline().empty())
    throw InputError("the view 'summary' needs cases without a budget or a fit, and there are none");
  Sheet sheet = summary_sheet(ranking, options.format);
  if (options.format == Format::kText) {
    sheet.title = options.caption.value_or(sheet.title);
    return summary_text(ranking, std::move(sheet));
  }
  for (const auto& [lead, text] : findings_of(ranking, true)) sheet.notes.push_back(fmt::format("{}: {}", lead, text));
  return render_titled({sheet}, digest, options);
}

Sheet single_view(const Digest& digest, const TableOptions& options) {
  const auto unless_empty = [&](Sheet sheet, const std::string& need) {
    if (sheet.rows.empty()) throw InputError("the view '" + options.view + "' needs " + need + ", and there are none");
    return sheet;
  };
  if (options.view == "formulas") return unless_empty(formula_sheet(digest, options.format), "cases without a budget");
  if (options.view == "fits") {
    return unless_empty(fit_sheet(digest, options.format), "constructions measured at three sizes by one method");
  }
  if (options.view == "threads") {
    return unless_empty(thread_sheet(digest, options.format), "cases run with more than one number of threads");
  }
  if (options.view == "sharpness") {
    return unless_empty(sharpness_sheet(digest, options.format), "cases run with the sharpness 'minimal'");
  }
  return unless_empty(pareto_sheet(digest, options), "cases with a budget or a fitted architecture");
}

}  // namespace
}  // namespace reporting

std::string results_table(const Results& results, const TableOptions& options) {
  using namespace reporting;
  parse_choice(options.view, field_name("view"), kTableViews);
  parse_choice(options.pivot, field_name("pivot"), kTablePivots);
  const Digest digest(results, options.filters);
  if (options.label && options.format != Format::kLatex)
    throw InputError(field_name("label") + " needs the format latex");
  if (options.view != "auto" && options.view != "cases") {
    if (shapes_cases(options)) {
      throw InputError(fmt::format("{}, {}, {} and {} shape the view 'cases', not '{}'", field_name("columns"),
                                   field_name("baseline"), field_name("lower_bound"), field_name("pivot"),
                                   options.view));
    }
    return options.view == "summary" ? summary_view(digest, options)
                                     : render_titled({single_view(digest, options)}, digest, options);
  }
  if (is_for_programs(options.format))
    return render_titled(case_sheets(digest, digest.summaries(), options), digest, options);
  if (digest.summaries().empty())
    return options.filters.empty() ? "There are no rows yet.\n" : "No row meets the filters.\n";
  if (options.view == "cases" || shapes_cases(options))
    return render_titled(case_sheets(digest, digest.summaries(), options), digest, options);
  return render_titled(with_sweeps(case_sheets(digest, plain_cases(digest), options), digest, options), digest,
                       options);
}

std::string results_overview(const Results& results) {
  using namespace reporting;
  const Digest digest(results, {});
  const Ranking ranking(digest);
  std::vector<Sheet> cases = case_sheets(digest, plain_cases(digest), {});
  if (cases.size() > 1 && ranking.ranked().size() > 1) {
    const std::string sweeps = render(with_sweeps({}, digest, {}), Format::kText);
    return sweeps + (sweeps.empty() ? "" : "\n") + summary_text(ranking, summary_sheet(ranking, Format::kText));
  }
  // The table's own notes have the caveats.
  const std::string findings =
      cases.empty() || ranking.ranked().size() < 2 ? "" : "\n" + terms_text(findings_of(ranking, false));
  return render(with_sweeps(std::move(cases), digest, {}), Format::kText) + findings;
}

}  // namespace beliefbench

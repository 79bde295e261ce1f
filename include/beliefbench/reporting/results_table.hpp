#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "beliefbench/render/page.hpp"
#include "beliefbench/render/sheet.hpp"
#include "beliefbench/results/results.hpp"
#include "beliefbench/study/study.hpp"

namespace beliefbench {

/// Everything here throws InputError on a name or a value that it does not know. docs/tables.md has the details.

/// Conditions that a row must all meet, such as "construction=gray,tree", "n=2..8" or "error_tv>1e-3".
using RowFilters = std::vector<std::string>;

inline const std::vector<std::string> kTableViews{"auto",    "cases",     "growth", "formulas", "fits",
                                                  "threads", "sharpness", "pareto", "summary"};
inline const std::vector<std::string> kTablePivots{"auto", "construction", "none"};
inline const std::vector<std::string> kTableSpreads{"mad", "range", "none"};

struct TableOptions {
  Format format = Format::kText;
  /// "auto" shows people what the study varied.
  std::string view = "auto";
  RowFilters filters = {};

  /// The rest shapes the view "cases". Without `columns` it shows size, error and cost.
  std::vector<std::string> columns = {};
  /// The construction that sizes, times and memory are divided by.
  std::optional<std::string> baseline = {};
  /// Adds the ratios of sizes to their lower bounds.
  bool lower_bound = false;
  /// "construction" puts constructions side by side and "none" gives each a row; "auto" chooses.
  std::string pivot = "auto";
  /// What people see beside a median: its absolute deviation, or the range.
  std::string spread = "mad";

  /// For any view: a title in place of the computed one, and for LaTeX a label. Further tables get "-2" and so on.
  std::optional<std::string> caption = {};
  std::optional<std::string> label = {};
  /// For LaTeX, in place of `caption`: a title that is written as it is.
  std::optional<std::string> latex_caption = {};
  /// False leaves out the notes and their marks.
  bool notes = true;
};

/// Any sheets in the format of the options, with their caption, label and choice of notes.
std::string captioned_tables(std::vector<Sheet> sheets, const TableOptions& options);

/// The newest measurements, summarised over seeds and repetitions and nothing else.
std::string results_table(const Results& results, const TableOptions& options = {});

/// What a study ends with on a terminal: one table of its cases, or their summary if they need several, and sentences
/// on which construction is best at what.
std::string results_overview(const Results& results);

/// Every row as it is stored, superseded ones too, with the given columns of /results and /runs, or all of /results.
Sheet results_rows(const Results& results, const RowFilters& filters = {},
                   const std::vector<std::string>& columns = {});

/// The same as CSV or JSON, row by row, so that a long file needs no more memory than its columns.
void write_results_rows(std::ostream& out, Format format, const Results& results, const RowFilters& filters = {},
                        const std::vector<std::string>& columns = {});

/// The tables, figures and provenance of a study.
Page results_report(const Results& results, const std::string& title, const RowFilters& filters = {});

/// Writes what render_page() makes, atomically, unless that would replace a file that is no page.
void write_page(const Page& page, const std::filesystem::path& out,
                const std::optional<std::filesystem::path>& figure_folder = std::nullopt,
                const std::function<bool()>& stop_requested = {});

/// A row for each case, with its forecast.
Sheet plan_sheet(const StudyPlan& plan);

}  // namespace beliefbench

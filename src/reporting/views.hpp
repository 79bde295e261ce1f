#pragma once

#include "reporting/ranking.hpp"

namespace beliefbench::reporting {

/// The views of `table`. Each shows those summaries that it is about, and may have no rows.

/// For programs, one sheet; for people, perhaps several.
std::vector<Sheet> case_sheets(const Digest& digest, const Group& summaries, const TableOptions& options);
Sheet formula_sheet(const Digest& digest, const TableOptions& options);
Sheet growth_sheet(const Digest& digest, const TableOptions& options);
Sheet fit_sheet(const Digest& digest, const TableOptions& options);
Sheet thread_sheet(const Digest& digest, const TableOptions& options);
Sheet sharpness_sheet(const Digest& digest, const TableOptions& options);
Sheet pareto_sheet(const Digest& digest, const TableOptions& options);

/// Where the ranking compares: each shape's best, every construction, and their bits. For programs, one sheet.
std::vector<Sheet> summary_sheets(const Ranking& ranking, Format format);
/// For a terminal of 100 columns: what the constructions are, those sheets, and the findings.
std::string summary_text(const Ranking& ranking, std::vector<Sheet> sheets);
std::string terms_text(const std::vector<Term>& terms);

/// Against the measured one with the fewest threads in `series`; NaN unless both are ranked.
struct SpeedUp {
  double factor;
  double efficiency;
};
SpeedUp speed_up(const Group& series, const Summary& summary, const ColumnSpec& column);

}  // namespace beliefbench::reporting

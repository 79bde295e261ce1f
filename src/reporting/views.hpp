#pragma once

#include <string>
#include <vector>

#include "reporting/digest.hpp"
#include "reporting/ranking.hpp"

namespace beliefbench::reporting {

/// The views of `table`. Each shows the given summaries, or those of them that it is about, and may have no rows.

/// For programs, one sheet; for people, perhaps several.
std::vector<Sheet> case_sheets(const Digest& digest, const Group& summaries, const TableOptions& options);
Sheet formula_sheet(const Digest& digest, Format format);
Sheet fit_sheet(const Digest& digest, Format format);
Sheet thread_sheet(const Digest& digest, Format format);
Sheet sharpness_sheet(const Digest& digest, Format format);
Sheet pareto_sheet(const Digest& digest, const TableOptions& options);

/// A row for each construction at the ranking's setting.
Sheet summary_sheet(const Ranking& ranking, Format format);
/// For a terminal of 100 columns: what the constructions are, that sheet, and the findings.
std::string summary_text(const Ranking& ranking, Sheet sheet);
std::string terms_text(const std::vector<Term>& terms);

/// The time of `summary` against that of the measured one with the fewest threads in `series`; NaN unless both are
/// ranked.
struct SpeedUp {
  double factor;
  double efficiency;
};
SpeedUp speed_up(const Digest& digest, const Group& series, const Summary& summary, const std::string& column);

/// The groups that differ in threads alone, and do differ.
std::vector<Group> thread_series(const Digest& digest);

}  // namespace beliefbench::reporting

#pragma once

#include <cmath>
#include <map>

#include "beliefbench/reporting/results_table.hpp"
#include "reporting/cells.hpp"
#include "reporting/keys.hpp"
#include "reporting/lists.hpp"
#include "results/newest.hpp"

namespace beliefbench::reporting {

/// The median of the values that are not NaN, and how they spread. All are NaN if there is none.
struct Spread {
  double median;
  double least;
  double most;
  double mad;  ///< The median absolute deviation from the median.
};

Spread spread_of(std::vector<double> values);

class Digest;
using Rows = std::vector<const ResultRow*>;

/// The rows that agree in every key, from one build: they differ in seed and repetition alone.
struct Summary {
  const Digest& digest;
  KeyValues keys;
  /// The rows that figures come from: those that were measured, or all if none was.
  Rows rows;
  Rows unmeasured_rows;
  /// The one of `rows` with the worst status. It stands for all in what they share.
  const ResultRow& worst;
  /// Its construction has changed, and the later version was measured on other targets or sizes only.
  bool is_outdated = false;

  bool measured() const { return was_measured(worst); }
  /// Too wide for a kernel. Its samples hardly repeat, so it is judged by likelihood and not by error.
  bool is_wide() const {
    return measured() && worst.n + worst.k > kMaxKernelBits && !std::isnan(worst.log_error_bound);
  }
  /// With a budget, fitted or wide: size is traded for error, and the tolerance is not expected to be met.
  bool trades_off() const { return worst.budget >= 0 || worst.searches == 1 || is_wide(); }
  /// Built for samples that validation smoothed, and measured against the raw ones: above the tolerance by design.
  bool smoothed() const {
    return worst.status == Status::kAboveTolerance && worst.pseudocount_from_validation == 1 && worst.pseudocount > 0;
  }
  bool missed_tolerance() const { return measured() && worst.status != Status::kOk && !trades_off() && !smoothed(); }
  bool has_refuted_size() const { return worst.size_origin == SizeOrigin::kRefuted && !trades_off(); }
  bool is_universal() const {
    return !trades_off() && worst.size_origin != SizeOrigin::kUser &&
           std::holds_alternative<CountingBound>(worst.counting_bound);
  }
  /// Whether it may take part in ratios and rankings.
  bool comparable() const { return !missed_tolerance() && !has_refuted_size(); }
  bool ranked() const { return measured() && comparable(); }

  const RunRow& run() const;
  /// The summary that differs from this one in that key alone; null if there is none.
  const Summary* with(Key key, const KeyValue& value) const;

  /// The column must hold numbers.
  Spread spread(const ColumnSpec& column) const;
  double median(const ColumnSpec& column) const { return spread(column).median; }
  /// Whether the median is under the column's bound, and so no measurement.
  bool is_under_bound(const ColumnSpec& column) const { return column.bound && median(column) < median(*column.bound); }
  /// The median, or if it is under the bound, the most that the true median can be.
  double safe_median(const ColumnSpec& column) const;
  /// That, with the sign that makes less better.
  double loss(const ColumnSpec& column) const {
    return safe_median(column) * (column.better == Better::kHigher ? -1 : 1);
  }
  /// The notes of the column's doubts that apply to a row.
  std::vector<std::string> doubts(const ColumnSpec& column) const;
};

using Group = std::vector<const Summary*>;

/// The newest measurements of a results file, sorted into summaries.
class Digest {
 public:
  Digest(const Results& results, const RowFilters& filters);
  Digest(const Digest&) = delete;
  Digest& operator=(const Digest&) = delete;

  /// A declared column, or one that a user added to the file. Throws InputError if there is none.
  ColumnSpec column_named(const std::string& name) const;
  bool holds_text(const ColumnSpec& column) const;
  /// A value as the file has it; NaN for a column that files do not hold.
  Cell stored(const ResultRow& row, const ColumnSpec& column) const;
  /// A number for each construction or fitted family; the library's own have the same in every file.
  std::size_t colour_of(const std::string& construction) const { return families_.at(family_of(construction)); }

  const std::vector<RunRow> runs;
  std::vector<ResultRow> rows;
  /// In the order of their keys.
  Group summaries;
  /// Those that do not trade size for error.
  Group exact;
  /// The keys in which the summaries differ.
  Keys varying;
  /// How many rows that meet the filters gave way to newer ones.
  std::size_t older_rows;

 private:
  Summary summarise(KeyValues keys, Rows alike) const;

  Table table_;
  std::map<std::string, std::size_t> families_;
  std::vector<Summary> storage_;
};

/// Sorts summaries into groups that agree in `keys`, keeping their order within each.
std::vector<Group> group_by(Group summaries, Keys keys);
/// The keys in which they differ.
Keys varying_keys(const Group& summaries);
/// Of their constructions, each once and in order.
std::vector<std::string> names_of(const Group& summaries);
/// The columns that ask to be shown wherever they were measured, and were for one of these.
std::vector<const ColumnSpec*> featured_columns(const Group& summaries);

}  // namespace beliefbench::reporting

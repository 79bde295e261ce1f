#pragma once

#include <map>
#include <string>
#include <vector>

#include "beliefbench/reporting/results_table.hpp"
#include "reporting/setting.hpp"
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

/// The rows of one setting and one build: they differ in seed and repetition alone.
struct Summary {
  Setting setting;
  /// The rows that figures come from, as places in the Digest: those that were measured, or all if none was.
  std::vector<std::size_t> rows;
  std::vector<std::size_t> unmeasured_rows;
  /// The one of `rows` with the worst status. It stands for all in what they share.
  const ResultRow& worst;
  std::string build_id;

  bool measured() const { return was_measured(worst); }
  /// With a budget, or fitted: size is traded for error, and the tolerance is not expected to be met.
  bool trades_off() const { return worst.budget >= 0 || worst.searches == 1; }
  /// Built for samples that validation smoothed, and measured against the raw ones: above the tolerance by design.
  bool smoothed() const {
    return worst.status == Status::kAboveTolerance && worst.pseudocount_from_validation == 1 && worst.pseudocount > 0;
  }
  bool missed_tolerance() const { return measured() && worst.status != Status::kOk && !trades_off() && !smoothed(); }
  bool has_refuted_size() const { return worst.size_origin == SizeOrigin::kRefuted && !trades_off(); }
  /// Whether it may take part in ratios and rankings.
  bool comparable() const { return !missed_tolerance() && !has_refuted_size(); }
  bool ranked() const { return measured() && comparable(); }
};

using Group = std::vector<const Summary*>;

/// The newest measurements of a results file, sorted into summaries.
class Digest {
 public:
  Digest(const Results& results, const RowFilters& filters);
  Digest(const Digest&) = delete;
  Digest& operator=(const Digest&) = delete;

  /// The columns of /results, and `seconds`, the sum of building and evaluating.
  const Table& table() const { return table_; }
  const ResultRow& row(std::size_t index) const { return rows_[index]; }
  const std::vector<RunRow>& runs() const { return runs_; }
  const RunRow& run_of(const ResultRow& row) const { return beliefbench::run_of(row, runs_); }

  /// In the order of their settings. They point into this object.
  Group summaries() const;
  /// The keys in which they differ.
  const Keys& varying() const { return varying_; }
  /// Null if there is none.
  const Summary* find(const Setting& setting) const;
  /// NaN if it was not measured. The column must hold numbers.
  double value(std::size_t row, const std::string& column) const;
  Spread spread(const Summary& summary, const std::string& column) const;

  /// Whether the column is an error whose median is under its bound, and so no measurement.
  bool is_under_bound(const Summary& summary, const std::string& column) const;
  /// The median, or for such an error the most that the true median can be.
  double safe_median(const Summary& summary, const std::string& column) const;

  /// A number for each construction or fitted family; the library's own have the same in every file.
  std::size_t colour_of(const std::string& construction) const;
  /// How many rows gave way to newer ones of the same setting that they could not be pooled with.
  std::size_t older_rows() const { return older_rows_; }

 private:
  Summary summarise(Setting setting, std::vector<std::size_t> rows);

  Table table_;
  std::vector<ResultRow> rows_;
  std::vector<RunRow> runs_;
  std::map<std::string, std::size_t> families_;
  Keys varying_;
  std::vector<Summary> summaries_;
  std::size_t older_rows_ = 0;
};

/// Sorts summaries into groups that agree in `keys`, keeping their order within each.
std::vector<Group> group_by(const Group& summaries, const Keys& keys);
/// Those that agree in all but the `ignored` keys.
inline std::vector<Group> group_ignoring(const Group& summaries, const Keys& ignored) {
  return group_by(summaries, keys_except(all_keys(), ignored));
}
Keys varying_keys(const Group& summaries);

template <class Test>
Group those_that(Group summaries, Test test) {
  std::erase_if(summaries, [&](const Summary* summary) { return !test(*summary); });
  return summaries;
}

}  // namespace beliefbench::reporting

#pragma once

#include <string>
#include <vector>

#include "reporting/annotations.hpp"

namespace beliefbench::reporting {

/// What a table shows of each summary: a column's median, or a ratio of it.
struct Measure {
  enum Kind { kMedian, kWords, kOverBaseline, kOverBound };
  enum Subject { kSize, kError, kCost, kOther };

  std::string name;
  std::string heading;
  std::string column;
  Kind kind = kMedian;
  Subject subject = kOther;
};

/// Throws InputError if the digest has no such column.
Measure measure_named(const Digest& digest, const std::string& name, Format format = Format::kText);
/// Those that the options ask for, ratios included.
std::vector<Measure> chosen_measures(const Digest& digest, const Group& summaries, const TableOptions& options);
/// What the measures mean, where their headings do not say.
std::vector<std::string> measure_notes(const std::vector<Measure>& measures, const TableOptions& options);

inline constexpr const char* kUpperLimitNote =
    "An error with < is an upper limit: it is too small for the evaluation to resolve.";

/// A value of a column, with the rounding and the unit that suit it.
SheetCell value_cell(const std::string& column, double value);

/// Makes the cells of measures.
class MeasureReader {
 public:
  /// Throws InputError if the baseline or the kind of spread is unknown.
  MeasureReader(const Digest& digest, const TableOptions& options, Annotator& annotator);

  SheetCell cell(const Summary& summary, const Measure& measure);

 private:
  SheetCell median_cell(const Summary& summary, const std::string& column);
  SheetCell over_baseline(const Summary& summary, const std::string& column);
  SheetCell over_bound(const Summary& summary, const std::string& column);

  const Digest& digest_;
  const TableOptions& options_;
  Annotator& annotator_;
  KeyValue baseline_;
};

}  // namespace beliefbench::reporting

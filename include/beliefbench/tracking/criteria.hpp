#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/tracking/measurements.hpp"

namespace beliefbench::tracking {

/// A regular expression of RE2, which is searched for in a name in linear time. A leading '-' inverts it, as in
/// --benchmark_filter.
class Pattern {
 public:
  /// Matches everything.
  Pattern() = default;
  /// Throws InputError, naming `option`.
  Pattern(const std::string& expression, const std::string& option = field_name("filter"));

  bool matches(const std::string& name) const { return !search_ || search_(name); }
  const std::string& text() const { return text_; }

 private:
  std::string text_;
  std::function<bool(const std::string&)> search_;
};

/// Which figures are judged, and how severely.
struct Criteria {
  struct Threshold {
    Pattern pattern;
    double fraction = 0;

    bool applies(const std::string& case_name, const std::string& metric) const {
      return pattern.matches(case_name) || pattern.text() == metric;
    }
  };

  Pattern filter = {};
  std::set<std::string> metrics = {};            ///< Empty for the usual ones.
  std::optional<double> default_threshold = {};  ///< Otherwise 1% for counted work, and 10% for the rest.
  std::vector<Threshold> thresholds = {};
  /// The level of the tests, over all the figures together.
  double alpha = 0.01;

  /// Reads "15%", "0.15" or "PATTERN=15%".
  void add_threshold(const std::string& text);
  /// The last that applies.
  double threshold(const std::string& case_name, const std::string& metric, const Quantity& quantity) const;
  bool selects(const std::string& metric, const Quantity& quantity, bool by_default) const;
  /// Throws InputError if `alpha` is out of range, or a metric was asked for that is not among these.
  void check(std::set<std::string> available) const;
};

/// Stands, in Criteria::metrics, for the usual figures that any machine reproduces.
inline constexpr const char* kNoiseFreeMetrics = "noise-free";

}  // namespace beliefbench::tracking

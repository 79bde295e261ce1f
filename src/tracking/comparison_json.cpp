#include <cmath>
#include <nlohmann/json.hpp>

#include "beliefbench/tracking/comparison_report.hpp"

namespace beliefbench::tracking {
namespace {

// The library writes NaN and the infinities as null.
nlohmann::json side_as_json(const Metric& metric) {
  if (is_status(metric.quantity)) return metric.text.empty() ? nlohmann::json() : nlohmann::json(metric.text);
  return central_value(metric);
}

nlohmann::json finding_as_json(const Finding& finding) {
  const LogRatio& change = finding.log_ratio;
  const double margin = change.margin();
  nlohmann::json row{{"case", finding.case_name},
                     {"metric", finding.after.name},
                     {"verdict", verdict_name(finding.verdict)},
                     {"regression", is_regression(finding.verdict)},
                     {"old", side_as_json(finding.before)},
                     {"new", side_as_json(finding.after)},
                     {"ratio", std::exp(change.estimate)},
                     {"ratio_low", std::exp(change.estimate - margin)},
                     {"ratio_high", std::exp(change.estimate + margin)},
                     {"threshold", finding.threshold},
                     {"p_value", finding.p_value},
                     {"repetitions_needed", finding.needed > 0 ? nlohmann::json(finding.needed) : nlohmann::json()},
                     {"note", finding.note}};
  if (is_noisy(finding.after.quantity)) {
    row["old_samples"] = finding.before.samples;
    row["new_samples"] = finding.after.samples;
  }
  return row;
}

}  // namespace

std::string comparison_as_json(const Comparison& comparison, bool strict) {
  nlohmann::json document{{"format", "beliefbench-comparison"},
                          {"format_version", 1},
                          {"old", comparison.old_source},
                          {"new", comparison.new_source},
                          {"alpha", comparison.alpha},
                          {"cases", comparison.common_cases},
                          {"regressions", comparison.regressions()},
                          {"unjudged", comparison.count(Verdict::kInconclusive) + comparison.count(Verdict::kVanished)},
                          {"headline", comparison.headline(strict)},
                          {"passed", !comparison.fails(strict) && !comparison.is_blind()},
                          {"blind", comparison.is_blind()},
                          {"warnings", comparison.warnings},
                          {"notes", comparison.notes},
                          {"rows", nlohmann::json::array()}};
  for (const Finding& finding : comparison.findings) document["rows"].push_back(finding_as_json(finding));
  return document.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

}  // namespace beliefbench::tracking

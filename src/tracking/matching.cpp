#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "beliefbench/tracking/comparison.hpp"
#include "tracking/formats/adapter.hpp"

namespace beliefbench::tracking {
namespace {

/// One side of a comparison.
struct Side {
  Side(const Measurements& all, const Pattern& filter, const WholeIds& whole_id) {
    for (const MeasuredCase& each : all.cases) {
      names.insert(each.name);
      for (const Metric& metric : each.metrics) metrics.insert(metric.name);
      if (!filter.matches(each.name)) continue;
      if (!cases.contains(whole_id(each.id))) ids.push_back(whole_id(each.id));
      cases[whole_id(each.id)].push_back(&each);
    }
  }

  /// Of the machines that measured a case, the one named, or else the last.
  const MeasuredCase& at(const std::string& id, const std::string& machine) const {
    const auto found = std::ranges::find(cases.at(id), machine, &MeasuredCase::machine);
    return found == cases.at(id).end() ? *cases.at(id).back() : **found;
  }

  std::vector<std::string> ids;  ///< Those that the filter selects, in the file's order.
  std::map<std::string, std::vector<const MeasuredCase*>> cases;
  std::set<std::string> names;
  std::set<std::string> metrics;
};

Finding status_finding(const MeasuredCase& before, const MeasuredCase& after) {
  Finding finding{after.id, after.name, before.status(), after.status()};
  finding.verdict = judge_at_once(after.status().quantity, before.status().typical(), after.status().typical(), 0, 0);
  if (!before.was_timed() && finding.verdict == Verdict::kUnchanged)
    finding.verdict = after.severity() == Severity::kFailed ? Verdict::kInconclusive : Verdict::kSkipped;
  if (finding.verdict != Verdict::kUnchanged) finding.note = after.message.empty() ? before.message : after.message;
  return finding;
}

Finding figure_finding(const MeasuredCase& measured, const Metric& before, const Metric& after, double threshold) {
  Finding finding{measured.id, measured.name, before, after, is_noise_free(after.quantity) ? kUnknown : threshold};
  if (!are_alike(before.quantity, after.quantity)) {
    finding.set_aside(Verdict::kInconclusive, "its unit, direction or kind is another now");
  } else if (before.repetitions() == 0 || after.repetitions() == 0) {
    finding.note = fmt::format("no usable value in the {} one", after.repetitions() == 0 ? "new" : "old");
  } else {
    finding.log_ratio.estimate = std::log(after.typical() / before.typical());
    if (!is_noisy(after.quantity)) {
      finding.verdict =
          judge_at_once(after.quantity, before.typical(), after.typical(), before.bound + after.bound, threshold);
    }
  }
  return finding;
}

std::vector<Finding> case_findings(const MeasuredCase& before, const MeasuredCase& after, const Criteria& criteria) {
  const auto is_selected = [&](const Metric& metric) {
    return criteria.selects(metric.name, metric.quantity, metric.use != Metric::kOnRequest);
  };
  std::vector<Finding> findings;
  // Whatever was asked for, a case that stopped running must not pass unseen.
  const bool both_timed = before.was_timed() && after.was_timed();
  if (!both_timed || is_selected(after.status())) findings.push_back(status_finding(before, after));
  for (const Metric& old_metric : std::span(before.metrics).subspan(1)) {
    const bool noisy = is_noisy(old_metric.quantity);
    if (!is_selected(old_metric) || (!noisy && old_metric.repetitions() == 0)) continue;
    // Nor must a figure that is gone.
    const Metric* found = after.find(old_metric.name);
    const Metric metric = found != nullptr ? *found : Metric{old_metric.name, old_metric.quantity, old_metric.use};
    if (!both_timed && (noisy || metric.repetitions() == 0)) continue;
    const double threshold = criteria.threshold(after.name, metric.name, metric.quantity);
    findings.push_back(figure_finding(after, old_metric, metric, threshold));
  }
  return findings;
}

Finding lone_finding(const MeasuredCase& measured, Verdict verdict, const Side& other) {
  const Metric absent{measured.status().name, measured.status().quantity};
  Finding finding{measured.id, measured.name, absent, absent, kUnknown, verdict};
  (verdict == Verdict::kVanished ? finding.before : finding.after) = measured.status();
  if (other.names.contains(measured.name)) finding.note = "the case of this name has another workload";
  return finding;
}

void add_context_warnings(const Measurements& before, const Measurements& after, std::vector<std::string>& warnings) {
  const auto check = [&](const std::string& what, const std::string& old_value, const std::string& value) {
    if (old_value != value && !old_value.empty() && !value.empty())
      warnings.push_back(fmt::format("the {} differs: '{}' before, '{}' now", what, old_value, value));
  };
  for (const auto& [what, old_value] : before.context)
    check(what, old_value, after.context.contains(what) ? after.context.at(what) : "");
  // A history keeps no more than this.
  if (before.context.empty()) check("toolchain", before.toolchain, after.toolchain);
  if (std::abs(std::log(after.megahertz / before.megahertz)) > 0.05) {
    warnings.push_back(
        fmt::format("the CPU's clock differs: {} MHz before, {} MHz now", before.megahertz, after.megahertz));
  }
}

std::string no_common_case_message(const Measurements& before, const Measurements& after, const Pattern& filter) {
  const std::string message = fmt::format("{} and {} have no case in common", before.source, after.source);
  if (!filter.text().empty())
    return fmt::format("{} that {} '{}' matches", message, field_name("filter"), filter.text());
  const auto example = [](const Measurements& all) { return all.cases.empty() ? "none" : all.cases.front().name; };
  return fmt::format("{}: the first has {}, the second {}{}", message, example(before), example(after),
                     example(before) == example(after) && !after.cases.empty() ? " with other settings or data" : "");
}

}  // namespace

Comparison match_cases(const Measurements& before, const Measurements& after, const Criteria& criteria) {
  if (before.format != after.format) {
    throw InputError(fmt::format("{} and {} cannot be compared: their formats are {} and {}", before.source,
                                 after.source, before.format, after.format));
  }
  WholeIds whole_id;
  for (const Measurements* side : {&before, &after}) {
    for (const MeasuredCase& each : side->cases) whole_id.add(side->format, each.id);
  }
  const Side old_side(before, criteria.filter, whole_id);
  const Side new_side(after, criteria.filter, whole_id);
  const auto review = adapter_named(after.format).review;
  Comparison comparison{.old_source = before.source, .new_source = after.source, .alpha = criteria.alpha};
  std::vector<Finding>& findings = comparison.findings;
  for (const std::string& id : new_side.ids) {
    const MeasuredCase& measured = *new_side.cases.at(id).back();
    if (!old_side.cases.contains(id)) {
      findings.push_back(lone_finding(measured, Verdict::kAdded, old_side));
      continue;
    }
    ++comparison.common_cases;
    const CasePair pair{old_side.at(id, measured.machine), measured, before.toolchain, after.toolchain};
    std::vector<Finding> found = case_findings(pair.before, pair.after, criteria);
    if (review != nullptr) review(pair, criteria, found);
    findings.insert(findings.end(), found.begin(), found.end());
  }
  if (comparison.common_cases == 0) throw InputError(no_common_case_message(before, after, criteria.filter));
  criteria.check(old_side.metrics);
  if (std::ranges::all_of(after.cases, &MeasuredCase::was_timed)) criteria.check(new_side.metrics);
  if (findings.size() == comparison.count(Verdict::kAdded))
    throw InputError("no case in common has a figure that " + field_name("metrics") + " names");
  for (const std::string& id : old_side.ids) {
    if (!new_side.cases.contains(id))
      findings.push_back(lone_finding(*old_side.cases.at(id).back(), Verdict::kVanished, new_side));
  }

  std::vector<std::string>& warnings = comparison.warnings = before.warnings;
  warnings.insert(warnings.end(), after.warnings.begin(), after.warnings.end());
  if (criteria.metrics != std::set<std::string>{kNoiseFreeMetrics}) add_context_warnings(before, after, warnings);
  for (const Criteria::Threshold& each : criteria.thresholds) {
    if (std::ranges::none_of(findings, [&](const Finding& one) { return each.applies(one.case_name, one.after.name); }))
      warnings.push_back(fmt::format("the threshold's pattern '{}' matches nothing", each.pattern.text()));
  }
  return comparison;
}

}  // namespace beliefbench::tracking

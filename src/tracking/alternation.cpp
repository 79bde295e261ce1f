#include "tracking/alternation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "beliefbench/numerics/stopwatch.hpp"
#include "system/cores.hpp"
#include "tracking/growth.hpp"
#include "tracking/stopping_rule.hpp"

namespace beliefbench::tracking {
namespace {

/// More cases in one process spread the cost of starting it; fewer keep the two samples of a pair close in time.
constexpr std::size_t kCasesInBatch = 4;
constexpr std::array kIsNewTurn{false, true, true, false};

using Round = std::array<Measurements, kIsNewTurn.size()>;
using Turn = std::function<std::optional<Measurements>(bool is_new, std::span<const MeasuredCase* const> cases)>;

/// A figure that still needs samples.
struct OpenFigure {
  Finding* finding;
  const MeasuredCase* surveyed;
};

const MeasuredCase* find_case(const Measurements& all, const std::string& id) {
  const auto found = std::ranges::find(all.cases, id, &MeasuredCase::id);
  return found == all.cases.end() ? nullptr : &*found;
}

/// Adds two pairs. Returns false, with the reason in the finding, if the round lacks one of its samples.
bool add_pairs(Finding& finding, const Round& round) {
  std::array<double, kIsNewTurn.size()> values{};
  for (std::size_t turn = 0; turn < round.size(); ++turn) {
    const MeasuredCase* measured = find_case(round[turn], finding.case_id);
    const Metric* metric = measured != nullptr && measured->was_timed() ? measured->find(finding.after.name) : nullptr;
    values[turn] = metric != nullptr ? metric->typical() : kUnknown;
    if (!std::isnan(values[turn])) continue;
    const bool failed = measured != nullptr && measured->severity() == Severity::kFailed;
    finding.set_aside(failed && kIsNewTurn[turn] ? Verdict::kWorse : Verdict::kInconclusive,
                      fmt::format("the {} program {}", kIsNewTurn[turn] ? "new" : "old",
                                  failed ? "failed in one sample: " + measured->message : "gave no usable value"));
    return false;
  }
  for (std::size_t turn = 0; turn < round.size(); ++turn)
    (kIsNewTurn[turn] ? finding.after : finding.before).samples.push_back(values[turn]);
  return true;
}

/// One round of every figure, in batches whose cases are all single-threaded, or none is. False if the time ran out.
bool advance(std::span<const OpenFigure> open, const Turn& take_turn, const StoppingRule& rule) {
  while (!open.empty()) {
    std::vector<const MeasuredCase*> batch{open.front().surveyed};
    std::size_t figures = 1;
    for (; figures < open.size(); ++figures) {
      const MeasuredCase* next = open[figures].surveyed;
      if (next == batch.back()) continue;
      if (batch.size() == kCasesInBatch || next->single_threaded != batch.back()->single_threaded) break;
      batch.push_back(next);
    }
    // The cores of a shared machine differ in speed, often by more than any threshold, so a round keeps to one.
    std::optional<CoreScope> pin;
    if (batch.front()->single_threaded) pin.emplace(CoreScope::kCurrent);
    Round round;
    for (std::size_t turn = 0; turn < round.size(); ++turn) {
      std::optional<Measurements> measured = take_turn(kIsNewTurn[turn], batch);
      if (!measured) return false;
      round[turn] = std::move(*measured);
    }
    for (const OpenFigure& each : open.first(figures)) {
      if (add_pairs(*each.finding, round)) rule.judge(*each.finding);
    }
    open = open.subspan(figures);
  }
  return true;
}

}  // namespace

Comparison compare_by_alternation(const Sampler& old_program, const Sampler& new_program, const Criteria& criteria,
                                  const ProgramOptions& options) {
  const Stopwatch clock;
  const Turn take_turn = [&](bool is_new, std::span<const MeasuredCase* const> cases) {
    return (is_new ? new_program : old_program)(cases, options.max_seconds - clock.seconds());
  };
  const std::optional<Measurements> old_survey = take_turn(false, {});
  const std::optional<Measurements> new_survey = take_turn(true, {});
  if (!old_survey || !new_survey) {
    throw InputError(fmt::format("{} {} ran out before each case had run once; raise it, or choose fewer cases",
                                 field_name("max_seconds"), options.max_seconds));
  }
  Comparison comparison = match_cases(*old_survey, *new_survey, criteria);

  std::vector<OpenFigure> open;
  for (Finding& each : comparison.findings) {
    if (!each.is_testable()) continue;
    const Metric unsampled{each.after.name, each.after.quantity};
    each = Finding{each.case_id, each.case_name, unsampled, unsampled, each.threshold};
    open.push_back({&each, find_case(*new_survey, each.case_id)});
  }
  std::stable_partition(open.begin(), open.end(),
                        [](const OpenFigure& each) { return each.surveyed->single_threaded; });
  const StoppingRule rule(criteria.alpha, open.size());
  for (std::size_t pairs = 2; !open.empty(); pairs += 2) {
    const bool in_time = advance(open, take_turn, rule);
    std::erase_if(open, [](const OpenFigure& each) {
      return each.finding->verdict != Verdict::kInconclusive || !each.finding->is_comparable;
    });
    if (!in_time) break;
    std::set<const MeasuredCase*> cases;
    for (const OpenFigure& each : open) cases.insert(each.surveyed);
    if (options.on_progress) options.on_progress(pairs, cases.size());
  }
  for (const OpenFigure& each : open) rule.give_up(*each.finding);
  judge_growth(comparison);
  comparison.notes.push_back(fmt::format("Sampled in ABBA order for {:.1f} s.", clock.seconds()));
  return comparison;
}

}  // namespace beliefbench::tracking

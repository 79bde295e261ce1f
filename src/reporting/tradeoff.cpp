#include "reporting/tradeoff.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "reporting/measures.hpp"
#include "reporting/views.hpp"

namespace beliefbench::reporting {
namespace {

bool was_cut_short(const ResultRow& row) {
  return row.status == Status::kTimeout || row.status == Status::kTooLarge || row.cut_short_by != SearchLimit::kNone;
}

const ResultRow* first_cut_short(const Digest& digest, const Summary& summary) {
  for (const auto* rows : {&summary.rows, &summary.unmeasured_rows}) {
    for (const std::size_t index : *rows) {
      if (was_cut_short(digest.row(index))) return &digest.row(index);
    }
  }
  return nullptr;
}

TradeoffCurve curve_of(const Digest& digest, const Group& summaries, const Keys& telling_keys) {
  const std::string family = family_of(summaries.front()->worst.construction);
  const std::string setting = describe(summaries.front()->setting, telling_keys);
  const std::string name = family.substr(0, family.find(':'));
  TradeoffCurve curve{summaries.front()->worst.searches == 1 ? "fitted " + name : name, {}, {}};
  if (!setting.empty()) curve.name += " (" + setting + ")";
  for (const Summary* summary : summaries) {
    curve.points.push_back({summary, digest.spread(*summary, "parameters").median,
                            digest.safe_median(*summary, "error_tv"),
                            digest.spread(*summary, "test_log_likelihood").median});
    const ResultRow* cut = first_cut_short(digest, *summary);
    if (cut == nullptr || !curve.cut_short.empty()) continue;
    curve.cut_short = fmt::format("{}: {}", describe(summary->setting, {kConstruction, kBudget}),
                                  cut->message.empty() ? name_of(cut->status) : cut->message);
  }
  const auto place = [](const TradeoffPoint& point) {
    if (point.summary->worst.status == Status::kUnsupported) return 0.0;
    return point.summary->measured() && point.parameters >= 0 ? point.parameters : HUGE_VAL;
  };
  std::stable_sort(curve.points.begin(), curve.points.end(),
                   [&](const TradeoffPoint& left, const TradeoffPoint& right) { return place(left) < place(right); });
  return curve;
}

// `sign` makes the figure a loss, of which less is better.
void mark_front(Tradeoff& tradeoff, double TradeoffPoint::*figure, double sign, bool TradeoffPoint::*on_front) {
  std::vector<TradeoffPoint*> points;
  for (TradeoffCurve& curve : tradeoff.curves) {
    for (TradeoffPoint& point : curve.points) {
      if (point.ranked() && std::isfinite(point.*figure) && point.parameters >= 0) points.push_back(&point);
    }
  }
  const auto size_and_loss = [&](const TradeoffPoint* point) {
    return std::pair(point->parameters, sign * point->*figure);
  };
  std::sort(points.begin(), points.end(),
            [&](auto* left, auto* right) { return size_and_loss(left) < size_and_loss(right); });
  std::pair best(HUGE_VAL, HUGE_VAL);
  for (TradeoffPoint* point : points) {
    if (size_and_loss(point).second < best.second) best = size_and_loss(point);
    point->*on_front = size_and_loss(point) == best;
  }
}

SheetCell front_cell(const TradeoffPoint& point, double figure, bool on_front) {
  if (!point.ranked() || std::isnan(figure)) return SheetCell::missing();
  return SheetCell::boolean(on_front).shown_as(on_front ? "yes" : "");
}

}  // namespace

Keys problem_keys() {
  return {kTarget, kTargetVersion, kTest, kInputs, kOutputs};
}

std::vector<Tradeoff> tradeoffs_of(const Digest& digest) {
  std::vector<Tradeoff> tradeoffs;
  for (const Group& problem : group_by(digest.summaries(), problem_keys())) {
    if (std::none_of(problem.begin(), problem.end(), [](const Summary* each) { return each->trades_off(); })) continue;
    std::map<std::size_t, Group> families;
    for (const Summary* summary : problem) families[digest.colour_of(summary->worst.construction)].push_back(summary);
    Tradeoff tradeoff{problem, {}};
    for (const auto& family : families) {
      const Keys telling_keys = keys_except(varying_keys(family.second), {kConstruction, kBudget});
      for (const Group& alike : group_by(family.second, telling_keys)) {
        tradeoff.curves.push_back(curve_of(digest, alike, telling_keys));
      }
    }
    mark_front(tradeoff, &TradeoffPoint::error, 1, &TradeoffPoint::on_error_front);
    mark_front(tradeoff, &TradeoffPoint::test_log_likelihood, -1, &TradeoffPoint::on_test_front);
    tradeoffs.push_back(std::move(tradeoff));
  }
  return tradeoffs;
}

Sheet pareto_sheet(const Digest& digest, const TableOptions& options) {
  const std::vector<Tradeoff> tradeoffs = tradeoffs_of(digest);
  Group summaries;
  for (const Tradeoff& each : tradeoffs)
    summaries.insert(summaries.end(), each.summaries.begin(), each.summaries.end());
  const bool for_programs = is_for_programs(options.format);
  const bool tested =
      for_programs || !those_that(summaries, [](const Summary& each) { return !each.worst.test_hash.empty(); }).empty();
  std::vector<Measure> measures;
  for (const char* name : {"parameters", "error_tv", "error_kl", "test_log_likelihood", "seconds"}) {
    measures.push_back(measure_named(digest, name, options.format));
  }
  if (!tested) measures.erase(measures.end() - 2);

  const Framing framing(summaries, options.format, {kConstruction});
  Sheet sheet = framing.sheet("Error against parameters", {});
  for (const Measure& measure : measures) sheet.columns.push_back({measure.name, measure.heading});
  sheet.columns.push_back({"on_error_front", "error", "Pareto front"});
  if (tested) sheet.columns.push_back({"on_test_front", "test LL", "Pareto front"});
  if (for_programs) sheet.columns.insert(sheet.columns.end(), {{"curve"}, {"cut_short"}, {"status"}, {"network_kind"}});
  Annotator annotator(digest, sheet, options.format);
  MeasureReader reader(digest, options, annotator);
  for (const Tradeoff& tradeoff : tradeoffs) {
    for (const TradeoffCurve& curve : tradeoff.curves) {
      sheet.breaks.insert(sheet.rows.size());
      for (const TradeoffPoint& point : curve.points) {
        const Summary& summary = *point.summary;
        std::vector<SheetCell> row = framing.cells(summary);
        row.back().notes = annotator.on_size(summary);
        if (!curve.cut_short.empty())
          row.back().notes.insert(annotator.footnote("Cost cut this curve short at " + curve.cut_short));
        for (const Measure& measure : measures) {
          SheetCell& cell = row.emplace_back(reader.cell(summary, measure));
          if (measure.name != "error_tv") continue;
          cell.notes.merge(annotator.on_outcome(summary));
          if (!summary.measured()) cell.shown = name_of(summary.worst.status);
        }
        row.push_back(front_cell(point, point.error, point.on_error_front));
        if (tested) row.push_back(front_cell(point, point.test_log_likelihood, point.on_test_front));
        if (for_programs) {
          row.insert(row.end(), {SheetCell::text(curve.name), SheetCell::boolean(!curve.cut_short.empty()),
                                 SheetCell::text(name_of(summary.worst.status)),
                                 SheetCell::text(name_of(summary.worst.network_kind))});
        }
        sheet.rows.push_back(std::move(row));
      }
    }
  }
  sheet.notes = measure_notes(measures, options);
  sheet.notes.emplace_back(
      "On the front: no other network for this target is as small and as good, and better in one.");
  sheet.notes.emplace_back("With a budget, or fitted, a network is not expected to meet the tolerance, and is ranked.");
  for (std::string& note : general_notes(digest, summaries)) sheet.notes.push_back(std::move(note));
  return sheet;
}

}  // namespace beliefbench::reporting

#include "reporting/study_figures.hpp"

#include <fmt/format.h>

#include <cmath>

#include "reporting/panels.hpp"
#include "reporting/tradeoff.hpp"
#include "reporting/views.hpp"

namespace beliefbench::reporting {
namespace {

// For a sweep that goes past the tolerance on purpose.
Panel error_against(const Group& slice, const ColumnSpec& x) {
  Panel panel = panel_of(slice, x, column::error_tv);
  for (Curve& curve : panel.curves) {
    for (PlotPoint& point : curve.points) point.ringed = false;
  }
  return panel;
}

// For a figure that shows their times.
void explain_busy_machine(Figure& figure, const Group& slice) {
  std::vector<std::string> doubts;
  for (const Summary* each : those_that(slice, &Summary::measured)) append(doubts, each->doubts(column::seconds));
  if (doubts.empty()) return;
  figure.ring_meaning = "not ranked, or timed on a busy machine";
  figure.caption += " A ring also marks a time that is in doubt. " + joined(distinct(doubts), " ");
}

// Those with at least `least` points along the axis, the longest first.
std::vector<Group> slices_along(const Group& summaries, Key axis, std::size_t least = 2) {
  std::multimap<std::size_t, Group, std::greater<>> by_length;
  for (const Group& slice : group_by(summaries, all_keys_but({axis, kConstruction}))) {
    if (const std::size_t length = group_by(slice, {axis}).size(); length >= least) by_length.emplace(length, slice);
  }
  return mapped(by_length, [](const auto& entry) { return entry.second; });
}

// Against k, one n for each set of conditions is enough: the largest of those with the most measured cases.
std::vector<Group> slices_along_k(const Group& summaries) {
  const auto merit = [](const Group& slice) {
    return std::pair(std::ranges::count_if(slice, &Summary::measured), slice.front()->worst.n);
  };
  std::vector<Group> chosen;
  for (const Group& alike : group_by(summaries, all_keys_but({kInputs, kOutputs, kConstruction}))) {
    const std::vector<Group> slices = slices_along(alike, kInputs);
    if (!slices.empty()) chosen.push_back(std::ranges::max(slices, {}, merit));
  }
  return chosen;
}

Panel tradeoff_panel(const Group& problem, const ColumnSpec& y) {
  const auto point = [&](const Summary* each) { return point_of(*each, column::parameters, y); };
  Panel panel{axis_of(column::parameters), {axis_of(y).title}};
  for (const TradeoffCurve& source : tradeoff_curves(problem)) {
    const Summary* previous = source.points.front();
    const Curve blank{source.name + (source.cut_short.empty() ? "" : " (cut short)"),
                      {},
                      Curve::Style::kJoined,
                      previous->digest.colour_of(previous->worst.construction)};
    panel.curves.push_back(blank);
    for (const Summary* each : those_that(source.points, &Summary::measured)) {
      // A line from the exact network to a smoothed one would read as if size had raised the error.
      if (std::exchange(previous, each)->worst.status == Status::kOk && each->smoothed()) panel.curves.push_back(blank);
      panel.curves.back().points.push_back(point(each));
    }
  }
  const auto corner = [&](const Summary* each) { return PlotPoint{point(each).x, point(each).y}; };
  panel.curves.push_back(curve_of("Pareto front", mapped(pareto_front(problem, y), corner), Curve::Style::kSteps));
  return panel;
}

// A network that misses a test sample loses tens of nats, which hides the differences between the good ones.
Panel near_the_best(Panel panel) {
  double best = -HUGE_VAL;
  for (const Curve& curve : panel.curves) {
    for (const PlotPoint& point : curve.points) best = std::fmax(best, point.y);
  }
  for (Curve& curve : panel.curves)
    std::erase_if(curve.points, [&](const PlotPoint& point) { return !(point.y >= best - 1); });
  panel.y.title = "the same, within 1 nat of the best";
  return panel;
}

}  // namespace

std::vector<Figure> overview_figures(const Ranking& ranking) {
  using namespace column;
  if (ranking.headline.empty()) return {};
  const std::int64_t inputs = ranking.headline.front()->worst.k;
  const Group slice = those_that(ranking.series, [&](const Summary* each) { return each->worst.k == inputs; });
  std::vector<Figure> figures;
  const auto add = [&](const Group& shown, const char* name, const char* caption, const std::vector<Panel>& panels) {
    const Keys unnamed = &shown == &slice ? Keys{kOutputs} : Keys{kOutputs, kPrecision};
    figures.emplace_back(figure_of(shown, name, unnamed, caption, panels)).name = name;
  };
  Panel counts = panel_of(slice, n, parameters);
  counts.is_data_only = true;
  const ColumnSpec bound{.number = [](const ResultRow&) { return 1.0; }, .label = "lower bound"};
  add(slice, "main",
      "How many times more parameters each construction has than the lower bound, 2^k (2^n - 1), which no network "
      "that can represent any target goes below; then its layers, and the time that this program takes to build and "
      "evaluate it. Lower is better.",
      {panel_of(slice, n, parameters_over_bound, &bound), panel_of(slice, n, layers), panel_of(slice, n, seconds),
       counts});
  explain_busy_machine(figures.back(), slice);
  add(slice, "depth by width", "Depth against width, with a point for each n. Up is deeper, and right is wider.",
      {panel_of(slice, max_width, layers)});
  Group rounded;
  for (const Group& size : group_by(slice, {kOutputs})) append(rounded, ranking.fewest_bits(*size.front()));
  if (!rounded.empty())
    add(rounded, "bits by n",
        "The bits that store all parameters, in the cheapest format found that meets the tolerance; then how many "
        "times that is the lower bound, 2^k (2^n - 1) log2(1 / (4 tolerance)).",
        {panel_of(rounded, n, total_bits), panel_of(rounded, n, bits_over_bound, &bound)});
  return figures;
}

std::vector<Figure> precision_figures(const Digest& digest) {
  // Formats that differ in their last number alone, such as float:8:M, make one curve.
  std::map<std::string, Group> families;
  for (const Summary* each : digest.summaries) {
    const std::string& name = each->worst.precision;
    if (name.find(':') != std::string::npos) families[name.substr(0, name.rfind(':'))].push_back(each);
  }
  std::vector<Figure> figures;
  for (const auto& [family, formats] : families) {
    for (const Group& slice : slices_along(formats, kPrecision)) {
      figures.push_back(figure_of(
          slice, family == "fixed" ? "error by bits" : "error by bits " + family, {kPrecision},
          fmt::format("The error after rounding every weight and bias to so many bits, in the formats {}:*. A curve "
                      "levels out at the error before rounding.",
                      family),
          {error_against(slice, column::weight_bits)}));
    }
  }
  return figures;
}

std::vector<Figure> growth_figures(const Digest& digest, Key axis) {
  using namespace column;
  std::vector<Group> slices = axis == kInputs ? slices_along_k(digest.exact) : slices_along(digest.exact, kOutputs);
  // A study of one size has a figure all the same, unless it has one of error against parameters.
  if (axis == kOutputs && slices.empty() && !digest.exact.empty() && digest.exact == digest.summaries)
    slices = {slices_along(digest.exact, kOutputs, 1).front()};
  const ColumnSpec& x = axis == kInputs ? k : n;
  std::vector<Figure> figures;
  for (const Group& slice : slices) {
    const auto add = [&](std::string_view name, const std::string& shown, const char* dashed,
                         const std::vector<Panel>& panels) {
      figures.push_back(figure_of(slice, fmt::format("{} by {}", name, x.name), {axis},
                                  fmt::format("{} against {}.{}", shown, x.name, dashed), panels));
    };
    add("size", "Parameters, layers and time", " Dashed: the lower bound for a network that can represent any target.",
        {panel_of(slice, x, parameters, &column::target_dimension), panel_of(slice, x, layers),
         panel_of(slice, x, seconds)});
    explain_busy_machine(figures.back(), slice);
    add("error", "The largest weight, the error and the memory",
        " Dashed: the tolerance, the error that each was built to stay within.",
        {panel_of(slice, x, log2_max_weight), panel_of(slice, x, error_tv, &tolerance),
         panel_of(slice, x, peak_bytes)});
    for (const ColumnSpec* y : featured_columns(slice))
      add(y->name, "The " + y->quantity().label, "", {panel_of(slice, x, *y)});
  }
  return figures;
}

std::vector<Figure> sharpness_figures(const Digest& digest) {
  std::vector<Figure> figures;
  // The sharpness is either given, as a number, or follows from the tolerance.
  for (const Key axis : {kAskedSharpness, kTolerance}) {
    const auto varies_by_axis = [&](auto* each) {
      return (each->keys[kAskedSharpness].order == 0) == (axis == kTolerance);
    };
    for (const Group& slice : slices_along(those_that(digest.exact, varies_by_axis), axis)) {
      figures.push_back(figure_of(
          slice, "error by sharpness", {axis},
          "The error against the largest weight, and against the sharpness w: a unit that should be certain errs with "
          "probability e^-w. Compare constructions by the first, since one w can mean very different weights.",
          {error_against(slice, column::log2_max_weight), error_against(slice, column::sharpness)}));
    }
  }
  return figures;
}

std::vector<Figure> thread_figures(const Digest& digest) {
  std::vector<Figure> figures;
  for (const Group& slice : slices_along(digest.summaries, kThreads)) {
    Panel panel{axis_of(column::threads), {"speed-up, building and evaluating"}};
    for (const Group& own : group_by(slice, {kConstruction})) {
      const auto points = mapped(own, [&](const Summary* each) {
        return PlotPoint{.x = each->median(column::threads),
                         .y = speed_up(own, *each, column::seconds).factor,
                         .ringed = !each->doubts(column::seconds).empty()};
      });
      const std::string& name = own.front()->worst.construction;
      panel.curves.push_back(curve_of(name, points, Curve::Style::kJoined, digest.colour_of(name)));
    }
    std::erase_if(panel.curves, [](const Curve& curve) { return curve.points.size() < 2; });
    if (panel.curves.empty()) continue;
    const auto threads =
        mapped(group_by(slice, {kThreads}), [](const Group& place) { return place.front()->median(column::threads); });
    const auto ideal = mapped(threads, [&](double count) { return PlotPoint{count, count / threads.front()}; });
    panel.curves.push_back({"ideal", ideal, Curve::Style::kReference});
    figures.push_back(figure_of(
        slice, "speed-up", {kThreads},
        "How many times faster each construction is than on the fewest threads measured, by median times.", {panel}));
    explain_busy_machine(figures.back(), slice);
  }
  return figures;
}

std::vector<Figure> tradeoff_figures(const Digest& digest) {
  std::vector<Figure> figures;
  for (const Group& problem : problems_of(digest, true)) {
    if (!are_wide(problem)) {
      std::vector errors(2, tradeoff_panel(problem, column::error_tv));
      errors.back().y.logarithmic = true;
      figures.push_back(
          figure_of(problem, "pareto error", all_keys_but(kProblemKeys),
                    "The error that each size buys, on a linear and a logarithmic axis. Dashed: the least "
                    "error at each size or below.",
                    errors));
    } else if (!problem.front()->worst.target.empty()) {
      figures.push_back(figure_of(
          problem, "pareto training", all_keys_but(kProblemKeys),
          "How well each size fits the target's samples; higher is better. Dashed: the best at each size or below.",
          {tradeoff_panel(problem, column::train_log_likelihood)}));
    }
    if (problem.front()->worst.test_hash.empty()) continue;
    const Panel likelihood = tradeoff_panel(problem, column::test_log_likelihood);
    figures.push_back(figure_of(
        problem, "pareto test", all_keys_but(kProblemKeys),
        "How well each size predicts held-out samples; higher is better. Dashed: the best at each size or below.",
        {likelihood, near_the_best(likelihood)}));
  }
  return figures;
}

}  // namespace beliefbench::reporting

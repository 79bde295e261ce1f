#include "reporting/study_figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "reporting/tradeoff.hpp"
#include "reporting/views.hpp"

namespace beliefbench::reporting {
namespace {

struct Quantity {
  const char* column;
  const char* title;
  bool logarithmic = false;  ///< As x. A y axis always is.
};

constexpr Quantity kParameterAxis{"parameters", "parameters"};
constexpr Quantity kOutputAxis{"n", "output bits n"};
constexpr Quantity kLayerAxis{"layers", "layers"};
constexpr Quantity kTimeAxis{"seconds", "seconds to build and evaluate"};
constexpr Quantity kWeightAxis{"log2_max_weight", "log2 of the largest weight", true};
constexpr Quantity kErrorAxis{"error_tv", "error (total variation)"};
constexpr const char* kUnrankedRing = "not ranked; the tables say why";

PlotPoint plot_point(const Digest& digest, const Summary& summary, double x, const std::string& column) {
  const bool is_ringed = !summary.comparable();
  const bool closed_form = (column == "parameters" || column == "layers") && summary.worst.status == Status::kTooLarge;
  if (!summary.measured() && !closed_form) return {x, NAN};
  if (digest.is_under_bound(summary, column))
    return {x, digest.safe_median(summary, column), NAN, NAN, is_ringed, true};
  const Spread spread = digest.spread(summary, column);
  return {x, spread.median, spread.least, spread.most, is_ringed};
}

// A curve for each construction in the slice.
Panel construction_panel(const Digest& digest, const Group& slice, const Quantity& x, const Quantity& y) {
  Panel panel{{x.title, x.logarithmic}, {y.title, true}};
  for (const Group& series : group_by(slice, {kConstruction})) {
    const std::string& name = series.front()->worst.construction;
    Curve curve{name, {}, Curve::Style::kJoined, digest.colour_of(name)};
    for (const Summary* summary : series) {
      const PlotPoint point = plot_point(digest, *summary, digest.spread(*summary, x.column).median, y.column);
      if (!std::isnan(point.x) && !std::isnan(point.y)) curve.points.push_back(point);
    }
    std::sort(curve.points.begin(), curve.points.end(),
              [](const auto& left, const auto& right) { return left.x < right.x; });
    panel.curves.push_back(std::move(curve));
  }
  return panel;
}

Curve reference_curve(const Digest& digest, const Group& slice, Key axis, const Quantity& y) {
  Curve curve{y.title, {}, Curve::Style::kReference};
  for (const Group& place : group_by(slice, {axis})) {
    const double value = digest.spread(*place.front(), y.column).median;
    if (!std::isnan(value)) curve.points.push_back({place.front()->setting[axis].order, value});
  }
  return curve;
}

// How to read the marks that a figure has. The tables have the notes on each case.
std::string reading_notes(const Group& slice, const std::vector<Panel>& panels) {
  bool has_bars = false;
  bool has_limits = false;
  for (const Panel& panel : panels) {
    for (const Curve& curve : panel.curves) {
      has_bars =
          has_bars || std::ranges::any_of(curve.points, [](const PlotPoint& point) { return point.low < point.high; });
      has_limits = has_limits || std::ranges::any_of(curve.points, &PlotPoint::is_upper_limit);
    }
  }
  std::string notes = has_bars ? " Points are medians, and bars span all seeds and repetitions." : "";
  if (has_limits)
    notes += " An arrow down marks an upper limit: that error is too small for the evaluation to resolve.";
  if (!std::ranges::all_of(slice, &Summary::measured))
    notes += " Cases that were not measured show at most their closed-form counts.";
  return notes;
}

// For a sweep that goes past the tolerance on purpose.
Panel without_rings(Panel panel) {
  for (Curve& curve : panel.curves) {
    for (PlotPoint& point : curve.points) point.ringed = false;
  }
  return panel;
}

// Names the slice's setting. The machine is named only if the file has several.
Figure figure_of(const Digest& digest, const Group& slice, const std::string& name, Keys unnamed,
                 const std::string& caption, const std::vector<Panel>& panels) {
  const Keys& varying = digest.varying();
  if (std::find(varying.begin(), varying.end(), kMachine) == varying.end()) unnamed.push_back(kMachine);
  unnamed.push_back(kConstruction);
  const Setting& setting = slice.front()->setting;
  return {name + " " + describe(setting, keys_except(varying, unnamed)),
          describe(setting, keys_except(all_keys(), unnamed)), caption + reading_notes(slice, panels), panels,
          kUnrankedRing};
}

std::size_t count_along(const Group& slice, Key axis) {
  return group_by(slice, {axis}).size();
}

// Those with at least `least` points along the axis, the longest first.
std::vector<Group> slices_along(const Group& summaries, Key axis, std::size_t least) {
  std::vector<Group> slices = group_ignoring(summaries, {axis, kConstruction});
  std::erase_if(slices, [&](const Group& slice) { return count_along(slice, axis) < least; });
  std::stable_sort(slices.begin(), slices.end(), [&](const Group& left, const Group& right) {
    return count_along(left, axis) > count_along(right, axis);
  });
  return slices;
}

// Against k, one n for each setting is enough: the largest of those with the most measured cases.
std::vector<Group> slices_along_k(const Group& summaries) {
  std::vector<Group> chosen;
  for (const Group& setting : group_ignoring(summaries, {kInputs, kOutputs, kConstruction})) {
    const std::vector<Group> slices = slices_along(setting, kInputs, 2);
    const auto merit = [](const Group& slice) {
      return std::pair(those_that(slice, [](const Summary& each) { return each.measured(); }).size(),
                       slice.front()->worst.n);
    };
    const auto best = std::max_element(slices.begin(), slices.end(), [&](const Group& left, const Group& right) {
      return merit(left) < merit(right);
    });
    if (best != slices.end()) chosen.push_back(*best);
  }
  return chosen;
}

bool has_given_sharpness(const Summary& summary) {
  return summary.setting[kAskedSharpness].order != 0;
}

Panel tradeoff_panel(const Digest& digest, const Tradeoff& tradeoff, const std::string& column, const Axis& y,
                     bool TradeoffPoint::*on_front) {
  Panel panel{{"parameters", true}, y};
  Curve front{"Pareto front", {}, Curve::Style::kSteps};
  for (const TradeoffCurve& source : tradeoff.curves) {
    Curve curve{source.name + (source.cut_short.empty() ? "" : " (cut short)")};
    curve.colour = digest.colour_of(source.points.front().summary->worst.construction);
    bool was_exact = false;
    for (const TradeoffPoint& point : source.points) {
      if (!point.summary->measured()) continue;
      // A line from the exact network to a smoothed one would read as if size had raised the error.
      if (was_exact && point.summary->smoothed()) {
        panel.curves.push_back(curve);
        curve.points.clear();
      }
      was_exact = point.summary->worst.status == Status::kOk;
      curve.points.push_back(plot_point(digest, *point.summary, point.parameters, column));
      if (point.*on_front) front.points.push_back({point.parameters, curve.points.back().y});
    }
    panel.curves.push_back(std::move(curve));
  }
  std::sort(front.points.begin(), front.points.end(),
            [](const auto& left, const auto& right) { return left.x < right.x; });
  panel.curves.push_back(std::move(front));
  return panel;
}

// A network that misses a test sample loses tens of nats, which hides the differences between the good ones.
Panel near_the_best(Panel panel) {
  double best = -HUGE_VAL;
  for (const Curve& curve : panel.curves) {
    for (const PlotPoint& point : curve.points) best = std::fmax(best, point.y);
  }
  for (Curve& curve : panel.curves) {
    std::erase_if(curve.points, [&](const PlotPoint& point) { return !(point.y >= best - 1); });
  }
  panel.y.title = "the same, within 1 nat of the best";
  return panel;
}

}  // namespace

std::vector<Figure> overview_figures(const Ranking& ranking) {
  if (ranking.headline().empty()) return {};
  const Digest& digest = ranking.digest();
  const std::int64_t k = ranking.headline().front()->worst.k;
  const Group slice = those_that(ranking.series(), [&](const Summary& each) { return each.worst.k == k; });
  const auto against_n = [&](const Group& summaries, const Quantity& y) {
    return construction_panel(digest, summaries, kOutputAxis, y);
  };

  Panel parameters = against_n(slice, kParameterAxis);
  Panel ratio = parameters;
  parameters.is_data_only = true;
  ratio.y.title = "parameters / lower bound";
  Curve bound{"lower bound", {}, Curve::Style::kReference};
  for (Curve& curve : ratio.curves) {
    for (PlotPoint& point : curve.points) {
      const double least = std::exp2(static_cast<double>(k)) * (std::exp2(point.x) - 1);
      for (double* value : {&point.y, &point.low, &point.high}) *value /= least;
    }
  }
  for (const Group& size : group_by(slice, {kOutputs}))
    bound.points.push_back({static_cast<double>(size.front()->worst.n), 1});
  ratio.curves.push_back(bound);
  std::vector figures{figure_of(digest, slice, "main", {kOutputs},
                                "How many times more parameters each construction has than the lower bound, 2^k (2^n - "
                                "1), which no network that can represent any target goes below;  "
                                "then its layers and its time. Lower is better.",
                                {ratio, against_n(slice, kLayerAxis), against_n(slice, kTimeAxis), parameters})};
  figures.push_back(
      figure_of(digest, slice, "depth by width", {kOutputs},
                "Depth against width, with a point for each n. Up is deeper, and right is wider.",
                {construction_panel(digest, slice, {"max_width", "units in the widest layer", true}, kLayerAxis)}));
  Group rounded;
  for (const Group& size : group_by(slice, {kOutputs}))
    std::ranges::copy(ranking.fewest_bits(*size.front()), std::back_inserter(rounded));
  if (!rounded.empty()) {
    figures.push_back(
        figure_of(digest, rounded, "bits by n", {kOutputs, key_named("precision")},
                  "The bits that store all parameters, at the lowest precision found that meets the tolerance.",
                  {against_n(rounded, {"total_bits", "total bits"})}));
  }
  constexpr std::array kNames{"main", "depth by width", "bits by n"};
  for (std::size_t index = 0; index < figures.size(); ++index) figures[index].name = kNames.at(index);
  return figures;
}

std::vector<Figure> precision_figures(const Digest& digest) {
  const Key precision = key_named("precision");
  const Group fixed =
      those_that(digest.summaries(), [](const Summary& each) { return each.worst.precision.starts_with("fixed:"); });
  std::vector<Figure> figures;
  for (const Group& slice : slices_along(fixed, precision, 2)) {
    figures.push_back(figure_of(
        digest, slice, "error by bits", {precision},
        "The error after rounding every weight and bias to so many bits. A curve levels out at the error before "
        "rounding.",
        {without_rings(construction_panel(digest, slice, {"weight_bits", "bits a weight", true}, kErrorAxis))}));
  }
  return figures;
}

std::vector<Figure> growth_figures(const Digest& digest, Key axis) {
  const Group exact = those_that(digest.summaries(), [](const Summary& each) { return !each.trades_off(); });
  std::vector<Group> slices = axis == kInputs ? slices_along_k(exact) : slices_along(exact, kOutputs, 2);
  // A study of one size has a figure all the same, unless it has one of error against parameters.
  if (axis == kOutputs && slices.empty() && exact.size() == digest.summaries().size()) {
    slices = slices_along(exact, kOutputs, 1);
    slices.resize(std::min<std::size_t>(slices.size(), 1));
  }
  const Quantity x = axis == kInputs ? Quantity{"k", "input bits k"} : kOutputAxis;
  std::vector<Figure> figures;
  for (const Group& slice : slices) {
    const auto panel = [&](const Quantity& y) { return construction_panel(digest, slice, x, y); };
    Panel parameters = panel(kParameterAxis);
    parameters.curves.push_back(reference_curve(digest, slice, axis, {"target_dimension", "lower bound"}));
    figures.push_back(figure_of(digest, slice, fmt::format("size by {}", x.column), {axis},
                                fmt::format("Parameters, layers and time against {}. Dashed: the lower bound for a "
                                            "network that can represent any target.",
                                            x.column),
                                {parameters, panel(kLayerAxis), panel(kTimeAxis)}));
    Panel error = panel(kErrorAxis);
    error.curves.push_back(reference_curve(digest, slice, axis, {"tolerance", "tolerance"}));
    figures.push_back(figure_of(digest, slice, fmt::format("error by {}", x.column), {axis},
                                fmt::format("The largest weight, the error and the memory against {}. Dashed: the "
                                            "tolerance, the error that each was built to stay within.",
                                            x.column),
                                {panel(kWeightAxis), error, panel({"peak_bytes", "peak memory (bytes)"})}));
  }
  return figures;
}

std::vector<Figure> sharpness_figures(const Digest& digest) {
  // The sharpness is either given, or follows from the tolerance.
  const Group exact = those_that(digest.summaries(), [](const Summary& each) { return !each.trades_off(); });
  const Group given = those_that(exact, has_given_sharpness);
  const Group derived = those_that(exact, [](const Summary& each) { return !has_given_sharpness(each); });
  std::vector<Figure> figures;
  for (const Key axis : {kAskedSharpness, kTolerance}) {
    for (const Group& slice : slices_along(axis == kTolerance ? derived : given, axis, 2)) {
      figures.push_back(
          figure_of(digest, slice, "error by sharpness", {axis},
                    "The error against the largest weight, and against the sharpness w: a unit that should be certain "
                    "errs with probability e^-w. "
                    "Compare constructions by the first, since one w can mean very different weights.",
                    {without_rings(construction_panel(digest, slice, kWeightAxis, kErrorAxis)),
                     without_rings(construction_panel(digest, slice, {"sharpness", "sharpness w"}, kErrorAxis))}));
    }
  }
  return figures;
}

std::vector<Figure> thread_figures(const Digest& digest) {
  std::vector<Figure> figures;
  for (const Group& slice : slices_along(digest.summaries(), kThreads, 2)) {
    Panel panel{{"threads"}, {"speed-up, building and evaluating"}};
    Curve ideal{"ideal", {}, Curve::Style::kReference};
    for (const Group& place : group_by(slice, {kThreads})) {
      const auto threads = static_cast<double>(place.front()->worst.threads);
      ideal.points.push_back({threads, ideal.points.empty() ? 1 : threads / ideal.points.front().x});
    }
    for (const Group& series : group_by(slice, {kConstruction})) {
      const std::string& name = series.front()->worst.construction;
      Curve curve{name, {}, Curve::Style::kJoined, digest.colour_of(name)};
      for (const Summary* summary : series) {
        const double factor = speed_up(digest, series, *summary, "seconds").factor;
        if (!std::isnan(factor)) curve.points.push_back({static_cast<double>(summary->worst.threads), factor});
      }
      if (curve.points.size() > 1) panel.curves.push_back(std::move(curve));
    }
    if (panel.curves.empty()) continue;
    panel.curves.push_back(std::move(ideal));
    figures.push_back(figure_of(
        digest, slice, "speed-up", {kThreads},
        "How many times faster each construction is than on the fewest threads measured, by median times.", {panel}));
  }
  return figures;
}

std::vector<Figure> tradeoff_figures(const Digest& digest) {
  std::vector<Figure> figures;
  for (const Tradeoff& tradeoff : tradeoffs_of(digest)) {
    const Keys unnamed = keys_except(all_keys(), problem_keys());
    const Panel error =
        tradeoff_panel(digest, tradeoff, "error_tv", {kErrorAxis.title}, &TradeoffPoint::on_error_front);
    Panel logarithmic = error;
    logarithmic.y.logarithmic = true;
    figures.push_back(figure_of(digest, tradeoff.summaries, "pareto error", unnamed,
                                "The error that each size buys, on a linear and a logarithmic axis. Dashed: the least "
                                "error at each size or below.",
                                {error, logarithmic}));
    if (tradeoff.summaries.front()->worst.test_hash.empty()) continue;

    const Panel likelihood = tradeoff_panel(digest, tradeoff, "test_log_likelihood",
                                            {"test log-likelihood (nats a sample)"}, &TradeoffPoint::on_test_front);
    figures.push_back(figure_of(
        digest, tradeoff.summaries, "pareto test", unnamed,
        "How well each size predicts held-out samples; higher is better. Dashed: the best at each size or below.",
        {likelihood, near_the_best(likelihood)}));
  }
  return figures;
}

}  // namespace beliefbench::reporting

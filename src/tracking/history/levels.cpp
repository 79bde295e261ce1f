#include "tracking/history/levels.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <numbers>

#include "beliefbench/numerics/parallel.hpp"
#include "beliefbench/tracking/ratio.hpp"
#include "tracking/history/scatter.hpp"
#include "tracking/history/segmentation.hpp"
#include "tracking/history/swings.hpp"

namespace beliefbench::tracking {
namespace {

struct LevelFit {
  std::vector<double> cleaned = {};
  double penalty = 0;
  std::vector<Piece> pieces = {};
};

/// The first, by `order`, of each point and its two neighbours. The ends stay, since what lies beyond is unknown.
std::vector<double> extreme_of_three(const std::vector<double>& values, const auto& order) {
  std::vector<double> result = values;
  for (std::size_t index = 1; index + 1 < values.size(); ++index)
    result[index] = std::min({values[index - 1], values[index], values[index + 1]}, order);
  return result;
}

/// Levels each rise, and then each dip, of one or two points. Unlike a running median, this keeps a step in its place
/// when a spike is near.
std::vector<double> without_spikes(std::vector<double> costs, double tolerance) {
  const auto level_out = [&](const auto& order, const auto& reverse) {
    const std::vector<double> levelled = extreme_of_three(extreme_of_three(costs, order), reverse);
    for (std::size_t index = 0; index < costs.size(); ++index) {
      if (std::abs(costs[index] - levelled[index]) > tolerance) costs[index] = levelled[index];
    }
  };
  level_out(std::less(), std::greater());
  level_out(std::greater(), std::less());
  return costs;
}

/// At either end of a series, only its size can show that a short piece is no spike.
bool is_too_brief(const Piece& piece, double size, std::size_t points) {
  if (piece.length() >= kFewestInLevel) return false;
  if (piece.end == points) return piece.length() == 1 || !is_beyond_spikes(size);
  // Noise can make code much slower but only a little faster, so a fast start needs less.
  return piece.start == 0 && static_cast<double>(piece.length()) * -size < std::numbers::ln2;
}

/// Gives each piece that may be noise the level of its neighbour. Returns whether there was any.
bool absorb_doubtful(LevelFit& fit, const Trend& own, std::span<const Trend* const> machine) {
  constexpr double kLikeShare = 0.75;
  const auto absorbs = [&](const Piece& host, const Piece& piece) {
    const double level = host.at(std::clamp(piece.start, host.start, host.end - 1));
    const double size = piece.mean - level;
    if (!is_too_brief(piece, size, fit.cleaned.size()) &&
        (piece.length() > host.length() || !is_habit(own, machine, kLikeShare * size, piece.length())))
      return false;
    std::ranges::fill(std::span(fit.cleaned).subspan(piece.start, piece.length()), level);
    return true;
  };
  bool any = false;
  bool is_taken = false;
  for (std::size_t cut = fit.pieces.size(); cut-- > 1;) {
    const Piece& older = fit.pieces[cut - 1];
    is_taken = !is_taken && (absorbs(older, fit.pieces[cut]) || absorbs(fit.pieces[cut], older));
    any = any || is_taken;
  }
  return any;
}

}  // namespace

bool is_beyond_spikes(double change) {
  return std::abs(change) > std::log(4);
}

double measured_level(const Trend& trend, std::span<const double> values, std::size_t index) {
  const auto next = std::ranges::upper_bound(trend.starts, index);
  const std::span piece = values.first(next == trend.starts.end() ? values.size() : *next).subspan(*(next - 1));
  return std::ranges::min(piece, {}, [&](double value) { return std::abs(std::log(value / trend.fitted[index])); });
}

void mark_recoveries(std::vector<Change>& changes, std::size_t newest,
                     const std::function<bool(std::size_t from, std::size_t to)>& is_back) {
  for (auto change = changes.begin(); change != changes.end(); ++change) {
    const auto starts_afresh = [&](const Change& later) { return later.worse && is_back(change->from, later.from); };
    change->recovered =
        change->worse && (is_back(change->from, newest) || std::any_of(change + 1, changes.end(), starts_afresh));
  }
}

std::vector<Trend> fit_levels(std::span<const NoisySeries> all) {
  const std::vector<Scatter> scatters = scatter_of_each(all);
  std::vector<Trend> trends(all.size());
  std::vector<LevelFit> fits(all.size());
  parallel_for(all.size(), [&](std::size_t index) {
    const NoisySeries& series = all[index];
    const Scatter& scatter = scatters[index];
    if (series.values.size() < kFewestInLevel) return;
    const auto size = static_cast<double>(series.values.size());
    Trend& trend = trends[index] = {.fitted = series.values, .noise = scatter.deviation, .freedom = scatter.freedom};
    // A cut must gain as much as a t test would ask, corrected for the places where it could be.
    trend.critical = student_critical_value(trend.freedom, series.options.level / (2 * size));
    LevelFit& fit = fits[index] = {without_spikes(series.costs(), kSpikeDeviations * trend.noise),
                                   std::pow(trend.critical * scatter.long_run, 2)};
    fit.pieces = segment(fit.cleaned, fit.penalty);
    trend.swings = find_swings(series, fit.pieces, kSpikeDeviations * trend.noise);
    const double least_step = std::expm1(2 * std::sqrt(fit.penalty / size));
    if (least_step > series.options.threshold) trend.hidden_step = least_step;
  });
  std::vector<const Trend*> machine(trends.size());
  std::ranges::transform(trends, machine.begin(), [](const Trend& each) { return &each; });
  parallel_for(all.size(), [&](std::size_t index) {
    LevelFit& fit = fits[index];
    Trend& trend = trends[index];
    for (std::size_t count = fit.pieces.size() + 1;
         fit.pieces.size() < count && absorb_doubtful(fit, trend, machine);) {
      count = fit.pieces.size();
      fit.pieces = segment(fit.cleaned, fit.penalty);
    }
    for (const Piece& piece : fit.pieces) {
      trend.starts.push_back(piece.start);
      for (std::size_t point = piece.start; point < piece.end; ++point)
        trend.fitted[point] = std::exp(all[index].worse_sign * piece.at(point));
    }
  });
  return trends;
}

}  // namespace beliefbench::tracking

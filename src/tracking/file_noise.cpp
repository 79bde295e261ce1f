#include "tracking/file_noise.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <limits>

#include "tracking/rank_tests.hpp"
#include "tracking/significance.hpp"

namespace beliefbench::tracking {
namespace {

/// Fewer cases say nothing of each other.
constexpr std::size_t kFewestCases = 5;
/// Even steady files differ by a few percent, with the layout of memory and the CPU's clock.
constexpr double kLeastScatter = 0.04;
/// Scatter does not reach this many typical steps within a case, or standard deviations between the files.
constexpr double kStepsInASwing = 6;
constexpr double kDeviationsInASwing = 4;
/// The swings that show are a sample, and mostly cut short. But a core whose sibling is busy seldom loses more than
/// a factor of 1.8, and a whole suite seldom drifts by 20%.
constexpr double kSwingsInABar = 2.5;
constexpr double kUsualBarLimit = 0.588;
constexpr double kMostDrift = 0.182;
/// Changes within this of each other are about the same.
constexpr double kAboutTheSame = 0.08;

/// The lower neighbour, so that half of the values may be wild. 0 if there is none.
double lower_quantile(std::vector<double> values, double share) {
  std::ranges::sort(values);
  return values.empty() ? 0 : values[static_cast<std::size_t>(share * static_cast<double>(values.size() - 1))];
}

double quartile_range(const std::vector<double>& values) {
  return lower_quantile(values, 0.75) - lower_quantile(values, 0.25);
}

/// The standard deviation from the first quartile of all distances, which real changes in half of the cases leave
/// about as it is (Rousseeuw and Croux's Qn). A few hundred cases are enough for it.
double robust_deviation(const std::vector<double>& values) {
  const std::size_t stride = 1 + values.size() / 500;
  std::vector<double> distances;
  for (std::size_t first = 0; first < values.size(); first += stride) {
    for (std::size_t second = 0; second < first; second += stride)
      distances.push_back(std::abs(values[first] - values[second]));
  }
  return 2.22 * lower_quantile(distances, 0.25);
}

/// From each repetition to the next. A swing makes one large step, and scatter many.
std::vector<double> steps_of(const Metric& side) {
  // Aggregates hide the order, but a deviation far above a tenth of the mean comes from interrupted samples.
  if (side.summary) return {std::min(0.09, side.summary->deviation / side.summary->mean)};
  std::vector<double> steps;
  for (std::size_t index = 1; index < side.samples.size(); ++index)
    steps.push_back(std::abs(std::log(side.samples[index] / side.samples[index - 1])));
  return steps;
}

/// Between the first, second and last third of the repetitions, so that among many a lone outlier does not count.
double range_of_thirds(const Metric& side) {
  if (side.summary) return std::min(kUsualBarLimit, 2 * side.summary->deviation / side.summary->mean);
  const std::size_t parts = std::min<std::size_t>(3, side.samples.size());
  const auto start = [&](std::size_t part) { return side.samples.begin() + part * side.samples.size() / parts; };
  std::vector<double> levels;
  levels.reserve(parts);
  for (std::size_t part = 0; part < parts; ++part)
    levels.push_back(lower_quantile({start(part), start(part + 1)}, 0.5));
  return std::log(std::ranges::max(levels) / std::ranges::min(levels));
}

}  // namespace

FileNoise::FileNoise(const std::vector<Finding>& cases, double alpha) {
  const double worse = worse_sign(cases.front().after.quantity);
  std::vector<double> changes;
  std::vector<double> steps;
  for (const Finding& each : cases) {
    changes.push_back(worse * each.log_ratio.estimate);
    for (const Metric* side : {&each.before, &each.after})
      std::ranges::copy(steps_of(*side), std::back_inserter(steps));
  }
  const bool has_many = cases.size() >= kFewestCases;
  const double spread = has_many ? robust_deviation(changes) : 0;
  const double usual_step = lower_quantile(steps, 0.5);

  // Swings within a case, and the scatter of its change.
  std::vector<double> deviations;
  double within = 0;
  for (const Finding& each : cases) {
    double variance = 0;
    for (const Metric* side : {&each.before, &each.after}) {
      constexpr std::size_t kFewestForOwnScatter = 5;
      const double step =
          std::max(usual_step, side->repetitions() >= kFewestForOwnScatter ? lower_quantile(steps_of(*side), 0.5) : 0);
      if (const double range = range_of_thirds(*side); range > kStepsInASwing * step) within = std::max(within, range);
      variance += step * step / static_cast<double>(side->repetitions());
    }
    deviations.push_back(steps.empty() ? spread : std::sqrt(variance));
    if (has_many) sizes_.push_back(std::abs(each.log_ratio.estimate));
  }
  std::ranges::sort(sizes_, std::greater());
  const double usual_deviation = lower_quantile(deviations, 0.5);
  scatter_ = std::max({kLeastScatter, spread, usual_deviation});

  // Few repetitions show no swing, but a change that is too large for scatter, and too small for the test, is one.
  double swing = within;
  for (std::size_t index = 0; has_many && index < cases.size(); ++index) {
    const double size = std::abs(changes[index]);
    if (cases[index].repetitions() < kFewestForAnInterval &&
        size > std::max({swing, kMostDrift, kDeviationsInASwing * deviations[index]}) &&
        p_value(cases[index], std::copysign(1, worse * changes[index])) * static_cast<double>(cases.size()) > alpha)
      swing = size;
  }
  // A speed-up may be real, so it counts only as far as other swings make it likely.
  swing = std::clamp(-std::ranges::min(changes), swing, 2 * swing);

  // Many slowdowns of unlike sizes on an unsteady machine are what a longer swing looks like, however large it is.
  std::vector<double> slowdowns = changes;
  std::erase_if(slowdowns, [](double change) { return change <= kMostDrift; });
  const bool is_uneven = 3 * slowdowns.size() > cases.size() && quartile_range(slowdowns) > kAboutTheSame;
  bar_ = kSwingsInABar * swing;
  if (!is_uneven) bar_ = std::min(bar_, std::max(kUsualBarLimit, within));
  // Where cases differ more than their repetitions do, each process has its own speed, which ranks take for a change.
  if (spread > 2 * usual_deviation) bar_ = std::max(bar_, kDeviationsInASwing * std::min(spread, kLeastScatter));

  const double common = lower_quantile(changes, 0.5);
  if (has_many && std::abs(common) > std::max(kMostDrift, 3 * quartile_range(changes)))
    common_move_ = std::copysign(1, worse * common);
}

double FileNoise::p_value(const Finding& finding, double sign) const {
  const Metric& larger = sign > 0 ? finding.after : finding.before;
  const Metric& smaller = sign > 0 ? finding.before : finding.after;
  if (finding.repetitions() < kFewestForAnInterval) {
    // Only the other cases can then show that the machine was steady.
    const bool is_largest = !sizes_.empty() && std::abs(finding.log_ratio.estimate) >= sizes_[0];
    const double others = sizes_.empty() ? std::numeric_limits<double>::infinity() : sizes_[is_largest ? 1 : 0];
    return std::min(rank_sum_p(larger.samples, smaller.samples), size_p(finding, sign, std::max(scatter_, others)));
  }
  const bool has_only_aggregates = larger.summary || smaller.summary;
  return std::min(has_only_aggregates ? finding.log_ratio.t_test_p(sign) : rank_sum_p(larger.samples, smaller.samples),
                  size_p(finding, sign, scatter_));
}

}  // namespace beliefbench::tracking

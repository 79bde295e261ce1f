#include "beliefbench/study/minimal_precision.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <utility>

#include "beliefbench/evaluation/distance.hpp"
#include "beliefbench/model/errors.hpp"
#include "beliefbench/model/network_size.hpp"
#include "beliefbench/study/auto_resolution.hpp"
#include "numerics/checkpoint.hpp"

namespace beliefbench {
namespace {

/// Few states, and no wide layer between two others.
bool is_cheap_when_wrecked(const Network& network) {
  constexpr int kMostBits = 7;
  if (network.k() + network.n() > kMostBits) return false;
  const NetworkSize size = size_of(network);
  return size.max_width <= kMostBits + 1 || size.layers <= 2;
}

/// A network that rounding has wrecked can cost far more to evaluate, so each family of formats is entered near its
/// likely answer, and left as soon as it cannot beat the best so far.
class FormatSearch {
 public:
  FormatSearch(const std::shared_ptr<const Network>& network, const Kernel& target, double tolerance,
               const EvaluationOptions& evaluation, bool may_coarsen)
      : network_(network),
        target_(target),
        tolerance_(tolerance),
        evaluation_(evaluation),
        may_coarsen_(may_coarsen),
        whole_bits_(static_cast<std::int64_t>(std::max(summarise_weights(*network).log2_max_weight, 0.0))),
        digits_(static_cast<std::int64_t>(-std::log2(std::clamp(tolerance, 1e-18, 1.0)))) {}

  void try_fixed() { descend(Precision::fixed, 2, 2 + whole_bits_ + digits_); }

  void try_floats() {
    // Weights of a few thousand cancel to a small logit, and need digits for it. Far larger ones only outvote.
    constexpr std::int64_t kMostCancelledBits = 12;
    constexpr double kNegligibleBits = 10;
    const std::int64_t fraction = 1 + std::min(whole_bits_, kMostCancelledBits) + digits_;
    const double log2_parameters = std::log2(static_cast<double>(size_of(*network_).parameters));
    std::int64_t exponent = 2;
    while (Precision::floating(exponent, 1).log2_overflow() <= whole_bits_) ++exponent;
    for (bool may_gain = true; may_gain; ++exponent) {
      const auto format = [=](std::int64_t bits) { return Precision::floating(exponent, bits - 1 - exponent); };
      descend(format, exponent + 2, 1 + exponent + fraction);
      // A wider exponent helps only a weight that rounds up out of range, or against underflow that adds up to matter.
      const Precision last = format(std::max(best ? best->bits : 1 + exponent + fraction, exponent + 2));
      may_gain = last.log2_overflow() == whole_bits_ + 1 ||
                 static_cast<double>(last.log2_least_step() + digits_) + log2_parameters > -kNegligibleBits;
    }
  }

  std::optional<Precision> best;

 private:
  /// The most that the error can be; infinite if the network overflows or is beyond the evaluator.
  double error_of(Precision format) try {
    const std::unique_ptr<Network> network = rounded(network_, format);
    const Evaluation result =
        may_coarsen_ ? evaluate_as_needed(*network, target_, tolerance_, evaluation_) : evaluate(*network, evaluation_);
    const double error = distance(target_, result.kernel).tv + result.error_bound;
    if (error <= tolerance_ && (!best || format.bits < best->bits)) best = format;
    return error;
  } catch (const TooLarge&) {
    checkpoint();  // A limit of the caller's own is final.
    if (!best) throw;
    return HUGE_VAL;
  } catch (const Unsupported&) {
    return HUGE_VAL;
  }

  void descend(const std::function<Precision(std::int64_t)>& format, std::int64_t least, std::int64_t likely) {
    constexpr std::int64_t kLongestStride = 64;
    constexpr std::int64_t kSafeDrop = 12;
    constexpr double kNearMiss = 4;
    const std::int64_t most = best ? best->bits - 1 : likely + 2 * kLongestStride;
    if (most < least) return;
    std::map<std::int64_t, double> errors;
    const auto error_at = [&](std::int64_t bits) {
      return errors.contains(bits) ? errors[bits] : errors[bits] = error_of(format(bits));
    };
    const auto meets_at = [&](std::int64_t bits) { return error_at(bits) <= tolerance_; };

    std::int64_t enough = std::clamp(most, likely - kSafeDrop, likely);
    std::int64_t too_few = least - 1;
    for (std::int64_t stride = 2; too_few < most && !meets_at(enough); stride *= 2)
      too_few = std::exchange(enough, std::min(enough + stride, most));
    for (std::int64_t stride = 4; too_few < most && enough - too_few > 1; stride *= 2) {
      const std::int64_t fewer = std::max(enough - stride, (too_few + enough) / 2);
      (meets_at(fewer) ? enough : too_few) = fewer;
      stride = std::min(stride, enough);
    }
    // Roundings can cancel, so the error need not grow with every bit that is taken away. For a symmetric target it can
    // even vanish far below, so a small network tries every format.
    const double hopeless = best && is_cheap_when_wrecked(*network_) ? HUGE_VAL : kNearMiss * tolerance_;
    for (std::int64_t bits = best ? too_few : likely; bits >= least && error_at(bits) <= hopeless;) --bits;
  }

  const std::shared_ptr<const Network>& network_;
  const Kernel& target_;
  double tolerance_;
  const EvaluationOptions& evaluation_;
  bool may_coarsen_;
  /// log2 of the largest weight and of 1 / tolerance, rounded down.
  std::int64_t whole_bits_;
  std::int64_t digits_;
};

}  // namespace

std::optional<Precision> minimal_precision(const std::shared_ptr<const Network>& network, const Kernel& target,
                                           double tolerance, const EvaluationOptions& evaluation, bool may_coarsen) {
  FormatSearch search(network, target, tolerance, evaluation, may_coarsen);
  search.try_floats();
  search.try_fixed();
  return search.best;
}

std::optional<std::int64_t> minimal_bits(const std::shared_ptr<const Network>& network, const Kernel& target,
                                         double tolerance, const EvaluationOptions& evaluation, bool may_coarsen) {
  FormatSearch search(network, target, tolerance, evaluation, may_coarsen);
  search.try_fixed();
  return search.best ? std::optional(search.best->bits) : std::nullopt;
}

}  // namespace beliefbench

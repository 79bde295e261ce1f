#include "beliefbench/evaluation/log_likelihood.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <utility>

#include "beliefbench/numerics/parallel.hpp"
#include "beliefbench/numerics/stopwatch.hpp"
#include "evaluation/wide/rbm_scores.hpp"
#include "evaluation/wide/routes.hpp"
#include "model/limits.hpp"
#include "numerics/checkpoint.hpp"

namespace beliefbench {
namespace evaluation {
namespace {

// The nominal seconds that are worth spending on a slower route, after a loose bound or a useless one.
constexpr double kSecondsToTighten = 0.1;
constexpr double kSecondsToRescue = 60;
constexpr double kTightBound = 1e-6;

// With the rounding to a double, and a margin for the bounds' own arithmetic.
double error_as_double(const BoundedLog& log) {
  const double error = (log.error + kRounding * std::abs(static_cast<double>(log.value))) * (1 + 1e-6);
  return std::isfinite(error) ? error : kUnbounded;
}

// The largest error that is more than a double of its figure's size would suggest.
double looseness(const Scores& scores) {
  double worst = 0;
  for (const BoundedLog& row : scores.rows) {
    const double error = error_as_double(row);
    if (!(error < 1e-10 * std::abs(static_cast<double>(row.value)))) worst = std::max(worst, error);
  }
  return worst;
}

void require_room(const Route& route, const EvaluationOptions& options) {
  const Limits limits{options.max_bytes, options.max_seconds};
  limits.require(route.name, route.own.bytes);
  limits.require_time(route.name, route.own.seconds / thread_count(), 3 * options.max_seconds);
}

// Takes the cheapest route that works, and then slower ones while the bound is loose and they are affordable.
Scores follow_routes(const std::vector<Route>& routes, BitRows rows, const EvaluationOptions& options,
                     const std::function<void(double)>& report) {
  std::optional<Scores> best;
  std::exception_ptr refusal;
  double affordable = kUnbounded;
  for (const Route& route : routes) {
    const double seconds = route.cost().seconds;
    if (seconds > affordable) break;
    if (route.refines && !best) continue;
    EvaluationOptions own = options;
    const double allowed = std::min(route.trial_seconds, affordable);
    own.max_extra_work = std::min(own.max_extra_work, allowed);
    own.max_seconds = std::min(own.max_seconds, allowed / Limits{0, 1}.most_seconds());
    if (route.refines && best)
      own.resolution = std::max(own.resolution * kTightBound / (10 * looseness(*best)), 1e-100);
    try {
      require_room(route, options);
      Progress progress(report, seconds);
      std::optional<Scores> scores = route.run(rows, own, progress);
      if (!scores) continue;
      if (!best || looseness(*scores) < looseness(*best)) best = std::move(scores);
      const double loose = looseness(*best);
      if (loose <= kTightBound) break;
      const double worth = loose > kLoosestBound ? kSecondsToRescue : kSecondsToTighten;
      affordable = std::min(affordable, std::max(worth, 3 * seconds));
    } catch (const InputError&) {
      if (best) continue;
      // A limit that stopped the work, and did not merely refuse this route, says so again.
      checkpoint();
      if (refusal || route.trial_seconds < kUnbounded) continue;
      refusal = std::current_exception();
      affordable = std::max(kSecondsToRescue, 3 * seconds);
    }
  }
  if (best) return std::move(*best);
  if (refusal) std::rethrow_exception(refusal);
  throw TooLarge(
      fmt::format("with weights whose sizes add up to over {:g}, an exact likelihood can list the states of "
                  "at most {} hidden units",
                  kLargestSize, kMaxKernelBits));
}

StoredNetwork rbm_alone(const Rbm& rbm) {
  return {0, static_cast<int>(rbm.visible()), rbm, {rbm.visible()}};
}

// The cost of log Z where scoring the rows does not give it. Empty if it is not to be had, or not worth it.
std::optional<EvaluationCost> separate_partition_cost(const Network& network, double scoring_seconds) {
  const Rbm* rbm = network.rbm();
  if (rbm == nullptr || (network.depth() == 0 && network.k() == 0)) return std::nullopt;
  if (std::min(rbm->hidden(), rbm->visible()) > kMaxSummedUnits) return std::nullopt;
  const EvaluationCost cost = routes_for(rbm_alone(*rbm), 0, Method::kAuto).front().cost();
  if (network.depth() == 0 && cost.seconds > std::max(kSecondsToRescue, 10 * scoring_seconds)) return std::nullopt;
  return cost;
}

Scores score_rows(const Network& network, BitRows rows, const LikelihoodOptions& options) {
  const std::vector<Route> routes = routes_for(network, rows.size(), options.evaluation.method);
  const double seconds = routes.front().cost().seconds;
  const std::optional<EvaluationCost> partition = separate_partition_cost(network, seconds);
  if (!partition) return follow_routes(routes, rows, options.evaluation, options.progress);

  const double share = seconds / (seconds + partition->seconds);
  const auto part = [&](double start, double length) -> std::function<void(double)> {
    if (!options.progress) return nullptr;
    return [=, &options](double done) { options.progress(start + length * done); };
  };
  Scores scores = follow_routes(routes, rows, options.evaluation, part(0, share));
  if (scores.partition) return scores;
  const StoredNetwork top = rbm_alone(*network.rbm());
  EvaluationOptions any_method = options.evaluation;
  any_method.method = Method::kAuto;
  scores.partition = follow_routes(routes_for(top, 0, Method::kAuto), {}, any_method, part(share, 1 - share)).partition;
  return scores;
}

}  // namespace
}  // namespace evaluation

LogLikelihoods log_likelihoods(const Network& network, BitRows rows, const LikelihoodOptions& options) {
  check_shape(network);
  const std::size_t columns = static_cast<std::size_t>(network.k()) + network.n();
  if (rows.columns != columns || rows.packed.size() % rows.row_bytes() != 0) {
    throw InputError(fmt::format("the samples are {} bytes in rows of {} columns, but the network has k + n = {}",
                                 rows.packed.size(), rows.columns, columns));
  }
  if (network.rbm() != nullptr && !(evaluation::rbm_size(*network.rbm()) <= evaluation::kLargestSize)) {
    throw TooLarge(fmt::format("the sizes of the RBM's weights add up to over {:g}, the most that log Z can be",
                               evaluation::kLargestSize));
  }
  const Stopwatch watch;
  const CheckpointScope time_limit([&] {
    if (watch.seconds() > options.evaluation.max_seconds) throw stopped_at_time_limit(options.evaluation.max_seconds);
  });
  evaluation::Scores scores = evaluation::score_rows(network, rows, options);
  LogLikelihoods result;
  result.method = std::move(scores.method);
  for (const evaluation::BoundedLog& row : scores.rows) {
    result.values.push_back(std::min(static_cast<double>(row.value), 0.0));
    result.log_error_bound = std::max(result.log_error_bound, evaluation::error_as_double(row));
  }
  if (scores.partition) {
    result.log_partition = static_cast<double>(scores.partition->value);
    result.log_error_bound = std::max(result.log_error_bound, evaluation::error_as_double(*scores.partition));
  }
  return result;
}

LogLikelihoods log_partition(const Network& network, const LikelihoodOptions& options) {
  check_shape(network);
  if (network.rbm() == nullptr) throw Unsupported("the network has no RBM, and so no partition function");
  return log_likelihoods(evaluation::rbm_alone(*network.rbm()), {network.width(0), {}}, options);
}

}  // namespace beliefbench

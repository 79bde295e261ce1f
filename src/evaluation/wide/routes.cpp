#include "evaluation/wide/routes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "evaluation/wide/directed_scores.hpp"
#include "evaluation/wide/listed_layer.hpp"
#include "evaluation/wide/rbm_scores.hpp"

namespace beliefbench::evaluation {
namespace {

void add_rbm_routes(const Network& network, double rows, std::vector<Route>& routes) {
  const Rbm* rbm = network.rbm();
  const auto k = static_cast<std::size_t>(network.k());
  for (const RbmSide side : {RbmSide::kHidden, RbmSide::kVisible}) {
    const bool is_hidden = side == RbmSide::kHidden;
    const std::size_t units = is_hidden ? rbm->hidden() : rbm->visible() - k;
    if (units > kMaxSummedUnits) continue;
    routes.push_back({fmt::format("the sum over the 2^{} {} states of the RBM", units,
                                  is_hidden ? "hidden" : (k == 0 ? "visible" : "output")),
                      rbm_scores_cost(*rbm, k, side, rows),
                      {},
                      [=](BitRows samples, const EvaluationOptions&, Progress& progress) {
                        return rbm_scores(*rbm, k, side, samples, progress);
                      }});
  }
}

void add_directed_routes(const Network& network, double rows, std::vector<Route>& routes) {
  const std::size_t level = network.depth() - 1;
  for (const Prior prior : {Prior::kProduct, Prior::kLogs, Prior::kEvaluated}) {
    for (const LayerWay way : {LayerWay::kTables, LayerWay::kTerms}) {
      const std::optional<EvaluationCost> own = directed_cost(network, prior, way, rows);
      if (!own) continue;
      EvaluationCost evaluating;
      if (prior == Prior::kEvaluated) {
        evaluating = list_layer_cost(network, level);
        evaluating.seconds *= prior_count(network, rows);
      }
      routes.push_back(
          {level == 0 && network.rbm() == nullptr
               ? "the layer"
               : fmt::format("the sum over the 2^{} states of the last hidden layer", network.width(level)),
           *own, evaluating, [=, &network](BitRows samples, const EvaluationOptions& options, Progress& progress) {
             return directed_scores(network, prior, way, samples, options, progress);
           }});
    }
  }
}

Route kernel_route(const Network& network, Method method) {
  return {"the kernel",
          {},
          expected_evaluation_cost(network.k(), network.n(), size_of(network), method),
          [&network](BitRows samples, const EvaluationOptions& options, Progress&) {
            return kernel_scores(network, samples, options);
          }};
}

TooLarge no_route(const Network& network) {
  const Rbm* rbm = network.rbm();
  if (network.depth() == 0) {
    return TooLarge(fmt::format(
        "the RBM has {} hidden and {} {} units, but an exact likelihood needs at most {} of one kind, to sum over",
        rbm->hidden(), network.n(), network.k() == 0 ? "visible" : "output", kMaxSummedUnits));
  }
  if (rbm == nullptr && network.depth() == 2) {
    return TooLarge(fmt::format("the hidden layer has {} units, but an exact likelihood can sum over at most {}",
                                network.width(1), kMaxSummedUnits));
  }
  const std::size_t last = network.width(network.depth() - 1);
  const bool is_last = last > kMaxKernelBits;
  return TooLarge(fmt::format("{} has {} units, but an exact likelihood can list the states of at most {}",
                              is_last ? "the last hidden layer" : "the RBM's visible layer",
                              is_last ? last : network.width(0), kMaxKernelBits + (is_last ? 0 : 1)));
}

}  // namespace

std::vector<Route> routes_for(const Network& network, std::size_t rows, Method method) {
  if (method != Method::kAuto) {
    check_kernel_size(network.k(), network.n());
    return {kernel_route(network, method)};
  }
  std::vector<Route> routes;
  (network.depth() == 0 ? add_rbm_routes : add_directed_routes)(network, static_cast<double>(rows), routes);
  const auto sort = [&] {
    std::ranges::stable_sort(routes, {}, [](const Route& each) { return each.cost().seconds; });
  };
  sort();
  if (network.n() <= kMaxKernelBits - network.k()) {
    Route kernel = kernel_route(network, method);
    if (!routes.empty() && kernel.cost().seconds < routes.front().cost().seconds) {
      Route trial = kernel;
      trial.trial_seconds = routes.front().cost().seconds;
      kernel.evaluating.seconds = 2 * trial.trial_seconds;
      routes.push_back(std::move(trial));
    }
    routes.push_back(std::move(kernel));
  }
  if (routes.empty()) throw no_route(network);
  for (std::size_t index = routes.size(); index-- > 0;) {
    if (routes[index].evaluating.seconds == 0) continue;
    Route finer = routes[index];
    finer.evaluating.seconds *= 2;
    finer.refines = true;
    routes.push_back(std::move(finer));
  }
  sort();
  return routes;
}

}  // namespace beliefbench::evaluation

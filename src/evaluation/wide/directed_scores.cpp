#include "evaluation/wide/directed_scores.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numbers>
#include <string>
#include <utility>
#include <vector>

#include "beliefbench/numerics/parallel.hpp"
#include "evaluation/wide/bit_rows.hpp"
#include "evaluation/wide/listed_layer.hpp"
#include "evaluation/wide/rbm_scores.hpp"
#include "evaluation/wide/row_sums.hpp"

namespace beliefbench::evaluation {
namespace {

constexpr std::size_t kWidestListed = kMaxKernelBits;

using BoundedLogs = std::vector<BoundedLog>;

std::optional<BoundedLogs> with_bounds(const std::optional<Logs>& logs) {
  if (!logs) return std::nullopt;
  BoundedLogs bounded;
  for (const long double value : logs->values) {
    // The true value's size is at most (|value| + absolute) / (1 - relative).
    const double size = (static_cast<double>(std::abs(value)) + logs->absolute) / (1 - logs->relative);
    bounded.push_back({value, logs->absolute + logs->relative * size});
  }
  return bounded;
}

// Scores rows that share a prior: all of them under an RBM, and else those with one input.
class SharedPrior {
 public:
  SharedPrior(const Network& network, LayerWay way, Progress& progress)
      : network_(network), way_(way), progress_(progress) {}

  void evaluate_prior(BitRows inputs, std::size_t input, const EvaluationOptions& options) {
    const ListedLayer listed = list_layer(network_, network_.depth() - 1, inputs, input, options);
    const std::span<const double> mass = listed.mass.values();
    prior_ =
        Logs{std::vector<long double>(mass.size()), log_error_of_share(listed.relative), kLibraryRoundings * kRounding};
    parallel_blocks(mass.size(), 1 << 14, [&](std::size_t begin, std::size_t end) {
      for (State state = begin; state < end; ++state) prior_->values[state] = std::log(mass[state]);
    });
    dropped_ = listed.absolute;
    least_mass_ = std::ranges::min(mass);
    method_ = listed.method + "+";
    progress_.advance(list_layer_cost(network_, network_.depth() - 1).seconds);
  }

  void sum_prior(BitRows inputs, std::size_t input) {
    LayerBuffer layer;
    std::size_t level = 0;
    if (const Rbm* rbm = network_.rbm()) {
      prior_ = visible_logs(*rbm);
    } else {
      network_.fill(level++, 1, layer);
      prior_ = logs_given(layer[0], inputs, input, all_states(layer[0].units).view(), progress_);
    }
    for (; level + 1 < network_.depth() && prior_; ++level) {
      network_.fill(level, 1, layer);
      prior_ = layer_logs(way_, layer[0], *prior_, all_states(layer[0].units).view(), progress_);
    }
  }

  // Of the rows' columns, under that many of the last layer's first units. The other units sum to 1.
  std::optional<BoundedLogs> score(Layer last, BitRows rows) const {
    if (!prior_) return std::nullopt;
    last.units = rows.columns;
    std::optional<BoundedLogs> logs = with_bounds(layer_logs(way_, last, *prior_, rows, progress_));
    if (logs && dropped_ > 0) add_dropped_mass(last, rows, *logs);
    return logs;
  }

  std::string method() const { return method_ + (way_ == LayerWay::kTables ? "hidden" : "terms"); }

 private:
  Logs visible_logs(const Rbm& rbm) const {
    // The error of an all but impossible state counts as a share of its log, so that it does not swamp the others.
    const double share = 2 * static_cast<double>(rbm.visible() + 2) * kRounding;
    Logs logs{{}, 0, 2 * share};
    const Scores scores = rbm_scores(rbm, 0, RbmSide::kVisible, all_states(rbm.visible()).view(), progress_);
    for (const BoundedLog& each : scores.rows) {
      logs.values.push_back(std::min(each.value, 0.0L));
      logs.absolute = std::max(logs.absolute, each.error + share * static_cast<double>(logs.values.back()));
    }
    return logs;
  }

  void add_dropped_mass(const Layer& last, BitRows rows, BoundedLogs& logs) const {
    const auto share = [&](const BoundedLog& log, long double log_of_largest) {
      const long double of_row = std::exp(std::log(dropped_) + log_of_largest - log.value + log.error);
      return std::min(dropped_ / least_mass_, of_row < 1 ? static_cast<double>(of_row) : 1);
    };
    BoundedLogs means;
    const auto log_states = static_cast<long double>(last.inputs) * std::numbers::ln2_v<long double>;
    if (std::ranges::any_of(logs, [&](const BoundedLog& log) { return share(log, 0) > log.error; })) {
      const Logs uniform{std::vector<long double>(prior_->values.size(), -log_states)};
      means = with_bounds(layer_logs(way_, last, uniform, rows, progress_)).value_or(BoundedLogs{});
    }
    for (std::size_t row = 0; row < logs.size(); ++row) {
      const long double sum = means.empty() ? 0 : means[row].value + means[row].error + log_states;
      logs[row].error += log_error_of_share(share(logs[row], sum < 0 ? sum : 0));
    }
  }

  const Network& network_;
  LayerWay way_;
  Progress& progress_;
  std::optional<Logs> prior_;
  double dropped_ = 0;
  double least_mass_ = 0;
  std::string method_;
};

std::optional<Scores> joint_scores(const SharedPrior& prior, const Layer& last, std::size_t k, BitRows rows) {
  std::optional<BoundedLogs> joint = prior.score(last, rows);
  if (!joint) return std::nullopt;
  if (k > 0) {
    const InputGroups groups(rows, k);
    const std::optional<BoundedLogs> inputs = prior.score(last, groups.inputs.view());
    if (!inputs) return std::nullopt;
    for (std::size_t group = 0; group < inputs->size(); ++group) {
      for (const std::size_t row : groups.members[group]) (*joint)[row] = (*joint)[row] - (*inputs)[group];
    }
  }
  return Scores{std::move(*joint), std::nullopt, prior.method()};
}

// Small layers have too few states to share among threads.
bool shares_inputs_out(const Network& network) {
  return network.depth() == 1 || network.width(network.depth() - 1) <= 16;
}

}  // namespace

std::optional<Scores> directed_scores(const Network& network, Prior prior, LayerWay way, BitRows rows,
                                      const EvaluationOptions& options, Progress& progress) {
  const auto k = static_cast<std::size_t>(network.k());
  LayerBuffer last;
  network.fill(network.depth() - 1, 1, last);
  if (prior == Prior::kProduct) {
    LayerBuffer first;
    network.fill(0, 1, first);
    std::optional<BoundedLogs> logs = with_bounds(two_layer_logs(first[0], last[0], rows, progress));
    if (!logs) return std::nullopt;
    return Scores{std::move(*logs), std::nullopt, "hidden"};
  }
  const auto prior_given = [&](BitRows inputs, std::size_t input) {
    SharedPrior shared(network, way, progress);
    if (prior == Prior::kEvaluated) {
      shared.evaluate_prior(inputs, input, options);
    } else if (network.rbm() != nullptr || network.depth() > 1) {
      shared.sum_prior(inputs, input);
    }
    return shared;
  };
  if (network.rbm() != nullptr) return joint_scores(prior_given({}, 0), last[0], k, rows);

  const InputGroups groups(rows, k);
  Scores scores{BoundedLogs(rows.size())};
  std::atomic<bool> applies = true;
  const auto score_group = [&](std::size_t group) {
    if (!applies) return;
    const std::vector<std::size_t>& members = groups.members[group];
    StoredRows outputs{last[0].units};
    for (const std::size_t row : members) outputs.append(rows, row, k);
    const SharedPrior shared = prior_given(groups.inputs.view(), group);
    const std::optional<BoundedLogs> logs =
        network.depth() > 1 ? shared.score(last[0], outputs.view())
                            : with_bounds(logs_given(last[0], groups.inputs.view(), group, outputs.view(), progress));
    if (!logs) applies = false;
    for (std::size_t index = 0; logs && index < members.size(); ++index) scores.rows[members[index]] = (*logs)[index];
    if (group == 0) scores.method = shared.method();
  };
  if (shares_inputs_out(network)) {
    parallel_for(groups.members.size(), score_group);
  } else {
    for (std::size_t group = 0; group < groups.members.size(); ++group) score_group(group);
  }
  if (!applies) return std::nullopt;
  return scores;
}

double prior_count(const Network& network, double rows) {
  return network.rbm() != nullptr ? 1 : std::clamp(rows, 1.0, std::exp2(network.k()));
}

std::optional<EvaluationCost> directed_cost(const Network& network, Prior prior, LayerWay way, double rows) {
  const std::size_t depth = network.depth();
  const Rbm* rbm = network.rbm();
  const std::size_t hidden = network.width(depth - 1);
  const std::size_t units = network.width(depth);
  const double priors = prior_count(network, rows);
  const auto states = [&](std::size_t level) { return std::exp2(static_cast<double>(network.width(level))); };
  if (prior == Prior::kProduct) {
    if (rbm != nullptr || depth != 2 || way != LayerWay::kTables || hidden > kMaxSummedUnits) return std::nullopt;
    return row_sums_cost(network.width(0), hidden, rows) + layer_logs_cost(way, hidden, units, rows);
  }
  EvaluationCost each;
  if (rbm == nullptr && depth == 1) {
    if (prior != Prior::kLogs || way != LayerWay::kTerms) return std::nullopt;
    each = logs_given_cost(hidden, units, rows / priors);
  } else {
    if (hidden > kWidestListed || (rbm != nullptr && rbm->visible() > kWidestListed + 1)) return std::nullopt;
    each = layer_logs_cost(way, hidden, units, rows / priors) +
           EvaluationCost{3e-8 * states(depth - 1), 40 * states(depth - 1)};
    if (rbm != nullptr && network.k() > 0)
      each.seconds += layer_logs_cost(way, hidden, network.k(), std::min(rows, std::exp2(network.k()))).seconds;
    EvaluationCost step;
    for (std::size_t level = rbm != nullptr ? 0 : 1; prior == Prior::kLogs && level < depth; ++level) {
      const std::size_t width = network.width(level);
      if (width > kWidestListed) return std::nullopt;
      if (level == 0) {
        step = rbm_scores_cost(*rbm, 0, RbmSide::kVisible, states(0));
      } else if (level == 1 && rbm == nullptr) {
        step = logs_given_cost(network.width(0), width, states(1));
      } else if (level < 3 || width != network.width(level - 1) || width != network.width(level - 2)) {
        step = layer_logs_cost(way, network.width(level - 1), width, states(level));
      }
      each = {each.seconds + step.seconds, std::max(each.bytes, step.bytes + 64 * static_cast<double>(1U << width))};
    }
  }
  const double at_once = shares_inputs_out(network) ? std::min<double>(priors, thread_count()) : 1;
  return EvaluationCost{priors * each.seconds, at_once * each.bytes};
}

}  // namespace beliefbench::evaluation

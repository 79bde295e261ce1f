#include "evaluation/wide/listed_layer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "evaluation/wide/bit_rows.hpp"
#include "evaluation/wide/layer_logs.hpp"
#include "evaluation/wide/rbm_scores.hpp"
#include "evaluation/widest_level.hpp"

namespace beliefbench::evaluation {
namespace {

// A network's layers down to a level, without inputs: under an RBM they count as outputs, and else they are fixed.
class UpperLayers final : public Network {
 public:
  UpperLayers(const Network& source, std::size_t level, std::vector<double> first_logits = {})
      : source_(source), level_(level), first_logits_(std::move(first_logits)) {}

  int k() const override { return 0; }
  int n() const override { return static_cast<int>(source_.width(level_)); }
  const Rbm* rbm() const override { return source_.rbm(); }
  std::size_t depth() const override { return level_; }
  std::size_t width(std::size_t level) const override { return level > 0 || !is_fed() ? source_.width(level) : 0; }
  bool has_exponents() const override { return source_.has_exponents(); }

  void write_layers(std::size_t first, LayerBuffer& buffer) const override {
    if (first > 0 || !is_fed()) return source_.write_layers(first, buffer);
    LayerBuffer rest;
    source_.fill(1, buffer.size() - 1, rest);
    std::ranges::copy(rest.weights(), buffer.weights().begin());
    std::ranges::copy(rest.exponents(), buffer.exponents().begin());
    std::ranges::copy(rest.biases(), std::ranges::copy(first_logits_, buffer.biases().begin()).out);
  }

 private:
  bool is_fed() const { return rbm() == nullptr; }

  const Network& source_;
  std::size_t level_;
  std::vector<double> first_logits_;
};

// Where nothing was conditioned on, the bound is half the sum of the two kinds of error.
ListedLayer as_listed(Evaluation found) {
  const double relative = found.error_bound < 1 ? 2 * found.error_bound - found.dropped_mass : kUnbounded;
  return {std::move(found.kernel), relative, found.dropped_mass, std::move(found.method)};
}

// A layer that is too wide to list needs a shortcut for sharp weights. Where there is none, the evaluator could search
// for hours, so it gets little more than the work that sharp layers would take.
ListedLayer list_last_layer(const Network& network, EvaluationOptions options) {
  const std::size_t widest = widest_level(network, 0, network.depth());
  if (widest <= kMaxKernelBits + 1) return as_listed(evaluate(network, options));
  const double if_sharp = expected_evaluation_cost(network.k(), network.n(), size_of(network), Method::kAuto).seconds;
  options.max_extra_work = std::min(options.max_extra_work, 0.2 + 10 * if_sharp);
  try {
    return as_listed(evaluate(network, options));
  } catch (const Costly&) {
    throw TooLarge(
        fmt::format("a hidden layer has {} units, but an exact likelihood can list the states of at most {}, "
                    "unless nearly all its units are certain",
                    widest, kMaxKernelBits + 1));
  }
}

// For a sum of `terms` entries.
BoundedLog log_of_mass(const ListedLayer& listed, long double mass, double terms = 1) {
  const double log = std::log(static_cast<double>(mass));
  return {log, log_error_of_share(listed.relative) + log_error_of_share(listed.absolute / static_cast<double>(mass)) +
                   wide_error(terms) + (1 + kLibraryRoundings * std::abs(log)) * kRounding};
}

}  // namespace

ListedLayer list_layer(const Network& network, std::size_t level, BitRows inputs, std::size_t input,
                       const EvaluationOptions& options) {
  std::vector<double> logits;
  double error = 0;
  if (network.rbm() == nullptr) {
    LayerBuffer first;
    network.fill(0, 1, first);
    for (std::size_t unit = 0; unit < first[0].units; ++unit) {
      logits.push_back(static_cast<double>(std::clamp(logit_at_row(first[0], unit, inputs, input), -1e5L, 1e5L)));
      // Past 750, the unlikely state's probability is within the evaluator's allowance for underflow.
      error += 3 * kRounding * std::clamp(std::abs(logits.back()), 1.0, 750.0);
    }
  }
  ListedLayer listed = list_last_layer(UpperLayers(network, level, std::move(logits)), options);
  listed.relative += 2 * error * (1 + listed.relative);
  return listed;
}

EvaluationCost list_layer_cost(const Network& network, std::size_t level) {
  const UpperLayers upper(network, level);
  return expected_evaluation_cost(0, upper.n(), size_of(upper), Method::kAuto);
}

Scores kernel_scores(const Network& network, BitRows rows, const EvaluationOptions& options) {
  const auto k = static_cast<std::size_t>(network.k());
  const bool is_joint = network.rbm() != nullptr;
  const ListedLayer listed =
      as_listed(is_joint ? evaluate(UpperLayers(network, network.depth()), options) : evaluate(network, options));
  const std::span<const double> mass = listed.mass.values();
  const State input_mask = state_count(network.k()) - 1;
  std::vector<long double> input_mass(is_joint && k > 0 ? input_mask + 1 : 0);
  for (State state = 0; state < mass.size() && !input_mass.empty(); ++state)
    input_mass[state & input_mask] += mass[state];

  Scores scores{{}, std::nullopt, listed.method};
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const State state = state_of_row(rows, row, rows.columns);
    BoundedLog log = log_of_mass(listed, is_joint ? mass[state] : listed.mass(state & input_mask, state >> k));
    if (!input_mass.empty()) log = log - log_of_mass(listed, input_mass[state & input_mask], std::exp2(network.n()));
    scores.rows.push_back(log);
  }
  if (network.depth() == 0) {
    const auto likeliest = static_cast<State>(std::ranges::max_element(mass) - mass.begin());
    StoredRows state{network.width(0)};
    state.append(likeliest);
    Progress unreported;
    scores.partition =
        unnormalised_logs(*network.rbm(), state.view(), unreported)[0] - log_of_mass(listed, mass[likeliest]);
  }
  return scores;
}

}  // namespace beliefbench::evaluation

#include <array>

#include "beliefbench/evaluation/evaluate.hpp"
#include "beliefbench/numerics/random.hpp"
#include "beliefbench/numerics/sigmoid.hpp"
#include "evaluation/networks.hpp"
#include "evaluation/shallow/soft_output.hpp"

namespace beliefbench::testing {

TEST_CASE("weights of 2^2000 cancel exactly beside a weight of 1") {
  StoredNetwork network(0, 1, std::nullopt, {0, 3, 1}, true);
  const MutableLayer output = network.layers().edit(1);
  std::ranges::copy(std::array{1.0, 1.0, -1.0}, output.weights.begin());
  std::ranges::copy(std::array{2000, 0, 2000}, output.exponents.begin());
  // The large weights give 1 or 0 a quarter of the time each, and otherwise leave a logit of 0 or 1.
  const double expected = 0.25 + 0.5 * (0.5 * 0.5 + 0.5 * sigmoid(1));
  for (const Method method : {Method::kAuto, Method::kReference, Method::kDense, Method::kShallow}) {
    CHECK(evaluate(network, {method}).kernel(0, 1) == Approx(expected).epsilon(1e-14));
  }
}

TEST_CASE("every method agrees with the reference when huge and tiny weights stand side by side") {
  Random random(6);
  for (int trial = 0; trial < 40; ++trial) {
    CAPTURE(trial);
    StoredNetwork network(trial % 3, 3, std::nullopt, {static_cast<std::size_t>(trial % 3), 6, 3}, true);
    randomise(network.layers().biases(), 2, random);
    for (std::size_t index = 0; index < network.layers().weights().size(); ++index) {
      network.layers().weights()[index] = std::array{1.0, -1.0, 1.0, -1.0, 0.7, -1e300}[random.below(6)];
      network.layers().exponents()[index] = std::array{0, 0, 2000, 2000, 2001, 60, -1500}[random.below(7)];
    }
    CHECK_THAT(check_every_method(network), HasText("shallow"));
  }
}

TEST_CASE("an output that stays soft agrees with the reference") {
  Random random(7);
  for (const double scale : {0.5, 30.0}) {
    CHECK_THAT(check_every_method(random_network(1, 1, 0, {1, 12, 1}, scale, random)), HasText("shallow"));
  }
  for (const char* target : {"dirichlet", "dirichlet:0.05"}) {
    const StoredNetwork network = constructed("montufar-trainable", 0, 5, 15, target);
    const Evaluation reference = evaluate(network, {Method::kReference});
    for_each_simd_target([&] { require_within_bound(evaluate(network, {Method::kShallow}), reference, 1e-12); });
  }
}

TEST_CASE("soft means match the binomial sum, also far from zero") {
  constexpr int kUnits = 400;
  const std::vector<evaluation::SoftTerm> terms(kUnits, {{0.75, 0.25}, 9});
  for (const double shift : {-900.0, -2500.0, 4.0}) {
    long double expected = 0;
    long double probability = std::pow(0.75L, kUnits);
    for (int on = 0; on <= kUnits; ++on) {
      expected += probability * sigmoid(shift + 9 * on);
      probability *= (kUnits - on) / (3.0L * (on + 1));
    }
    const std::vector<evaluation::SoftQuery> queries{{0, shift}};
    const evaluation::SoftMeans soft = evaluation::soft_means(terms, queries, 0, 1e-14);
    CHECK(std::abs(soft.means[0] - expected) <= soft.error);
    CHECK(soft.error < 1e-10);
  }
}

TEST_CASE("soft means match the binomial sum wherever a query starts among many terms") {
  constexpr std::size_t kUnits = 70000;
  constexpr double kOn = 0x1p-14;
  const std::vector<evaluation::SoftTerm> terms(kUnits, {{1 - kOn, kOn}, 1.5});
  std::vector<evaluation::SoftQuery> queries;
  for (const std::size_t first : {8192, 0, 69999, 8191, 70000, 8193, 40000, 65536}) queries.push_back({first, -3});
  const evaluation::SoftMeans soft = evaluation::soft_means(terms, queries, 0, 1e-14);
  CHECK(soft.error < 1e-9);
  for (std::size_t query = 0; query < queries.size(); ++query) {
    const auto units = static_cast<int>(kUnits - queries[query].first_term);
    long double expected = 0;
    long double probability = std::pow(1.0L - kOn, units);
    for (int on = 0; on <= std::min(units, 100); ++on) {
      expected += probability * sigmoid(-3 + 1.5 * on);
      probability *= (units - on) * kOn / ((1.0L - kOn) * (on + 1));
    }
    CHECK(std::abs(soft.means[query] - expected) <= soft.error);
  }
}

TEST_CASE("a span that is too wide gives a wide bound, not a wrong one") {
  // The sum is symmetric about 0, so the mean is 1/2.
  StoredNetwork network(0, 1, std::nullopt, {0, 40, 1});
  const MutableLayer output = network.layers().edit(1);
  std::fill(output.weights.begin(), output.weights.end(), 9000);
  output.biases[0] = -9000 * 20;
  const Evaluation result = evaluate(network);
  CHECK(std::abs(result.kernel(0, 1) - 0.5) <= result.error_bound);
  CHECK(result.error_bound > 0.1);
}

}  // namespace beliefbench::testing

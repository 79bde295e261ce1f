#include "beliefbench/simulation/draw.hpp"

#include <boost/math/distributions/chi_squared.hpp>
#include <cmath>

#include "beliefbench/constructions/registry.hpp"
#include "beliefbench/evaluation/evaluate.hpp"
#include "beliefbench/model/kernel.hpp"
#include "beliefbench/model/network_size.hpp"
#include "beliefbench/numerics/parallel.hpp"
#include "beliefbench/numerics/random.hpp"
#include "evaluation/networks.hpp"

namespace beliefbench::testing {
namespace {

std::vector<std::uint8_t> drawn_bits(const Network& network, const DrawOptions& options) {
  std::vector<std::uint8_t> bits;
  draw_samples(network, options,
               [&](std::span<const std::uint8_t> rows) { bits.insert(bits.end(), rows.begin(), rows.end()); });
  return bits;
}

Kernel drawn_counts(const Network& network, std::int64_t count) {
  const std::vector<std::uint8_t> bits = drawn_bits(network, {.count = count});
  const int k = network.k();
  const int columns = k + network.n();
  Kernel counts(k, network.n());
  for (std::size_t row = 0; row < bits.size(); row += columns) {
    State state = 0;
    for (int unit = 0; unit < columns; ++unit) state |= State{bits[row + unit]} << unit;
    ++counts(state % state_count(k), state >> k);
  }
  return counts;
}

// Pearson's test, given each input's count. The outcomes of an input that expect under 10 samples are pooled, and the
// pool counts as expecting at least that, so that the statistic keeps its distribution.
double p_value(const Kernel& counts, const Kernel& kernel) {
  constexpr double kLeastExpected = 10;
  double statistic = 0;
  double freedom = 0;
  for (State y = 0; y < kernel.rows(); ++y) {
    double samples = 0;
    for (const double count : counts.row(y)) samples += count;
    double pooled = 0;
    double pooled_excess = 0;
    for (State x = 0; x < kernel.columns(); ++x) {
      const double expected = samples * kernel(y, x);
      const double excess = counts(y, x) - expected;
      if (expected < kLeastExpected) {
        pooled += expected;
        pooled_excess += excess;
      } else {
        statistic += excess * excess / expected;
        ++freedom;
      }
    }
    statistic += pooled_excess * pooled_excess / std::max(pooled, kLeastExpected);
    if (pooled < kLeastExpected) --freedom;
  }
  return cdf(complement(boost::math::chi_squared(std::max(freedom, 1.0)), statistic));
}

constexpr std::int64_t kSamples = 20'000;
constexpr double kLeastPValue = 1e-4;

}  // namespace

TEST_CASE("samples of every construction follow the evaluated kernel, sharp or blunt") {
  for (const std::string& name : builtin_constructions().names()) {
    for (const std::optional<double> sharpness : {std::optional<double>(), std::optional(3.0)}) {
      const int k = name == "discriminator" ? 2 : name == "tree-wide" || sharpness ? 1 : 0;
      const int n = name == "discriminator" ? 1 : 3;
      INFO(name << ", k = " << k);
      const StoredNetwork network =
          constructed(name, k, n, sharpness, name == "discriminator" ? "parity" : "dirichlet");
      CHECK(p_value(drawn_counts(network, kSamples), evaluate(network).kernel) > kLeastPValue);
    }
  }
}

TEST_CASE("samples of random networks follow their kernel, and not that of slightly other weights") {
  Random random(3);
  // Without an RBM, and with one whose hidden layer is the smaller and the larger.
  for (const std::size_t rbm_hidden : {0, 2, 9}) {
    StoredNetwork network = random_network(
        1, 3, rbm_hidden, rbm_hidden > 0 ? std::vector<std::size_t>{5, 6, 4} : std::vector<std::size_t>{1, 6, 3}, 1,
        random);
    const Kernel counts = drawn_counts(network, kSamples);
    CHECK(p_value(counts, evaluate(network).kernel) > kLeastPValue);
    network.layers().biases().back() += 0.3;
    CHECK(p_value(counts, evaluate(network).kernel) < kLeastPValue);
  }
}

TEST_CASE("weights beyond a double cancel exactly in a sample") {
  // Two hidden units that are always on send +2^5000 and -2^5000, which leaves the bias.
  StoredNetwork network(0, 1, std::nullopt, {0, 2, 1}, true);
  std::ranges::fill(network.layers().edit(0).biases, 100);
  const MutableLayer output = network.layers().edit(1);
  output.weights[0] = 1;
  output.weights[1] = -1;
  std::ranges::fill(output.exponents, 5000);
  output.biases[0] = std::log(3);
  CHECK(p_value(drawn_counts(network, kSamples), Kernel(0, 1, {0.25, 0.75})) > kLeastPValue);
}

TEST_CASE("samples depend on the seed, and not on the threads or on listing the hidden units") {
  const StoredNetwork network = constructed("gray", 1, 3, 4);
  const std::vector<std::uint8_t> usual = drawn_bits(network, {.count = 500});
  CHECK(drawn_bits(network, {.count = 500, .seed = 2}) != usual);
  const int threads = thread_count();
  set_thread_count(7);
  const std::vector<std::uint8_t> all = drawn_bits(network, {.count = 500, .hidden = true});
  set_thread_count(threads);
  const std::size_t columns = drawn_columns(network, true).size();
  REQUIRE(columns == 4 + static_cast<std::size_t>(size_of(network).hidden_units));
  std::vector<std::uint8_t> seen;
  for (std::size_t index = 0; index < all.size(); ++index) {
    if (index % columns < 4) seen.push_back(all[index]);
  }
  CHECK(seen == usual);
}

TEST_CASE("hidden columns hold the units that they name") {
  // Each unit copies the one above it, but for the second hidden layer, which inverts.
  StoredNetwork network(1, 1, std::nullopt, {1, 1, 1, 1});
  for (std::size_t index = 0; index < 3; ++index) {
    const double sign = index == 1 ? -1 : 1;
    network.layers().edit(index).weights[0] = 200 * sign;
    network.layers().edit(index).biases[0] = -100 * sign;
  }
  CHECK(drawn_columns(network, true) == std::vector<std::string>{"y0", "x0", "h1_0", "h2_0"});
  const std::vector<std::uint8_t> bits = drawn_bits(network, {.count = 50, .hidden = true});
  for (std::size_t row = 0; row < bits.size(); row += 4) {
    const int y = bits[row];
    REQUIRE(std::vector<int>{bits[row + 1], bits[row + 2], bits[row + 3]} == std::vector{1 - y, y, 1 - y});
  }
}

}  // namespace beliefbench::testing

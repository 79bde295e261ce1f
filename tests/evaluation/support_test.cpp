#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <tuple>
#include <vector>

#include "beliefbench/numerics/parallel.hpp"
#include "evaluation/networks.hpp"
#include "support/shuffled.hpp"

namespace beliefbench::testing {
namespace {

/// Gates have a gain of 64 times `scale`, so that at some resolution they are only just saturated.
StoredNetwork blunt_lookup(const std::string& name, int k, int n, double scale) {
  return changed(constructed(name, k, n, std::nullopt), [&](double& value) { value *= scale; });
}

void damage(StoredNetwork& network, Random& random) {
  for (int count = 0; count < 4; ++count) {
    const std::span<double> values = count == 0 ? network.layers().biases() : network.layers().weights();
    values[random.below(values.size())] += 30 * random.normal();
  }
}

/// The same kernel, with 140 more units in each hidden layer. They copy or negate others, and nothing hears them.
StoredNetwork padded(const StoredNetwork& narrow, Random& random) {
  std::vector<std::size_t> widths;
  for (std::size_t level = 0; level <= narrow.depth(); ++level)
    widths.push_back(narrow.width(level) + (level % narrow.depth() == 0 ? 0 : 140));
  StoredNetwork wide(narrow.k(), narrow.n(), std::nullopt, widths);
  for (std::size_t position = 0; position < narrow.depth(); ++position) {
    const Layer from = narrow.layers()[position];
    const MutableLayer layer = wide.layers().edit(position);
    std::ranges::copy(from.biases, layer.biases.begin());
    for (std::size_t unit = 0; unit < from.units; ++unit) std::ranges::copy(from.row(unit), layer.row(unit).begin());
    for (std::size_t unit = from.units; unit < layer.units; ++unit) {
      layer.biases[unit] = random.below(4) == 0 ? 100 : -100;
      layer.row(unit)[random.below(from.inputs)] = -2 * layer.biases[unit];
    }
  }
  return shuffled(wide, random);
}

void require_support_agrees(const Network& network, Method yardstick) {
  const Evaluation reference = evaluate(network, {yardstick});
  for (const double resolution : {1e-12, 1e-6, 1e-2, 0.5})
    require_within_bound(evaluate(network, {Method::kSupport, resolution}), reference, resolution);
}

}  // namespace

TEST_CASE("support agrees with the reference on blunt, noisy and damaged lookups") {
  Random random(21);
  for (const double scale : {0.1, 0.2, 0.26, 0.42, 1.0}) {
    for (const auto& [name, k, n] : {std::tuple{"lookup", 0, 5}, {"lookup", 2, 3}, {"lookup:7", 1, 4}}) {
      CAPTURE(scale, name, k);
      StoredNetwork network = shuffled(blunt_lookup(name, k, n, scale), random);
      require_support_agrees(network, Method::kReference);
      damage(network, random);
      require_support_agrees(network, Method::kReference);
      require_support_agrees(noisy(network, 0.3, random), Method::kReference);
    }
  }
}

TEST_CASE("support agrees with the dense method where the states are enough to be split") {
  Random random(22);
  for (const double scale : {0.27, 0.42}) {
    CAPTURE(scale);
    StoredNetwork network = shuffled(blunt_lookup("lookup:11", 0, 9, scale), random);
    require_support_agrees(network, Method::kDense);
    damage(network, random);
    require_support_agrees(noisy(network, 0.1, random), Method::kDense);
  }
}

TEST_CASE("support agrees with the reference on random circuits of gates, copies and coins") {
  Random random(23);
  for (int trial = 0; trial < 150; ++trial) {
    CAPTURE(trial);
    const bool is_joint = trial % 3 == 0;
    StoredNetwork network = random_network(is_joint ? 0 : 3, 4, is_joint ? 2 : 0,
                                           {is_joint ? 6U : 3U, 6, 5, 6, 6, 5, 4}, trial % 2 == 0 ? 1e-3 : 0.5, random);
    const double gain = std::array{8.0, 13.0, 23.0, 40.0}[random.below(4)];
    for (std::size_t position = 0; position < network.depth(); ++position) {
      const MutableLayer layer = network.layers().edit(position);
      for (std::size_t unit = 0; unit < layer.units; ++unit) {
        const std::size_t strong = random.below(4);
        for (std::size_t count = 0; count < strong; ++count)
          layer.row(unit)[random.below(layer.inputs)] += random.below(5) == 0 ? -2 * gain : 2 * gain;
        if (strong > 0 || random.below(2) == 0) layer.biases[unit] -= random.below(5) == 0 ? -gain : gain;
      }
    }
    require_support_agrees(network, Method::kReference);
  }
}

TEST_CASE("support agrees with the reference where states have several words") {
  Random random(25);
  for (const double scale : {0.1, 0.26, 0.42}) {
    StoredNetwork narrow = blunt_lookup("lookup:7", 1, 4, scale);
    damage(narrow, random);
    const Evaluation reference = evaluate(narrow, {Method::kReference});
    const StoredNetwork wide = padded(narrow, random);
    for (const double resolution : {1e-12, 1e-6, 1e-2})
      require_within_bound(evaluate(wide, {Method::kSupport, resolution}), reference, resolution);
  }
}

TEST_CASE("support needs no memory in the square of a layer's width") {
  // Each unit negates the input. A key for each of them would take 128 GiB.
  constexpr std::size_t kWidth = 1 << 20;
  StoredNetwork network(1, 1, std::nullopt, {1, kWidth, 1});
  std::ranges::fill(network.layers().edit(0).weights, -200);
  std::ranges::fill(network.layers().edit(0).biases, 100);
  std::ranges::fill(network.layers().edit(1).weights, 1.0 / kWidth);
  const Evaluation result = evaluate(network, {Method::kSupport, 1e-12, 1e9});
  CHECK(std::abs(result.kernel.row(0)[1] - 1 / (1 + std::exp(-1.0))) < 1e-14);
  CHECK(std::abs(result.kernel.row(1)[1] - 0.5) < 1e-14);
}

TEST_CASE("support keeps a small weight beside huge ones that cancel") {
  // A coin and a unit that is on; two copies of each; and a unit that hears all four. The inputs are not heard, but
  // make the list long enough for one run to take all the layers.
  StoredNetwork network(3, 1, std::nullopt, {3, 2, 4, 1});
  network.layers().edit(0).biases[1] = 60;
  const MutableLayer copies = network.layers().edit(1);
  std::ranges::fill(copies.biases, -60);
  for (std::size_t unit = 0; unit < 4; ++unit) copies.row(unit)[unit / 2] = 120;
  const MutableLayer last = network.layers().edit(2);
  std::ranges::copy(std::array{1e13, 0.3, 0.7, -1e13}, last.weights.begin());
  last.biases[0] = 0.1;
  require_support_agrees(network, Method::kReference);
}

TEST_CASE("wide lookups give their target in little memory, in any order of units and on any threads") {
  Random random(24);
  const int threads = thread_count();
  for (const auto& [name, k, n] : {std::tuple{"lookup", 0, 16}, {"lookup", 7, 8}, {"lookup:64", 2, 13}}) {
    CAPTURE(name, k);
    const StoredNetwork network = shuffled(constructed(name, k, n, 40), random);
    const EvaluationOptions options{Method::kAuto, 1e-12, std::ldexp(200.0, k + n)};
    set_thread_count(1);
    const Evaluation one = evaluate(network, options);
    set_thread_count(3);
    const Evaluation three = evaluate(network, options);
    set_thread_count(threads);
    CHECK(one.method == "support");
    CHECK(one.error_bound < 1e-13);
    CHECK(distance(generate_target("dirichlet", k, n, 7), one.kernel).tv < 1e-14);
    CHECK((one.kernel == three.kernel));
    CHECK(one.error_bound == three.error_bound);
    CHECK_THROWS_WITH(evaluate(network, {Method::kAuto, 1e-12, std::ldexp(30.0, k + n)}), HasText("likely states"));
  }
}

}  // namespace beliefbench::testing

#include "evaluation/networks.hpp"

namespace beliefbench::testing {
namespace {

// Unlike in the constructions, sources may be neighbours or each other's destinations, mass is everywhere, copies are
// uneven, and no two weights are alike.
StoredNetwork unruly_moves(int width, std::size_t depth, double sharpness, Random& random) {
  StoredNetwork network = random_network(0, width, 2, std::vector<std::size_t>(depth + 1, width), 1, random);
  for (std::size_t index = 0; index < depth; ++index) {
    const MutableLayer layer = network.layers().edit(index);
    std::fill(layer.weights.begin(), layer.weights.end(), 0);
    const double spread = random.below(2) == 0 ? 0 : 0.2;
    for (int unit = 0; unit < width; ++unit) {
      const double gain = sharpness * (1 + spread * random.uniform());
      if (random.below(2) == 0) {
        layer.row(unit)[unit] = 2 * gain + random.normal();
        layer.biases[unit] = -gain;
        continue;
      }
      const State source = random.bits();
      const auto pair_bit = static_cast<int>(random.below(2 * width));
      const double direction = 1 - 2 * bit_of(source, unit);
      layer.biases[unit] = random.normal();
      for (int bit = 0; bit < width; ++bit) {
        double& weight = layer.row(unit)[bit];
        weight = direction * (2 * bit_of(source, bit) - 1) * gain * (1 + spread * random.uniform());
        if (bit == pair_bit) weight = random.normal();
        if (bit == unit) weight = width * gain * (1 + spread);
        layer.biases[unit] -= weight * bit_of(source, bit);
      }
    }
  }
  return network;
}

}  // namespace

TEST_CASE("the lazy method is exact to first order wherever the moves lie") {
  Random random(5);
  int lazy_alone = 0;
  for (int trial = 0; trial < 150; ++trial) {
    CAPTURE(trial);
    const StoredNetwork network = unruly_moves(2 + trial % 5, 6, 19, random);
    const Evaluation lazy = evaluate(network, {Method::kLazy, 1e-11});
    // One first-order term out of place would be an error of about exp(-19) / 64 = 1e-10.
    require_within_bound(lazy, evaluate(network, {Method::kReference}), 1e-11);
    lazy_alone += lazy.method == "lazy" ? 1 : 0;
  }
  CHECK(lazy_alone >= 20);
}

TEST_CASE("a weight and a bias whose sum overflows a double are only very sure") {
  StoredNetwork network(0, 1, std::nullopt, {0, 1, 1, 1, 1, 1, 1});
  std::ranges::copy(std::array{100.0, 100.0, 100.0, 100.0, -1e308}, network.layers().weights().begin());
  std::ranges::copy(std::array{0.0, -50.0, -50.0, -50.0, -50.0, -1e308}, network.layers().biases().begin());
  CHECK(evaluate(network).kernel(0, 0) == Approx(1));
  CHECK_THAT(check_every_method(network), HasText("lazy"));
}

TEST_CASE("the lazy method's bound is not far above its error when faults are many") {
  for (const char* name : {"gray", "sutskever-hinton", "tree"}) {
    CAPTURE(name);
    const StoredNetwork network = constructed(name, 0, 6, 13);
    const Evaluation lazy = evaluate(network, {Method::kLazy, 1e-2});
    const double error = distance(evaluate(network, {Method::kReference}).kernel, lazy.kernel).tv;
    CHECK(error <= lazy.error_bound);
    CHECK(error >= lazy.error_bound / 1000);
  }
}

}  // namespace beliefbench::testing

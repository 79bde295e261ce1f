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

// Stars with any leaves and odds, crowded so that they share centres and leaves, and misfire at each other's sources.
// The first `labels` units copy.
void write_unruly_stars(const MutableLayer& layer, double sharpness, Random& random, int labels = 0) {
  const int width = static_cast<int>(layer.units);
  const State crowd = random.bits();
  const double spread = std::array{0.0, 1e-3, 1.0}[random.below(3)];
  const bool has_copies = random.below(2) == 0;
  for (int unit = 0; unit < width; ++unit) {
    const std::span<double> row = layer.row(unit);
    std::ranges::fill(row, 0);
    if (unit < labels || (has_copies && random.below(2) == 0)) {
      row[unit] = 2 * sharpness + random.normal();
      layer.biases[unit] = -sharpness;
      continue;
    }
    const State centre = crowd ^ unit_mask(static_cast<int>(random.below(2 * width))) ^
                         unit_mask(static_cast<int>(random.below(2 * width)));
    const double direction = 1 - 2 * bit_of(centre, unit);
    // Under a low peak, the flips that are left out weigh more than double faults.
    const double peak = std::array{-0.7, 0.0, 1.2, 1.5, 3.0}[random.below(5)] * sharpness;
    layer.biases[unit] = direction * peak;
    double costs = 0;
    for (int bit = 0; bit < width; ++bit) {
      const bool is_leaf = random.below(2) == 0;
      double cost = is_leaf ? peak + random.normal() : peak + sharpness + spread * random.normal();
      if (peak <= 0) cost = peak == 0 ? sharpness : (is_leaf ? 0.5 : 3);
      row[bit] = direction * (2 * bit_of(centre, bit) - 1) * cost;
      if (bit == unit) continue;
      costs += std::abs(cost);
      layer.biases[unit] -= row[bit] * bit_of(centre, bit);
    }
    // The flip at the centre's complement is a misfire, or nothing.
    row[unit] = costs - peak + (random.below(2) == 0 ? 1 : 5) * sharpness;
    layer.biases[unit] -= row[unit] * bit_of(centre, unit);
  }
}

}  // namespace

TEST_CASE("the lazy method keeps its bound from every state of crowded stars") {
  Random random(6);
  int lazy_runs = 0;
  for (int trial = 0; trial < 240; ++trial) {
    const std::size_t width = 3 + trial % 4;
    std::vector<std::size_t> widths(3 + trial / 4 % 3, width);
    widths[0] = 0;
    StoredNetwork network(0, static_cast<int>(width), std::nullopt, widths);
    const double sharpness = random.below(2) == 0 ? 10 : 18;
    for (std::size_t index = 1; index < network.depth(); ++index)
      write_unruly_stars(network.layers().edit(index), sharpness, random);
    // With all the mass on one state, no other can hide an error in its row.
    for (State start = 0; start < state_count(static_cast<int>(width)); ++start) {
      for (std::size_t bit = 0; bit < width; ++bit)
        network.layers().edit(0).biases[bit] = bit_of(start, static_cast<int>(bit)) == 1 ? 800 : -800;
      const Evaluation reference = evaluate(network, {Method::kReference});
      for (const double resolution : {1e-8, 1e-4, 0.5}) {
        CAPTURE(trial, start);
        try {
          require_within_bound(evaluate(network, {Method::kLazy, resolution}), reference, resolution);
          ++lazy_runs;
        } catch (const Unsupported&) {
          continue;
        }
      }
    }
  }
  CHECK(lazy_runs >= 12000);
}

TEST_CASE("the lazy method keeps its bound when stars look at inputs that are carried along") {
  Random random(7);
  int all_at_once = 0;
  for (int trial = 0; trial < 300; ++trial) {
    CAPTURE(trial);
    // The first layer and the last are those of `tree`, which copy y and emit x.
    StoredNetwork network = constructed("tree", 2, 2, 14);
    for (std::size_t index = 1; index + 1 < network.depth(); ++index)
      write_unruly_stars(network.layers().edit(index), 14, random, 2);
    const Evaluation lazy = evaluate(network, {Method::kAuto, 1e-4});
    require_within_bound(lazy, evaluate(network, {Method::kReference}), 1e-4);
    all_at_once += lazy.method == "lazy" ? 1 : 0;
  }
  CHECK(all_at_once >= 150);
}

TEST_CASE("one blunter layer does not stop the lazy method from taking all inputs at once") {
  StoredNetwork network = constructed("tree", 3, 9, 30);
  const MutableLayer layer = network.layers().edit(network.depth() / 2);
  // It now drops more than an even share of the resolution, but less than all.
  for (const std::span<double> values : {layer.weights, layer.biases})
    std::ranges::for_each(values, [](double& value) { value *= 0.55; });
  const Evaluation result = evaluate(network);
  CHECK(result.method == "lazy");
  require_within_bound(result, evaluate(network, {Method::kButterfly}), 1e-12);
}

TEST_CASE("the lazy method takes all of tree-stars, for dense and sparse targets") {
  for (const char* target : {"dirichlet", "sparse"}) {
    for (const int k : {0, 3}) {
      CAPTURE(target, k);
      const StoredNetwork network = constructed("tree-stars", k, 10 - k, std::nullopt, target);
      const Evaluation result = evaluate(network);
      CHECK(result.method == "lazy");
      require_within_bound(result, evaluate(network, {Method::kDense}), 1e-12);
    }
  }
}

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

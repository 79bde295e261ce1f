#include <algorithm>
#include <bit>
#include <cmath>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "beliefbench/numerics/random.hpp"
#include "constructions/checks.hpp"
#include "constructions/units.hpp"

using namespace beliefbench;
using namespace beliefbench::testing;

TEST_CASE("a star move gives each leaf its logit, flips the centre, and copies every other state") {
  constexpr int kWidth = 6;
  constexpr double kSharpness = 10;
  Random random(1);
  for (State centre = 0; centre < state_count(kWidth); ++centre) {
    for (int own = 0; own < kWidth; ++own) {
      std::vector<double> leaves(kWidth);
      // Mostly at the ends of their range, where the margins are least.
      for (double& logit : leaves) logit = kSharpness * std::clamp(8 * random.uniform() - 4, -1.0, 1.0);
      std::vector<double> row = leaves;
      const double bias = constructions::write_star_move(row, own, centre, kSharpness);
      int wrong = 0;
      for (State state = 0; state < state_count(kWidth); ++state) {
        double logit = bias;
        for (int bit = 0; bit < kWidth; ++bit) logit += bit_of(state, bit) * row[bit];
        const double flip = bit_of(state, own) == 0 ? logit : -logit;
        const State offset = state ^ centre;
        const bool is_leaf = std::has_single_bit(offset) && offset != unit_mask(own);
        const double excess =
            is_leaf ? std::abs(flip - leaves[std::countr_zero(offset)]) : kSharpness + (offset == 0 ? -flip : flip);
        wrong += excess < 1e-12 ? 0 : 1;
      }
      CAPTURE(centre, own);
      CHECK(wrong == 0);
    }
  }
}

TEST_CASE("tree-stars has the depths that the manual gives, and is never deeper than tree") {
  for (const auto& [n, layers] : {std::pair{4, 3}, {6, 7}, {8, 14}, {10, 29}, {12, 71}, {14, 198}, {16, 606}})
    CHECK(blueprint("tree-stars", 0, n).size.layers == layers);
  for (int bits = 1; bits <= 12; ++bits) {
    for (int k = 0; k < bits; ++k) {
      CAPTURE(bits, k);
      const NetworkSize size = blueprint("tree-stars", k, bits - k).size;
      CHECK(size.max_width == bits);
      CHECK(size.layers <= size_of(*build("tree", generate_target("uniform", k, bits - k, 1)).network).layers);
    }
  }
  CHECK_FALSE(blueprint("tree-stars", 0, 21).exact);
}

TEST_CASE("shallow-stars has the blocks that the manual gives, when planned and when built") {
  for (const auto& [k, blocks] : {std::pair{0, 1},
                                  {1, 1},
                                  {2, 2},
                                  {3, 4},
                                  {4, 6},
                                  {5, 12},
                                  {6, 24},
                                  {7, 32},
                                  {8, 48},
                                  {10, 192},
                                  {12, 704},
                                  {14, 2560},
                                  {15, 4096},
                                  {16, 6144}}) {
    CAPTURE(k);
    CHECK(blueprint("shallow-stars", k, 8).size.hidden_units == blocks * 255);
    CHECK(size_of(*build("shallow-stars", generate_target("uniform", k, 1, 1)).network).hidden_units == blocks);
  }
}

TEST_CASE("the output layer of shallow-stars does not depend on the target") {
  const auto stored = [](const char* generator) {
    return StoredNetwork::copy_of(*build("shallow-stars", generate_target(generator, 5, 3, 1)).network);
  };
  const StoredNetwork one = stored("dirichlet");
  const StoredNetwork other = stored("boolean");
  CHECK(std::ranges::equal(one.layers()[1].weights, other.layers()[1].weights));
  CHECK(std::ranges::equal(one.layers()[1].biases, other.layers()[1].biases));
}

TEST_CASE("up to three inputs, shallow-stars is montufar-fixed") {
  for (int k = 0; k <= 3; ++k) {
    const Kernel target = generate_target("sparse", k, 3, 1);
    const StoredNetwork stars = StoredNetwork::copy_of(*build("shallow-stars", target).network);
    const StoredNetwork pairs = StoredNetwork::copy_of(*build("montufar-fixed", target).network);
    CHECK(std::ranges::equal(stars.layers().weights(), pairs.layers().weights()));
    CHECK(std::ranges::equal(stars.layers().biases(), pairs.layers().biases()));
  }
}

// The smallest networks have no stars. At k = 11 there are three levels of blocks, and at (4, 9) exponents.
TEST_CASE("networks with stars meet the tolerance on every generator") {
  const std::vector<std::tuple<std::string, int, int>> cases{
      {"tree-stars", 0, 9},    {"tree-stars", 4, 6},    {"tree-stars", 7, 1},    {"shallow-stars", 4, 9},
      {"shallow-stars", 6, 3}, {"shallow-stars", 7, 2}, {"shallow-stars", 11, 2}};
  for (const auto& [name, k, n] : cases) {
    for (const std::string& generator : generator_names()) {
      const Kernel target = generate_target(generator, k, n, 1);
      for (const double tolerance : {1e-2, 1e-9}) {
        CAPTURE(name, k, n, generator, tolerance);
        CHECK(error_of(build(name, target, for_tolerance(tolerance)), target) <= tolerance);
      }
    }
  }
}

#include "evaluation/renumbering.hpp"

#include "evaluation/networks.hpp"
#include "support/shuffled.hpp"

namespace beliefbench::testing {
namespace {

struct DeepCase {
  const char* name;
  int k;
  int n;
  const char* target = "dirichlet";
};

constexpr DeepCase kDeepCases[] = {{"gray", 0, 8},
                                   {"gray", 2, 6},
                                   {"gray-single", 0, 7},
                                   {"sutskever-hinton", 0, 7},
                                   {"sutskever-hinton", 2, 5},
                                   {"tree", 0, 9},
                                   {"tree", 1, 8},
                                   {"tree", 4, 5},
                                   {"tree", 8, 1},
                                   {"tree-stars", 0, 9},
                                   {"tree-wide", 1, 8},
                                   {"discriminator", 7, 1, "boolean"}};

}  // namespace

TEST_CASE("a deep network whose units are shuffled is evaluated as the plain one is") {
  Random random(11);
  for (const auto& [name, k, n, target] : kDeepCases) {
    const StoredNetwork built = constructed(name, k, n, std::nullopt, target);
    const std::size_t middle = built.depth() / 2;
    for (const double noise : {0.0, 1e-9}) {
      const StoredNetwork plain = noisy(built, noise, random);
      const Evaluation expected = evaluate(plain);
      int kind = 0;
      for (const StoredNetwork& network :
           {shuffled(plain, random), shuffled(plain, random, [&](std::size_t level) { return level == middle; }),
            shuffled(
                plain, random, [](std::size_t) { return true; }, true)}) {
        CAPTURE(name, k, n, noise, kind++);
        const Evaluation result = evaluate(network);
        CHECK(result.method == expected.method);
        require_within_bound(result, expected, 1e-12);
      }
    }
  }
}

TEST_CASE("a layer that misleads the renumbering does not cost the layers above it the lazy method") {
  StoredNetwork network = constructed("sutskever-hinton", 0, 7, std::nullopt);
  const MutableLayer last = network.layers().edit(network.depth() - 1);
  for (std::size_t unit = 0; unit < last.units; ++unit) std::swap(last.row(unit).front(), last.row(unit).back());
  const Evaluation result = evaluate(network);
  CHECK_THAT(result.method, HasText("lazy"));
  require_within_bound(result, evaluate(network, {Method::kDense}), 1e-12);
}

TEST_CASE("renumbering keeps the kernel of any network, however wrong its guess") {
  Random random(12);
  for (int trial = 0; trial < 60; ++trial) {
    CAPTURE(trial);
    const int k = trial % 4;
    const bool has_rbm = trial % 3 == 0;
    std::vector<std::size_t> widths(2 + random.below(4));
    for (std::size_t& width : widths) width = 1 + random.below(6);
    if (!has_rbm) widths.front() = k;
    widths.back() = has_rbm ? k + 2 : 2;
    const StoredNetwork network = random_network(k, 2, has_rbm ? 3 : 0, widths, trial % 2 == 0 ? 1 : 5, random);
    require_within_bound(evaluate(evaluation::RenumberedNetwork(network), {Method::kReference}),
                         evaluate(network, {Method::kReference}), 0);
  }
}

TEST_CASE("every method agrees with the reference on a shuffled network that is noisy and damaged") {
  Random random(13);
  StoredNetwork network = noisy(constructed("tree", 0, 7, 12), 1e-2, random);
  randomise(network.layers().edit(3).row(2), 8, random);
  CHECK_THAT(check_every_method(shuffled(network, random)), HasText("lazy"));
}

TEST_CASE("no layer of a network that is in order asks for renumbering") {
  for (const auto& [name, k, n, target] : kDeepCases) {
    for (const double sharpness : {3.0, 30.0}) {
      const StoredNetwork network = constructed(name, k, n, sharpness, target);
      for (std::size_t layer = 0; layer < network.depth(); ++layer) {
        CAPTURE(name, k, n, sharpness, layer);
        REQUIRE_FALSE(evaluation::RenumberedNetwork::would_help(network.layers()[layer]));
      }
    }
  }
}

}  // namespace beliefbench::testing

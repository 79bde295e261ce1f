#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include "beliefbench/constructions/construction.hpp"
#include "beliefbench/model/errors.hpp"
#include "beliefbench/targets/generators.hpp"
#include "constructions/checks.hpp"

using namespace beliefbench;
using namespace beliefbench::testing;

namespace {

constexpr double kBudgetTolerance = 1e-7;

BuildOptions for_budget(std::int64_t budget) {
  BuildOptions options = for_tolerance(kBudgetTolerance);
  options.budget = budget;
  return options;
}

void check_ladder(const std::string& name, const Kernel& target) {
  const std::int64_t exact = size_of(*build(name, target).network).parameters;
  double previous = 1;
  bool supported = false;
  for (std::int64_t budget = 1; budget < 2 * exact; budget += 1 + budget / 4) {
    CAPTURE(budget);
    try {
      const BuiltNetwork built = build(name, target, for_budget(budget));
      supported = true;
      check_shape(*built.network);
      CHECK(size_of(*built.network).parameters <= budget);
      const double error = error_of(built, target);
      CHECK(error <= previous + kBudgetTolerance);
      previous = error;
    } catch (const Unsupported& refusal) {
      CHECK_FALSE(supported);
      CHECK_THAT(refusal.what(), HasText("needs at least"));
    }
  }
  CHECK(supported);
}

/// The mass outside the heaviest values.
double tail_mass(std::vector<double> values, std::ptrdiff_t kept) {
  std::ranges::sort(values, std::greater());
  return std::accumulate(values.begin() + kept, values.end(), 0.0);
}

}  // namespace

TEST_CASE("the error never rises with the budget") {
  for (const char* generator : {"dirichlet:0.3", "sparse", "parity", "point"}) {
    for (const auto& [k, n] : {std::pair{0, 1}, {0, 5}, {1, 3}, {2, 3}, {3, 1}}) {
      const Kernel target = generate_target(generator, k, n, 1);
      for (const std::string& name : general_constructions(k, n)) {
        CAPTURE(generator, k, n, name);
        check_ladder(name, target);
      }
    }
  }
}

TEST_CASE("nor does it where inputs share soft weights, unit by unit") {
  for (const char* generator : {"dirichlet", "dirichlet:0.2", "ising", "boolean"}) {
    for (const auto& [k, n] : {std::pair{2, 2}, {3, 2}, {1, 3}, {2, 3}, {1, 4}}) {
      const Kernel target = generate_target(generator, k, n, 1);
      double previous = 1;
      for (std::int64_t hidden = 1; hidden <= blueprint("montufar-trainable", k, n).size.hidden_units; ++hidden) {
        CAPTURE(generator, k, n, hidden);
        const double error =
            error_of(build("montufar-trainable", target, for_budget(hidden * (k + n + 1) + n)), target);
        CHECK(error <= previous + kBudgetTolerance);
        previous = error;
      }
    }
  }
}

TEST_CASE("the exact size as a budget gives the exact network, and one less a smaller one") {
  for (const int k : {0, 2}) {
    const Kernel target = generate_target("dirichlet", k, 4, 1);
    for (const std::string& name : general_constructions(k, 4)) {
      CAPTURE(k, name);
      const StoredNetwork exact = StoredNetwork::copy_of(*build(name, target, for_tolerance(kBudgetTolerance)).network);
      const std::int64_t parameters = size_of(exact).parameters;
      const StoredNetwork paid = StoredNetwork::copy_of(*build(name, target, for_budget(parameters)).network);
      CHECK(size_of(paid) == size_of(exact));
      CHECK(std::ranges::equal(paid.layers().weights(), exact.layers().weights()));
      CHECK(std::ranges::equal(paid.layers().biases(), exact.layers().biases()));
      if (exact.rbm() != nullptr) CHECK(paid.rbm()->weights == exact.rbm()->weights);
      if (name.starts_with("lookup") || name.ends_with("-stars")) {
        CHECK_THROWS_AS(build(name, target, for_budget(parameters - 1)), Unsupported);
      } else {
        CHECK(size_of(*build(name, target, for_budget(parameters - 1)).network).parameters < parameters);
      }
      CHECK_THROWS_AS(build(name, target, for_budget(3)), Unsupported);
    }
  }
}

TEST_CASE("a budget goes to the heaviest states and edges") {
  const Kernel target = generate_target("dirichlet:0.3", 0, 6, 1);
  const auto error = [&](const char* name, std::int64_t budget) {
    return error_of(build(name, target, for_budget(budget)), target);
  };
  const std::vector<double> states(target.values().begin(), target.values().end());
  std::vector<double> edge_tails;
  for (int bit = 0; bit < 6; ++bit) {
    std::vector<double> edges(64);
    for (State x = 0; x < 64; ++x) edges[x & ~unit_mask(bit)] += states[x];
    edge_tails.push_back(tail_mass(edges, 5));
  }
  const std::int64_t four_hidden_units = 4 * 7 + 6;
  CHECK(error("montufar-fixed", four_hidden_units) == Approx(tail_mass(states, 5)));
  CHECK(error("montufar-trainable", four_hidden_units) == Approx(edge_tails[0]));
  CHECK(error("rbm", four_hidden_units) == Approx(std::ranges::min(edge_tails)));
  CHECK(error("sutskever-hinton", 7 * 8 * 13 - 1) == Approx(tail_mass(states, 5)));
}

TEST_CASE("tree holds a sparse target with a fraction of its exact size") {
  const Kernel target = generate_target("sparse:0.05", 0, 9, 1);
  const BuiltNetwork built = build("tree", target, for_budget(blueprint("tree", 0, 9).size.parameters / 3));
  CHECK(error_of(built, target) <= kBudgetTolerance);
}

TEST_CASE("discriminator refuses a budget below its size") {
  const Kernel target = generate_target("parity", 3, 1, 1);
  const std::int64_t parameters = size_of(*build("discriminator", target).network).parameters;
  CHECK(error_of(build("discriminator", target, for_budget(parameters)), target) <= kBudgetTolerance);
  CHECK_THROWS_AS(build("discriminator", target, for_budget(parameters - 1)), Unsupported);
}

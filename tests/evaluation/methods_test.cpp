#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <utility>

#include "beliefbench/constructions/registry.hpp"
#include "beliefbench/evaluation/distance.hpp"
#include "beliefbench/evaluation/evaluate.hpp"
#include "beliefbench/model/errors.hpp"
#include "beliefbench/numerics/parallel.hpp"
#include "beliefbench/numerics/random.hpp"
#include "beliefbench/targets/generators.hpp"
#include "evaluation/networks.hpp"
#include "numerics/checkpoint.hpp"

namespace beliefbench::testing {
namespace {

struct Sized {
  const char* name;
  int k;
  int n;
  const char* method;
};

constexpr Sized kConstructed[] = {
    {"gray", 0, 6, "lazy"},
    {"gray", 2, 3, "lazy"},
    {"gray-single", 0, 4, "lazy"},
    {"gray-single", 1, 1, "butterfly"},
    {"sutskever-hinton", 0, 4, "lazy"},
    {"sutskever-hinton", 1, 2, "lazy"},
    {"tree", 0, 6, "lazy"},
    {"tree", 2, 3, "lazy"},
    {"tree", 4, 1, "lazy"},
    {"tree-stars", 1, 6, "lazy"},
    {"shallow-stars", 4, 1, "shallow"},
    {"tree-wide", 2, 3, "butterfly"},
    {"rbm", 1, 4, "dense"},
    {"montufar-fixed", 0, 3, "shallow"},
    {"montufar-fixed", 2, 2, "shallow"},
    {"montufar-trainable", 1, 4, "shallow"},
};

}  // namespace

TEST_CASE("the reference gives a small network's kernel as worked out by hand") {
  // The hidden unit is on with probability 3/4 or 1/2; the output is on with probability 1/5 or 4/5.
  StoredNetwork network(1, 1, std::nullopt, {1, 1, 1});
  std::ranges::copy(std::array{-std::log(3.0), 2 * std::log(4.0)}, network.layers().weights().begin());
  std::ranges::copy(std::array{std::log(3.0), -std::log(4.0)}, network.layers().biases().begin());
  const Kernel kernel = evaluate(network, {Method::kReference}).kernel;
  CHECK(kernel(0, 1) == Approx(0.65).epsilon(1e-14));
  CHECK(kernel(1, 1) == Approx(0.5).epsilon(1e-14));

  // Unnormalised, (y, x) has the masses 2, 3, 4 and 7 at (0, 0), (1, 0), (0, 1) and (1, 1).
  const StoredNetwork joint(1, 1, Rbm{{std::log(2.0), std::log(3.0)}, {0}, {0, 0}}, {2});
  const Kernel conditioned = evaluate(joint, {Method::kReference}).kernel;
  CHECK(conditioned(0, 1) == Approx(4.0 / 6).epsilon(1e-14));
  CHECK(conditioned(1, 1) == Approx(7.0 / 10).epsilon(1e-14));
}

TEST_CASE("every method agrees with the reference on random networks") {
  Random random(1);
  for (const double scale : {0.3, 2.0, 40.0}) {
    CAPTURE(scale);
    CHECK_THAT(check_every_method(random_network(0, 5, 4, {5, 5, 5}, scale, random)), HasText("butterfly"));
    CHECK_THAT(check_every_method(random_network(2, 3, 0, {2, 7, 3}, scale, random)), HasText("shallow"));
    CHECK_THAT(check_every_method(random_network(4, 1, 0, {4, 4, 4, 1}, scale, random)), HasText("butterfly"));
    check_every_method(random_network(0, 3, 0, {0, 4, 6, 1, 3}, scale, random));
    check_every_method(random_network(0, 2, 3, {2, 2, 2, 2}, scale, random));
  }
  check_every_method(random_network(2, 3, 6, {4, 6, 5}, 1, random));
  check_every_method(random_network(0, 4, 0, {0, 11, 4}, 1, random));
}

TEST_CASE("every method agrees with the reference on constructed networks, from blunt to sharp") {
  for (const Sized& sized : kConstructed) {
    std::string applied;
    for (const double sharpness : {1.0, 6.0, 11.0, 25.0}) {
      for (const char* target : {"dirichlet", "sparse"}) {
        CAPTURE(sized.name, sized.k, sized.n, sharpness, target);
        applied += check_every_method(constructed(sized.name, sized.k, sized.n, sharpness, target));
      }
    }
    CHECK_THAT(applied, HasText(sized.method));
  }
}

TEST_CASE("every method agrees with the reference when one weight is changed") {
  Random random(2);
  for (const Sized& sized : kConstructed) {
    for (int trial = 0; trial < 12; ++trial) {
      StoredNetwork network = constructed(sized.name, sized.k, sized.n, trial % 2 == 0 ? 10 : 20);
      std::span<double> values = trial % 4 < 3 ? network.layers().weights() : network.layers().biases();
      if (network.depth() == 0) values = network.edit_rbm()->weights;
      const std::size_t index = random.below(values.size());
      const double change = std::array{0.01, 3.0, 30.0}[trial % 3] * random.normal();
      CAPTURE(sized.name, sized.k, sized.n, trial, index, change);
      values[index] += change;
      check_every_method(network);
    }
  }
}

TEST_CASE("every method agrees with the reference on noisy and rounded networks") {
  Random random(12);
  for (const Sized& sized : kConstructed) {
    for (const double sharpness : {9.0, 21.0}) {
      const StoredNetwork network = constructed(sized.name, sized.k, sized.n, sharpness);
      for (const double size : {1e-9, 1e-2, 0.2}) {
        CAPTURE(sized.name, sized.k, sized.n, sharpness, size);
        check_every_method(noisy(network, size, random));
      }
      check_every_method(changed(network, [](double& value) { value = std::round(value / 4) * 4; }));
    }
  }
}

TEST_CASE("noise on every weight leaves a sharp network to the lazy method") {
  Random random(13);
  for (const Sized& sized : {Sized{"gray", 0, 9, ""}, Sized{"sutskever-hinton", 0, 7, ""}, Sized{"tree", 2, 6, ""},
                             Sized{"tree-stars", 1, 8, ""}}) {
    for (const double deviation : {1e-12, 1e-2}) {
      CAPTURE(sized.name, deviation);
      const StoredNetwork network = noisy(constructed(sized.name, sized.k, sized.n, 23), deviation, random);
      const Evaluation result = evaluate(network, {Method::kAuto, 1e-6});
      CHECK_THAT(result.method, HasText("lazy"));
      require_within_bound(result, evaluate(network, {Method::kDense}), 1e-6);
    }
  }
}

TEST_CASE("a layer too wide to list is evaluated by its likely states") {
  const Kernel target = generate_target("dirichlet", 5, 4, 7);
  const Evaluation result = evaluate(*builtin_constructions().get("tree-wide")->build(target, {}).network);
  CHECK(result.method == "support");
  CHECK(distance(target, result.kernel).tv + result.error_bound <= 1e-6);
  Random random(14);
  CHECK_THROWS_WITH(evaluate(random_network(0, 2, 0, {0, 70, 70, 2}, 1, random), {Method::kAuto, 1e-12, 1e7}),
                    HasText("likely states"));
}

TEST_CASE("the shallow method passes over units that no output hears") {
  Random random(15);
  StoredNetwork wide = random_network(0, 3, 0, {0, 200, 3}, 1, random);
  StoredNetwork heard(0, 3, std::nullopt, {0, 2, 3});
  std::ranges::copy(wide.layers()[0].biases.first(2), heard.layers().edit(0).biases.begin());
  std::ranges::copy(wide.layers()[1].biases, heard.layers().edit(1).biases.begin());
  for (std::size_t unit = 0; unit < 3; ++unit) {
    const std::span<double> row = wide.layers().edit(1).row(unit);
    std::ranges::fill(row.subspan(2), 0);
    std::ranges::copy(row.first(2), heard.layers().edit(1).row(unit).begin());
  }
  require_within_bound(evaluate(wide, {Method::kShallow}), evaluate(heard, {Method::kReference}), 1e-12);
}

TEST_CASE("a change to any one weight shows in the lazy result as it does in the reference") {
  for (const Sized& sized : {Sized{"gray", 0, 4, ""}, Sized{"sutskever-hinton", 0, 2, ""}, Sized{"tree", 1, 3, ""}}) {
    StoredNetwork network = constructed(sized.name, sized.k, sized.n, 17);
    for (double& weight : network.layers().weights()) {
      const double original = std::exchange(weight, weight + 1.5);
      require_within_bound(evaluate(network, {Method::kLazy}), evaluate(network, {Method::kReference}), 1e-12);
      weight = original;
    }
  }
}

TEST_CASE("the fast methods agree with each other where the reference is too slow") {
  for (const Sized& sized : {Sized{"gray", 0, 10, ""}, Sized{"gray-single", 1, 7, ""},
                             Sized{"sutskever-hinton", 0, 9, ""}, Sized{"tree", 0, 10, ""}, Sized{"tree", 3, 6, ""}}) {
    // The second sharpness makes the lazy method fold several times.
    for (const double sharpness : {25.0, 22.0}) {
      CAPTURE(sized.name, sharpness);
      const StoredNetwork network = constructed(sized.name, sized.k, sized.n, sharpness, "dirichlet:0.3");
      const Evaluation lazy = evaluate(network);
      CHECK_THAT(lazy.method, HasText("lazy"));
      require_within_bound(lazy, evaluate(network, {Method::kButterfly, 1e-14}), 1e-12);
    }
  }
}

TEST_CASE("the method follows from the weights") {
  CHECK(evaluate(constructed("gray", 0, 10, std::nullopt)).method == "lazy");
  CHECK(evaluate(constructed("gray", 0, 12, 10)).method == "butterfly");
  CHECK(evaluate(constructed("tree", 4, 5, std::nullopt)).method == "lazy");
  CHECK(evaluate(constructed("montufar-fixed", 1, 8, std::nullopt)).method == "shallow");
  CHECK(evaluate(constructed("discriminator", 10, 1, std::nullopt, "boolean")).method == "butterfly");
  Random random(3);
  CHECK(evaluate(random_network(0, 8, 8, {8, 8, 8}, 1, random)).method == "dense");
}

TEST_CASE("a wide layer of soft units goes to the dense method, whose time is known beforehand") {
  Random random(10);
  const StoredNetwork network = random_network(0, 18, 1, {18, 18}, 1, random);
  CHECK_THROWS_WITH(evaluate(network, {Method::kAuto, 1e-12, 1e9, 0.1}), HasText("a dense layer needs about"));
}

TEST_CASE("methods that branch or search give way, or refuse, before their work explodes") {
  Random random(11);
  CHECK(evaluate(random_network(0, 12, 0, {0, 13, 12}, 0.3, random)).method == "dense");
  CHECK_THROWS_AS(evaluate(random_network(0, 20, 0, {0, 40, 20}, 0.3, random), {Method::kAuto, 1e-12, 1e9, 0.001}),
                  TooLarge);
  CHECK_THROWS_AS(evaluate(random_network(14, 1, 0, {14, 14, 1}, 1, random), {Method::kButterfly, 1e-12, 1e9, 0.001}),
                  TooLarge);
  CHECK_THROWS_WITH(evaluate(random_network(0, 20, 1, {20}, 1, random), {Method::kAuto, 1e-12, 1e7}),
                    HasText("`max_bytes`"));

  StoredNetwork steep(0, 1, std::nullopt, {0, 12, 1});
  for (std::size_t unit = 0; unit < 12; ++unit) steep.layers().edit(1).weights[unit] = unit % 2 == 0 ? 9000 : -9000;
  CHECK(evaluate(steep).error_bound < 1e-12);
}

TEST_CASE("one, two and seven threads give the same bits") {
  Random random(4);
  const std::vector<std::pair<StoredNetwork, Method>> cases{
      {constructed("gray", 1, 11, std::nullopt), Method::kAuto},
      {constructed("sutskever-hinton", 0, 9, 21), Method::kAuto},
      {constructed("gray", 0, 18, 25), Method::kLazy},
      {constructed("tree-stars", 2, 16, std::nullopt), Method::kAuto},
      {constructed("tree", 3, 7, std::nullopt), Method::kAuto},
      {constructed("tree", 2, 5, 8), Method::kButterfly},
      {constructed("montufar-trainable", 0, 9, std::nullopt), Method::kAuto},
      {constructed("montufar-fixed", 3, 6, std::nullopt), Method::kAuto},
      {constructed("montufar-fixed", 0, 15, std::nullopt), Method::kAuto},
      {constructed("rbm", 0, 15, std::nullopt), Method::kAuto},
      {constructed("tree-wide", 4, 5, std::nullopt), Method::kSupport},
      {noisy(constructed("gray", 0, 11, 32), 1e-6, random), Method::kLazy},
      {random_network(0, 15, 4, {15}, 1, random), Method::kAuto},
      {random_network(0, 11, 5, {11, 12, 11}, 1, random), Method::kDense}};
  const int threads = thread_count();
  for (const auto& each : cases) {
    set_thread_count(1);
    const Evaluation one = evaluate(each.first, {each.second});
    for (const int count : {2, 7}) {
      set_thread_count(count);
      const Evaluation many = evaluate(each.first, {each.second});
      CAPTURE(one.method, count);
      CHECK((one.kernel == many.kernel));
      CHECK(one.error_bound == many.error_bound);
    }
  }
  set_thread_count(threads);
}

TEST_CASE("a rare input is still resolved, and one that is lost gets a bound of 1") {
  StoredNetwork network = constructed("gray", 1, 5, 14);
  // The last layer's copy of y now almost always gives 0.
  const MutableLayer last = network.layers().edit(network.depth() - 1);
  last.biases[0] -= 30;
  require_within_bound(evaluate(network, {Method::kButterfly}), evaluate(network, {Method::kReference}), 1e-12);
  last.biases[0] -= 2000;
  CHECK(evaluate(network).error_bound == 1);
}

TEST_CASE("a rare input is resolved over a wide layer too") {
  StoredNetwork network(1, 1, Rbm{{}, {}, {-46, 0}}, {2, 14, 2});
  for (std::size_t position = 0; position < 2; ++position) {
    const MutableLayer layer = network.layers().edit(position);
    std::ranges::fill(layer.biases, -90);
    for (std::size_t unit = 0; unit < 2; ++unit) layer.row(unit)[unit] = 180;
  }
  require_within_bound(evaluate(network), evaluate(network, {Method::kReference}), 1e-12);
}

TEST_CASE("the dropped mass covers all that is missing from a row") {
  const StoredNetwork network = constructed("montufar-fixed", 0, 5, 7);
  const Evaluation coarse = evaluate(network, {Method::kShallow, 0.1});
  double missing = 1;
  for (const double entry : coarse.kernel.values()) missing -= entry;
  CHECK(missing > 1e-6);
  CHECK(coarse.dropped_mass >= missing * (1 - 1e-9));
  CHECK(coarse.dropped_mass > coarse.error_bound);
}

TEST_CASE("a blunt RBM of many states is within its bound in every entry") {
  // At 0.01 the factors are near 2, at 20 a few overflow a product, and at 80 some units are too steep for a table.
  const double scale = GENERATE(0.01, 1.0, 20.0, 80.0);
  const std::size_t hidden = GENERATE(1, 40, 1100);
  CAPTURE(scale, hidden);
  Random random(hidden);
  const StoredNetwork network = random_network(0, 11, hidden, {11}, scale, random);
  const Evaluation reference = evaluate(network, {Method::kReference});
  for (const Method method : {Method::kAuto, Method::kDense}) {
    const Evaluation result = evaluate(network, {method, 1e-12});
    CHECK(result.error_bound < 1e-9);
    for (State x = 0; x < 1U << 11U; ++x) {
      const double q = reference.kernel(0, x);
      REQUIRE(std::abs(result.kernel(0, x) - q) <= 2 * (result.error_bound + reference.error_bound) * q + 1e-280);
    }
  }
}

TEST_CASE("a blunt RBM needs no more memory for having many hidden units") {
  Random random(5);
  const StoredNetwork network = random_network(0, 11, 300, {11}, 0.5, random);
  require_within_bound(evaluate(network, {Method::kAuto, 1e-12, 100'000}), evaluate(network), 1e-12);
}

TEST_CASE("an RBM that lacks memory says so, and does not visit every state for every unit") {
  const auto network = builtin_constructions().get("rbm")->build(generate_target("dirichlet", 0, 12, 1), {}).network;
  CHECK_THROWS_WITH(evaluate(*network, {Method::kAuto, 1e-12, 70'000}),
                    HasText("the RBM needs") && HasText("max_bytes"));
}

TEST_CASE("the reference method can be stopped within a layer") {
  std::atomic<int> checks = 0;
  const CheckpointScope scope([&] {
    if (++checks > 100) throw Cancelled();
  });
  CHECK_THROWS_AS(evaluate(StoredNetwork(0, 2, std::nullopt, {0, 10, 2}), {Method::kReference}), Cancelled);
}

TEST_CASE("limits and methods that do not apply are refused by name") {
  const StoredNetwork network = constructed("gray", 0, 10, 3);
  CHECK_THROWS_AS(evaluate(network, {Method::kShallow}), Unsupported);
  CHECK_THROWS_WITH(evaluate(network, {Method::kLazy}), HasText("lazy method applies to no layer"));
  CHECK_THROWS_WITH(evaluate(network, {Method::kAuto, 1e-12, 1000}), HasText("`max_bytes`"));
  CHECK_THROWS_WITH(evaluate(network, {Method::kReference, 1e-12, 1e9, 1e-3}), HasText("`max_seconds`"));
  CHECK_THROWS_WITH(evaluate(network, {Method::kAuto, 0}), HasText("`resolution`"));
  CHECK_THROWS_AS(evaluate(StoredNetwork(0, 2, std::nullopt, {0, 40, 40, 2}), {Method::kAuto, 1e-12, 1e7}), TooLarge);
  CHECK_THROWS_AS(evaluate(constructed("montufar-fixed", 0, 6, 3), {Method::kLazy}), Unsupported);
  CHECK_THROWS_WITH(parse_method("lasy"), HasText("did you mean 'lazy'"));
}

}  // namespace beliefbench::testing

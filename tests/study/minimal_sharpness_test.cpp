#include "beliefbench/study/minimal_sharpness.hpp"

#include "beliefbench/constructions/registry.hpp"
#include "beliefbench/evaluation/distance.hpp"
#include "beliefbench/targets/generators.hpp"
#include "support/catch.hpp"

using namespace beliefbench;

TEST_CASE("the minimal sharpness meets the tolerance, and a little less does not") {
  const Kernel target = generate_target("dirichlet", 0, 4, 1);
  for (const std::string& name : paper_constructions()) {
    CAPTURE(name);
    const auto construction = builtin_constructions().get(name);
    BuildOptions options;
    options.tolerance = 1e-3;
    const double by_union_bound = construction->build(target, options).sharpness;
    const double least =
        minimal_sharpness(std::bind_front(&Construction::build, construction), target, options, {}).value();
    const auto error_at = [&](double sharpness) {
      options.sharpness = sharpness;
      return distance(target, evaluate(*construction->build(target, options).network).kernel).tv;
    };
    CHECK(least < by_union_bound);
    CHECK(error_at(least) <= options.tolerance);
    CHECK(error_at(0.997 * least) > options.tolerance);
  }
}

TEST_CASE("no sharpness mends the counterexample to Theorem 8") {
  const Kernel target(1, 2, {0.5, 0, 0, 0.5, 0, 0.5, 0.5, 0});
  CHECK_FALSE(minimal_sharpness(
      std::bind_front(&Construction::build, builtin_constructions().get("montufar-trainable")), target, {}, {}));
}

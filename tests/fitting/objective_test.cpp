#include "fitting/objective.hpp"

#include <hwy/targets.h>

#include <cmath>
#include <numbers>
#include <numeric>
#include <vector>

#include "beliefbench/evaluation/distance.hpp"
#include "beliefbench/evaluation/evaluate.hpp"
#include "beliefbench/model/likelihood.hpp"
#include "beliefbench/numerics/random.hpp"
#include "beliefbench/targets/generators.hpp"
#include "fitting/architecture.hpp"
#include "fitting/centring.hpp"
#include "support/catch.hpp"

namespace beliefbench::fitting {
namespace {

Shape shape_named(const char* name, int k, int n) {
  return parse_architecture(name).shape(k, n);
}

/// Smaller and larger than a block of lanes, with and without inputs, and two that only a network file could have.
std::vector<Shape> shapes_to_check() {
  return {shape_named("shallow:0", 0, 3), shape_named("shallow:0", 2, 2), shape_named("shallow:1", 0, 1),
          shape_named("shallow:3", 1, 2), shape_named("shallow:7", 0, 5), shape_named("shallow:6", 3, 1),
          shape_named("rbm:0", 0, 2),     shape_named("rbm:3", 1, 2),     shape_named("rbm:4", 0, 10),
          shape_named("rbm:2", 3, 8),     shape_named("dbn:3", 0, 1),     shape_named("dbn:5", 0, 3),
          shape_named("dbn:4", 2, 4),     Shape{2, 3, {}, {2, 4, 6, 3}},  Shape{0, 4, 2, {3, 6, 4}}};
}

std::vector<double> random_parameters(const Shape& shape, double scale) {
  Random random(7);
  std::vector<double> parameters(size_of(shape).parameters);
  for (double& parameter : parameters) parameter = scale * random.normal();
  return parameters;
}

void check_gradient(const Shape& shape, const Kernel& target, std::vector<double> parameters, double softness = 0) {
  constexpr double kStep = 1e-5;
  Objective objective(
      shape, target, nullptr, [] {}, softness);
  std::vector<double> gradient(parameters.size());
  std::vector<double> unused(parameters.size());
  objective.evaluate(parameters, gradient);
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    const double centre = parameters[index];
    parameters[index] = centre + kStep;
    const double above = objective.evaluate(parameters, unused).value;
    parameters[index] = centre - kStep;
    const double below = objective.evaluate(parameters, unused).value;
    parameters[index] = centre;
    CAPTURE(index);
    REQUIRE(gradient[index] == Approx((above - below) / (2 * kStep)).epsilon(1e-6).margin(1e-7));
  }
}

void check_figures(const Shape& shape, const Kernel& target, const std::vector<double>& parameters) {
  const Kernel counts = generate_target("sparse:0.3", shape.k, shape.n, 9);
  std::vector<double> gradient(parameters.size());
  const Figures figures = Objective(shape, target, &counts, [] {}).evaluate(parameters, gradient);
  const Kernel actual = evaluate(make_network(shape, parameters), {.method = Method::kReference}).kernel;
  CHECK(figures.kl == Approx(distance(target, actual).kl).epsilon(1e-10).margin(1e-13));
  CHECK(figures.tv == Approx(distance(target, actual).tv).epsilon(0).margin(1e-12));
  CHECK(figures.validation_log_likelihood == Approx(log_likelihood(counts, actual).mean_log).epsilon(1e-10));
}

TEST_CASE("the objective agrees with the reference evaluator and with finite differences on every instruction set") {
  for (const auto simd_target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(simd_target);
    for (const Shape& shape : shapes_to_check()) {
      for (const char* generator : {"dirichlet", "sparse:0.3"}) {
        CAPTURE(hwy::TargetName(simd_target), shape.k, shape.n, shape.widths, generator);
        const Kernel target = generate_target(generator, shape.k, shape.n, 1);
        check_figures(shape, target, random_parameters(shape, 1));
        check_gradient(shape, target, random_parameters(shape, 1));
      }
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST_CASE("the smooth total variation lies just under the true one, and agrees with finite differences") {
  for (const Shape& shape : shapes_to_check()) {
    for (const char* generator : {"dirichlet", "sparse:0.3"}) {
      CAPTURE(shape.k, shape.n, shape.widths, generator);
      const Kernel target = generate_target(generator, shape.k, shape.n, 1);
      const std::vector<double> parameters = random_parameters(shape, 1);
      check_gradient(shape, target, parameters, 0.1);
      std::vector<double> gradient(parameters.size());
      for (const double softness : {0.1, 1e-6}) {
        const Figures figures = Objective(
                                    shape, target, nullptr, [] {}, softness)
                                    .evaluate(parameters, gradient);
        CHECK(figures.value <= figures.tv + 1e-14);
        CHECK(figures.value >= figures.tv - softness * (0.5 + shape.k * std::numbers::ln2) - 1e-14);
      }
    }
  }
}

TEST_CASE("centred coordinates without biases treat 0 and 1 alike, and gradients follow their map") {
  for (const Shape& shape : shapes_to_check()) {
    CAPTURE(shape.k, shape.n, shape.widths);
    const Centring centring(shape);
    const std::vector<double> mask = weight_mask(shape);
    const std::vector<double> point = random_parameters(shape, 1);
    std::vector<double> mapped = point;
    centring.to_parameters(mapped);
    const std::vector<double> slopes(point.rbegin(), point.rend());
    std::vector<double> pulled = slopes;
    centring.pull_back(pulled);
    CHECK(std::inner_product(point.begin(), point.end(), pulled.begin(), 0.0) ==
          Approx(std::inner_product(mapped.begin(), mapped.end(), slopes.begin(), 0.0)));

    for (std::size_t index = 0; index < point.size(); ++index) mapped[index] = mask[index] * point[index];
    centring.to_parameters(mapped);
    const Kernel kernel = evaluate(make_network(shape, mapped), {.method = Method::kReference}).kernel;
    const auto values = kernel.values();
    for (std::size_t index = 0; index < values.size(); ++index)
      REQUIRE(values[index] == Approx(values[values.size() - 1 - index]));
  }
}

TEST_CASE("the objective stays exact where products of odds would overflow") {
  SECTION("a directed unit whose large weights cancel at some states") {
    const Shape shape = shape_named("shallow:6", 0, 3);
    std::vector<double> parameters = random_parameters(shape, 1);
    parameters[6] += 900;
    parameters[7] -= 900;
    const Kernel target = generate_target("dirichlet", 0, 3, 1);
    check_figures(shape, target, parameters);
    check_gradient(shape, target, parameters);
  }
  SECTION("hidden units of an RBM that the visible biases make up for") {
    const double weight = GENERATE(300.0, 900.0);
    const Shape shape = shape_named("rbm:3", 0, 3);
    std::vector<double> parameters = random_parameters(shape, 1);
    for (std::size_t unit = 0; unit < 3; ++unit) {
      parameters[unit * 3 + unit] += weight;
      parameters[12 + unit] -= weight;
    }
    const Kernel target = generate_target("dirichlet", 0, 3, 1);
    check_figures(shape, target, parameters);
    check_gradient(shape, target, parameters);
  }
  SECTION("more hidden units than one product holds") {
    const Shape shape = shape_named("rbm:1500", 0, 2);
    check_figures(shape, generate_target("dirichlet", 0, 2, 1), random_parameters(shape, 0.01));
  }
}

TEST_CASE("the objective is finite where probabilities underflow") {
  for (const Shape& shape : shapes_to_check()) {
    const std::vector<double> parameters = random_parameters(shape, 1e4);
    std::vector<double> gradient(parameters.size());
    const Kernel target = generate_target("dirichlet", shape.k, shape.n, 1);
    for (const double softness : {0.0, 1e-6}) {
      const Figures figures = Objective(
                                  shape, target, nullptr, [] {}, softness)
                                  .evaluate(parameters, gradient);
      CHECK((figures.kl > 1 && std::isfinite(figures.kl) && std::isfinite(figures.value)));
      for (const double slope : gradient) REQUIRE(std::isfinite(slope));
    }
  }
}

TEST_CASE("weights survive the trip to a network and back") {
  for (const Shape& shape : shapes_to_check()) {
    const std::vector<double> parameters = random_parameters(shape, 1);
    const StoredNetwork network = make_network(shape, parameters);
    CHECK(shape_of(network) == shape);
    CHECK(parameters_of(network) == parameters);
    CHECK(beliefbench::size_of(network) == size_of(shape));
    CHECK(weight_mask(shape).size() == parameters.size());
  }
}

}  // namespace
}  // namespace beliefbench::fitting

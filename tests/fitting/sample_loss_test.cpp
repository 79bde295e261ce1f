#include "fitting/wide/sample_loss.hpp"

#include <hwy/targets.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>
#include <vector>

#include "beliefbench/evaluation/log_likelihood.hpp"
#include "beliefbench/fitting/fit.hpp"
#include "beliefbench/model/errors.hpp"
#include "beliefbench/numerics/parallel.hpp"
#include "beliefbench/numerics/random.hpp"
#include "beliefbench/targets/generators.hpp"
#include "fitting/architecture.hpp"
#include "fitting/objective.hpp"
#include "support/catch.hpp"

namespace beliefbench::fitting {
namespace {

template <class Bit>
Samples samples_where(int k, int n, std::size_t rows, Bit bit) {
  Samples samples;
  samples.k = k;
  samples.columns.resize(k + n);
  samples.counts.assign(rows, 1);
  samples.packed.resize(rows * samples.row_bytes());
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t column = 0; column < samples.columns.size(); ++column) {
      if (bit(row, column))
        samples.packed[row * samples.row_bytes() + column / 8] |= static_cast<char>(1 << column % 8);
    }
  }
  return samples;
}

/// Each column copies one of three hidden coins, and errs one time in ten.
Samples coin_samples(int k, int n, std::size_t rows, std::uint64_t seed) {
  Random random(seed);
  std::uint64_t coins = 0;
  return samples_where(k, n, rows, [&](std::size_t, std::size_t column) {
    if (column == 0) coins = random.bits();
    return (((coins >> column % 3) & 1U) != 0) != (random.uniform() < 0.1);
  });
}

std::vector<double> normal_weights(const Shape& shape, double scale) {
  Random random(7);
  std::vector<double> parameters(size_of(shape).parameters);
  for (double& parameter : parameters) parameter = scale * random.normal();
  return parameters;
}

double mean_score(const Network& network, const Samples& samples) {
  const std::vector<double> logs = log_likelihoods(network, {samples.columns.size(), samples.packed}).values;
  return std::reduce(logs.begin(), logs.end()) / static_cast<double>(logs.size());
}

TEST_CASE("the loss on samples has the figures and the gradient of the loss on their kernel") {
  for (const auto simd_target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(simd_target);
    for (const char* name : {"rbm:0", "rbm:1", "rbm:7", "rbm:15", "shallow:0", "shallow:3", "shallow:13"}) {
      for (const int k : {0, 2}) {
        CAPTURE(hwy::TargetName(simd_target), name, k);
        const int n = 7;
        const Shape shape = parse_architecture(name).shape(k, n);
        const Kernel target = generate_target("dirichlet", k, n, 1);
        Samples samples =
            samples_where(k, n, state_count(k + n), [](State row, std::size_t column) { return (row >> column) & 1U; });
        for (State row = 0; row < samples.counts.size(); ++row) samples.counts[row] = target(row % (1U << k), row >> k);
        const SampleRows rows(samples, 0);
        const std::vector<double> parameters = normal_weights(shape, 1);
        std::vector<double> expected(parameters.size());
        std::vector<double> actual(parameters.size(), 1);
        const Figures listed = Objective(shape, target, &target, [] {}).evaluate(parameters, expected);
        const Figures summed = SampleLoss(shape, rows, &rows, [] {}).evaluate(parameters, actual);
        CHECK(summed.kl == Approx(listed.kl).epsilon(1e-11));
        CHECK(summed.validation_log_likelihood == Approx(listed.validation_log_likelihood).epsilon(1e-11));
        for (std::size_t at = 0; at < actual.size(); ++at) REQUIRE(actual[at] == Approx(expected[at]).margin(1e-12));
      }
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST_CASE("the loss on wide samples agrees with the evaluator and with finite differences, for weights of any size") {
  const auto name = GENERATE(as<std::string>(), "rbm:5", "rbm:18", "shallow:5", "shallow:15");
  const int k = GENERATE(0, 35);
  // The larger ones take tilts term by term, and then units without tables.
  const double scale = GENERATE(0.3, 30.0, 300.0);
  CAPTURE(name, k, scale);
  const Shape shape = parse_architecture(name).shape(k, 43);
  const Samples samples = coin_samples(k, 43, 12, 1);
  const SampleRows smoothed(samples, 0.01);
  const SampleRows plain(samples, 0);
  SampleLoss loss(shape, smoothed, &plain, [] {});
  const std::vector<double> parameters = normal_weights(shape, scale);
  std::vector<double> gradient(parameters.size());
  CHECK(loss.evaluate(parameters, gradient).validation_log_likelihood ==
        Approx(mean_score(make_network(shape, parameters), samples)).epsilon(1e-11));

  constexpr double kStep = 1e-6;
  Random random(3);
  std::vector<double> above = parameters;
  std::vector<double> below = parameters;
  double rise = 0;
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    const double direction = random.normal();
    above[index] += kStep * direction;
    below[index] -= kStep * direction;
    rise += gradient[index] * direction;
  }
  CHECK(rise == Approx((loss.evaluate(above, gradient).kl - loss.evaluate(below, gradient).kl) / (2 * kStep))
                    .margin(1e-6 * scale));
  CHECK(std::isfinite(loss.evaluate(normal_weights(shape, 1e90), gradient).kl));
  CHECK(std::ranges::all_of(gradient, [](double slope) { return std::isfinite(slope); }));
}

TEST_CASE("a fit to wide samples finds their hidden causes") {
  const auto name = GENERATE(as<std::string>(), "rbm:3", "shallow:3");
  const int k = GENERATE(0, 33);
  CAPTURE(name, k);
  const Samples validation = coin_samples(k, 45, 300, 2);
  FitOptions options;
  options.validation_samples = &validation;
  options.iterations = 100;
  const FitResult result = fit(name, coin_samples(k, 45, 1000, 1), options);
  CHECK(result.validation_log_likelihood == Approx(mean_score(result.network, validation)).epsilon(1e-10));
  // The inputs give the coins away. Independent outputs would score -31.
  const double entropy = -45 * (0.1 * std::log(0.1) + 0.9 * std::log(0.9)) + (k == 0 ? 3 * std::log(2) : 0);
  CHECK(mean_score(result.network, coin_samples(k, 45, 3000, 3)) == Approx(-entropy).margin(0.4));
  CHECK(fit(result.network, validation, options).validation_log_likelihood > result.validation_log_likelihood);
}

TEST_CASE("a fit to wide samples has the same bits on any number of threads") {
  const auto name = GENERATE(as<std::string>(), "rbm:18", "shallow:9");
  const Samples samples = coin_samples(name == "rbm:18" ? 1 : 20, 40, 1500, 1);
  const int threads = thread_count();
  const auto weights_on = [&](int team) {
    set_thread_count(team);
    return parameters_of(fit(name + ":restarts=2:iterations=2", samples).network);
  };
  CHECK(weights_on(1) == weights_on(3));
  set_thread_count(threads);
}

TEST_CASE("a column that is constant in training costs what half a sample would, even without decay") {
  const auto name = GENERATE(as<std::string>(), "rbm:0", "rbm:3", "shallow:3");
  const Samples coins = coin_samples(0, 40, 199, 1);
  const auto with_first = [&](bool first) {
    return samples_where(0, 40, 199,
                         [&](std::size_t row, std::size_t at) { return at == 0 ? first : coins.bit(row, at); });
  };
  const bool usual = GENERATE(false, true);
  FitOptions options;
  options.weight_decays = {0};
  options.restarts = 1;
  const StoredNetwork network = fit(name, with_first(usual), options).network;
  CHECK(mean_score(network, with_first(usual)) - mean_score(network, with_first(!usual)) ==
        Approx(std::log(199.5 / 0.5)).margin(0.1));
}

TEST_CASE("a fit to wide samples names what it cannot do, and stops when asked") {
  const Samples samples = coin_samples(0, 40, 20, 1);
  CHECK_THROWS_AS(fit("dbn:3", samples), Unsupported);
  CHECK_THROWS_WITH(fit("rbm:2:objective=tv", samples), HasText("tv needs the whole kernel"));
  CHECK_THROWS_WITH(fit("rbm:31", samples), HasText("2^31 here, and at most 2^30"));
  CHECK_THROWS_WITH(fit("shallow:29", samples), HasText("max_bytes"));
  CHECK_THROWS_WITH(fit("rbm:2", coin_samples(0, 40, 0, 1)), HasText("no sample"));
  FitOptions options;
  options.max_seconds = 1e-3;
  CHECK_THROWS_WITH(fit("rbm:26", samples, options), HasText("one step"));
  const Samples narrower = coin_samples(0, 39, 20, 1);
  options = {};
  options.validation_samples = &narrower;
  CHECK_THROWS_WITH(fit("rbm:2", samples, options), HasText("n = 39"));

  int steps = 0;
  options = {};
  options.on_progress = [&](const FitProgress& progress) { steps = progress.iteration; };
  options.stop_requested = [&] { return steps == 3; };
  const FitResult result = fit("rbm:4", samples, options);
  CHECK(result.cut_short_by == SearchLimit::kRequest);
  CHECK(result.iteration == 3);
}

}  // namespace
}  // namespace beliefbench::fitting

#include "beliefbench/fitting/fit.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <string>
#include <tuple>

#include "beliefbench/evaluation/distance.hpp"
#include "beliefbench/evaluation/evaluate.hpp"
#include "beliefbench/model/errors.hpp"
#include "beliefbench/model/likelihood.hpp"
#include "beliefbench/numerics/parallel.hpp"
#include "beliefbench/numerics/random.hpp"
#include "beliefbench/targets/generators.hpp"
#include "fitting/shape.hpp"
#include "support/catch.hpp"

namespace beliefbench {
namespace {

Distance error_of(const Network& network, const Kernel& target) {
  return distance(target, evaluate(network).kernel);
}

FitOptions with_effort(int restarts, int iterations) {
  FitOptions options;
  options.restarts = restarts;
  options.iterations = iterations;
  return options;
}

Kernel draw_counts(const Kernel& source, int samples, std::uint64_t seed) {
  Random random(seed);
  Kernel counts(0, source.n());
  for (int sample = 0; sample < samples; ++sample) {
    State x = 0;
    for (double left = random.uniform() - source(0, 0); left > 0 && x + 1 < source.columns();) left -= source(0, ++x);
    ++counts(0, x);
  }
  return counts;
}

TEST_CASE("a fitted construction goes by the memory limit that it is given") {
  Registry registry;
  add_fitted_architectures(registry);
  BuildOptions options;
  options.max_bytes = 100;
  CHECK_THROWS_WITH(registry.get("rbm:2")->build(generate_target("uniform", 0, 3, 1), options),
                    HasText("`max_bytes` is 100 B"));
}

TEST_CASE("three hidden units fit the counterexample to Theorem 8, and the one that it allows cannot") {
  const Kernel counterexample(1, 2, {0.5, 0, 0, 0.5, 0, 0.5, 0.5, 0});
  CHECK(counterexample == generate_target("parity", 1, 2, 1));
  CHECK(error_of(fit("shallow:3", counterexample).network, counterexample).tv < 1e-4);
  CHECK(error_of(fit("shallow:1", counterexample).network, counterexample).tv > 0.2);
}

TEST_CASE("the least total variation of one hidden unit from that counterexample is the proven bound") {
  const Kernel counterexample = generate_target("parity", 1, 2, 1);
  FitOptions options;
  options.objective = FitObjective::kTv;
  const FitResult result = fit("shallow:1", counterexample, options);
  CHECK(error_of(result.network, counterexample).tv == Approx(std::sqrt(2.0) - 1).epsilon(0).margin(1e-5));
  CHECK(result.tv == Approx(error_of(result.network, counterexample).tv));
  CHECK(fit("shallow:1:objective=tv", counterexample).tv == result.tv);
  const FitResult by_kl = fit("shallow:1", counterexample);
  CHECK(by_kl.tv == Approx(0.536).margin(1e-3));
  CHECK(fit(by_kl.network, counterexample, options).tv == Approx(result.tv).epsilon(0).margin(1e-5));
}

TEST_CASE("each objective wins by its own measure") {
  const std::string name = GENERATE("shallow:2", "rbm:2");
  const Kernel target = generate_target("dirichlet", 2, 3, GENERATE(1, 2));
  const Distance by_kl = error_of(fit(name + ":restarts=4", target).network, target);
  const Distance by_tv = error_of(fit(name + ":restarts=4:objective=tv", target).network, target);
  CHECK(by_tv.tv < by_kl.tv);
  CHECK(by_kl.kl < by_tv.kl);
}

TEST_CASE("a shallow network finds parity, which centred starts nearly always miss") {
  const Kernel target = generate_target("parity", 1, 4, 1);
  FitOptions options = with_effort(600, 2000);
  options.tolerance = 1e-3;
  CHECK(error_of(fit("shallow:7", target, options).network, target).tv < 1e-3);
}

TEST_CASE("varied starts find the rare optimum of twelve states, and few of them do") {
  Kernel target(0, 4);
  for (const State x : {0, 1, 2, 3, 4, 5, 6, 7, 8, 11, 13, 14}) target(0, x) = 1.0 / 12;
  FitOptions options;
  int most_starts = 0;
  for (options.seed = 1; options.seed <= 10; ++options.seed) {
    const FitResult first = fit("rbm:3", target, options);
    CHECK(error_of(first.network, target).tv < 1e-6);
    CHECK(first.starts == first.restart + 1);
    most_starts = std::max(most_starts, first.starts);
  }
  CHECK(most_starts > 20);
  options = with_effort(200, 1000);
  options.tolerance = 0;
  const FitResult all = fit("rbm:3", target, options);
  CHECK(all.starts == 200);
  CHECK((all.starts_at_best > 1 && all.starts_at_best < 50));
}

TEST_CASE("only a tiny network without validation has 100 starts by default") {
  const Kernel target = generate_target("dirichlet", 1, 3, 1);
  CHECK(fit("rbm:8:iterations=1", target).starts == 100);
  CHECK(fit("rbm:9:iterations=1", target).starts == 20);
  FitOptions options;
  options.validation = &target;
  CHECK(fit("rbm:8:iterations=1", target, options).starts == 20);
}

TEST_CASE("every start reaches the best loss where that is convex") {
  const Kernel target = generate_target("dirichlet", 0, 4, 1);
  FitOptions options = with_effort(7, 500);
  const FitResult all = fit("rbm:0", target, options);
  CHECK(all.starts == 7);
  CHECK(all.starts_at_best == 7);
}

TEST_CASE("each architecture fits a small kernel to the tolerance") {
  const int k = GENERATE(0, 1);
  const Kernel target = generate_target("dirichlet", k, 3 - k, 2);
  for (const char* name : {"shallow:3", "rbm:3", "dbn:4"}) {
    CAPTURE(k, name);
    const FitResult result = fit(name, target);
    CHECK(error_of(result.network, target).tv < 1e-6);
    CHECK(result.architecture == name);
    CHECK(result.remark.empty());
  }
}

TEST_CASE("four hidden units learn the parity of four inputs") {
  // This takes the decay of a trial's first steps, without which units saturate.
  const Kernel target = generate_target("parity", 4, 1, 1);
  CHECK(error_of(fit("shallow:4", target).network, target).tv < 1e-3);
}

TEST_CASE("no hidden units give the product of the marginals") {
  const Kernel target(0, 2, {0.1, 0.2, 0.3, 0.4});
  const Kernel product(0, 2, {0.4 * 0.3, 0.6 * 0.3, 0.4 * 0.7, 0.6 * 0.7});
  for (const char* name : {"shallow:0", "rbm:0"}) CHECK(error_of(fit(name, target).network, product).tv < 1e-7);
}

TEST_CASE("a fit depends on its seed, and not on the threads") {
  const Kernel target = generate_target("dirichlet", 1, 3, 3);
  const Kernel counts = generate_target("dirichlet", 1, 3, 4);
  FitOptions options = with_effort(6, 60);
  SECTION("the best of all restarts") {}
  SECTION("the first restart within the tolerance") {
    options.tolerance = 0.02;
  }
  SECTION("by total variation") {
    options.objective = FitObjective::kTv;
  }
  SECTION("a choice by validation") {
    options.validation = &counts;
  }
  const int usual_threads = thread_count();
  const auto weights_on = [&](int threads) {
    set_thread_count(threads);
    const FitResult result = fit("shallow:4", target, options);
    return std::tuple(fitting::parameters_of(result.network), result.starts, result.starts_at_best);
  };
  const auto alone = weights_on(1);
  CHECK(weights_on(2) == alone);
  CHECK(weights_on(5) == alone);
  options.seed = 2;
  CHECK(weights_on(usual_threads) != alone);
}

TEST_CASE("more restarts never fit worse, and some fit better") {
  const Kernel target = generate_target("dirichlet", 0, 5, 1);
  const double one = fit("rbm:2", target, with_effort(1, 20)).kl;
  const double few = fit("rbm:2", target, with_effort(4, 20)).kl;
  const double many = fit("rbm:2", target, with_effort(20, 20)).kl;
  CHECK(few <= one);
  CHECK(many <= few);
  CHECK(many < one);
}

TEST_CASE("a fit from a network goes on from its weights") {
  const Kernel target = generate_target("dirichlet", 0, 4, 1);
  const FitResult rough = fit("dbn:3", target, with_effort(1, 30));
  const FitResult better = fit(rough.network, target, with_effort(1, 3));
  CHECK(better.kl < rough.kl);
  CHECK(better.architecture == "dbn:3");
  CHECK_THROWS_WITH(fit(rough.network, generate_target("dirichlet", 1, 3, 1)), HasText("k = 0 and n = 4"));

  StoredNetwork scaled(1, 1, std::nullopt, {1, 1}, true);
  scaled.layers().weights()[0] = 0.75;
  scaled.layers().exponents()[0] = 2;
  CHECK(fitting::parameters_of(scaled) == std::vector<double>{3, 0});
  scaled.layers().exponents()[0] = 2000;
  CHECK_THROWS_WITH(fit(scaled, generate_target("dirichlet", 1, 1, 1)), HasText("a weight of inf"));
}

TEST_CASE("validation counts keep a large network from learning its sample by heart") {
  const Kernel truth = generate_target("product", 0, 6, 1);
  const Kernel target = smooth_counts(draw_counts(truth, 60, 1), 0);
  const Kernel counts = draw_counts(truth, 300, 2);
  FitOptions options = with_effort(2, 300);
  const FitResult unchecked = fit("rbm:12", target, options);
  options.validation = &counts;
  const FitResult checked = fit("rbm:12", target, options);
  CHECK(checked.kl > unchecked.kl);
  CHECK(error_of(checked.network, truth).kl < error_of(unchecked.network, truth).kl / 3);
  CHECK(checked.weight_decay > 0);
  CHECK(checked.validation_log_likelihood == Approx(log_likelihood(counts, evaluate(checked.network).kernel).mean_log));

  options.weight_decays = {0};
  const FitResult stopped = fit("rbm:12", target, options);
  CHECK(stopped.iteration < unchecked.iteration);
  CHECK(error_of(stopped.network, truth).kl < error_of(unchecked.network, truth).kl);
}

TEST_CASE("a fit with weight decay ends where the slope of the KL balances the decay") {
  // For x = y, by symmetry the logits are -w / 2 and w / 2, and the KL is softplus(-w / 2).
  FitOptions options = with_effort(1, 200);
  options.weight_decays = {0.01};
  const FitResult result = fit(StoredNetwork(1, 1, std::nullopt, {1, 1}), Kernel(1, 1, {1, 0, 0, 1}), options);
  const double weight = result.network.layers().weights()[0];
  CHECK(0.5 / (1 + std::exp(weight / 2)) == Approx(0.01 * weight));
}

TEST_CASE("a fit that is cut short keeps its best weights and says so") {
  const Kernel target = generate_target("dirichlet", 0, 10, 1);
  FitOptions options;
  SECTION("unless it has made no step, and so has only random ones") {
    options.max_seconds = 1e-12;
    CHECK_THROWS_WITH(fit("dbn:3", target, options), HasText("did not make its first step in 1e-12 s"));
    options = {};
    options.stop_requested = [] { return true; };
    CHECK_THROWS_AS(fit("dbn:3", target, options), Cancelled);
  }
  SECTION("by the limit on iterations, which a trial that converges does not reach") {
    const FitResult stopped = fit("rbm:3", target, with_effort(2, 5));
    CHECK(stopped.cut_short_by == SearchLimit::kIterations);
    CHECK_THAT(stopped.remark, HasText("limit of 5 iterations"));
    const FitResult converged = fit("rbm:0", target, with_effort(2, 500));
    CHECK(converged.cut_short_by == SearchLimit::kNone);
    CHECK(converged.remark.empty());
  }
  SECTION("by request") {
    std::atomic<bool> enough = false;
    double shown = 0;
    options.on_progress = [&](const FitProgress& progress) {
      shown = progress.kl;
      if (progress.iteration == 10) enough = true;
    };
    options.stop_requested = [&] { return enough.load(); };
    const FitResult result = fit("rbm:3", target, options);
    CHECK(result.cut_short_by == SearchLimit::kRequest);
    CHECK_THAT(result.remark, HasText("a request to stop, with 0 of 20 trials"));
    CHECK(error_of(result.network, target).kl == Approx(shown));
  }
}

TEST_CASE("fitted architectures are constructions") {
  Registry registry;
  add_fitted_architectures(registry);
  const Kernel target = generate_target("dirichlet", 1, 3, 1);
  const auto size_built = [&](const std::string& name) {
    const auto construction = registry.get(name + ":iterations=3:restarts=1");
    CHECK(construction->name() == name + ":restarts=1:iterations=3");
    const NetworkSize size = size_of(*construction->build(target, {}).network);
    CHECK(size == construction->blueprint(1, 3).size);
    return size;
  };
  CHECK(size_built("shallow:5") == NetworkSize{3, 5, 5, 28});
  CHECK(size_built("rbm:5") == NetworkSize{2, 5, 5, 29});
  CHECK(size_built("dbn:4") == NetworkSize{4, 4, 12, 64});

  BuildOptions options;
  options.max_seconds = 1e-12;
  CHECK_THROWS_AS(registry.get("rbm:5")->build(target, options), TooLarge);
  options.max_seconds = 0.5;
  const BuiltNetwork hurried = registry.get("rbm:1:restarts=1000000")->build(target, options);
  CHECK(hurried.cut_short_by == SearchLimit::kTime);
  CHECK_THAT(hurried.remark, HasText("cut short"));
  options.budget = 28;
  CHECK_THROWS_AS(registry.get("rbm:5")->build(target, options), Unsupported);
  CHECK(registry.get("dbn:9")->blueprint(64, 64).size.layers == 9);
}

TEST_CASE("a fit refuses what it cannot do, and names the cause") {
  const Kernel target = generate_target("dirichlet", 0, 3, 1);
  CHECK_THROWS_WITH(fit("shalow:3", target), HasText("shallow:M"));
  CHECK_THROWS_WITH(fit("rbm", target), HasText("rbm:M"));
  CHECK_THROWS_WITH(fit("", target), HasText("unknown architecture"));
  CHECK_THROWS_WITH(fit("rbm:-1", target), HasText("hidden units in 'rbm:-1'"));
  CHECK_THROWS_WITH(fit("dbn:1", target), HasText("layers in 'dbn:1'"));
  CHECK_THROWS_WITH(fit("rbm:2:starts=3", target), HasText("restarts=COUNT"));
  CHECK_THROWS_WITH(fit("rbm:2:restarts=3:restarts=4", target), HasText("twice"));
  CHECK_THROWS_WITH(fit("rbm:2:restarts=3", target, with_effort(4, 1)), HasText("3 restarts"));
  CHECK_THROWS_WITH(fit("rbm:2:objective=l2", target), HasText("objective in 'rbm:2:objective=l2'"));
  CHECK_THROWS_AS(fit("shallow:28", target), TooLarge);
  CHECK_THROWS_AS(fit("shallow:5000", target), TooLarge);

  FitOptions options;
  options.weight_decays = {0, 0.1};
  CHECK_THROWS_WITH(fit("rbm:2", target, options), HasText("validation"));
  const Kernel empty(0, 3);
  options.validation = &empty;
  CHECK_THROWS_WITH(fit("rbm:2", target, options), HasText("no sample"));
}

}  // namespace
}  // namespace beliefbench

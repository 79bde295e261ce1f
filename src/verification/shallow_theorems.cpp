// Montúfar's Proposition 5 to Proposition 9, his remarks on their tightness, and his conclusion.

#include <fmt/format.h>

#include <numbers>

#include "beliefbench/evaluation/distance.hpp"
#include "beliefbench/evaluation/evaluate.hpp"
#include "beliefbench/numerics/random.hpp"
#include "beliefbench/targets/generators.hpp"
#include "beliefbench/theory/lower_bounds.hpp"
#include "theory/quoted_bounds.hpp"
#include "verification/trial.hpp"

namespace beliefbench::verification {
namespace {

Sizes size_grid(int least_k, int most_k, int least_n, int most_n) {
  Sizes sizes;
  for (int k = least_k; k <= most_k; ++k) {
    for (int n = least_n; n <= most_n; ++n) sizes.emplace_back(k, n);
  }
  return sizes;
}

StoredNetwork blank_shallow(int k, int n, std::size_t hidden) {
  return {k, n, std::nullopt, {static_cast<std::size_t>(k), hidden, static_cast<std::size_t>(n)}};
}

/// One unit below either bound, a network has fewer free parameters than the kernels have dimensions; and the network
/// of Theorem 6, which is universal, is not below them.
Evidence check_counting(const Trial& trial) {
  std::int64_t violations = 0;
  for (const auto& [k, n] : size_grid(1, 5, 1, 5)) {
    const Kernel kernel(k, n);
    const auto dimension = static_cast<std::int64_t>(kernel.rows() * (kernel.columns() - 1));
    const std::int64_t fixed = least_hidden_units_fixed(k, n).narrow();
    const std::int64_t trainable = least_hidden_units_trainable(k, n).narrow();
    const StoredNetwork below_fixed = blank_shallow(k, n, fixed - 1);
    const Layer first = below_fixed.layers()[0];
    if (std::ssize(first.weights) + std::ssize(first.biases) >= dimension) ++violations;
    if (size_of(blank_shallow(k, n, trainable - 1)).parameters >= dimension) ++violations;
    if (trial.built_size("montufar-fixed", k, n).hidden_units < std::max(fixed, trainable)) ++violations;
  }
  return by_violations(violations, "k, n = 1..5");
}

Evidence check_fixed_outputs(const Trial& trial, const Sizes& sizes, const char* described) {
  Evidence evidence = trial.universality("montufar-fixed", sizes, described, [](int k, int n, const NetworkSize& size) {
    return size.hidden_units == ((1 << n) - 1) << std::max(k - 1, 0);
  });
  for (const auto& [k, n] : sizes) {
    const StoredNetwork one = trial.stored("montufar-fixed", generate_target("dirichlet", k, n, 1));
    const StoredNetwork other = trial.stored("montufar-fixed", generate_target("point", k, n, 1));
    if (std::ranges::equal(one.layers()[1].weights, other.layers()[1].weights) &&
        std::ranges::equal(one.layers()[1].biases, other.layers()[1].biases)) {
      continue;
    }
    evidence.verdict = Verdict::kFailed;
    evidence.witness = "the output layer depends on the target";
  }
  return evidence;
}

Evidence check_fixed_tightness(const Trial& trial, int k) {
  std::int64_t violations = 0;
  for (int n = 2 - k; n <= 12; ++n) {
    if (least_hidden_units_fixed(k, n) != trial.built_size("montufar-fixed", k, n).hidden_units) ++violations;
  }
  return by_violations(violations, fmt::format("k = {}, n = {}..12", k, 2 - k));
}

/// With one hidden unit every row mixes the same two product distributions, so the covariance of the two output bits
/// has the same sign in both rows. The witness needs both signs, and a row of the wrong sign is at least sqrt(2) - 1
/// away. That is the proof; this tries it on random networks, which must never show both signs nor come nearer.
Evidence check_counterexample(const Trial& trial) {
  constexpr int kNetworks = 2000;
  constexpr double kLeastError = std::numbers::sqrt2 - 1;
  constexpr double kSlack = 1e-9;
  const Kernel witness(1, 2, {0.5, 0, 0, 0.5, 0, 0.5, 0.5, 0});
  const auto covariance = [](const Kernel& kernel, State y) {
    return kernel(y, 0) * kernel(y, 3) - kernel(y, 1) * kernel(y, 2);
  };
  const BuiltNetwork published = trial.build("montufar-trainable", witness);
  const double published_error = proven_error(*published.network, witness);
  double nearest = published_error;
  bool signs_agree = true;
  Random random(1);
  StoredNetwork network = blank_shallow(1, 2, size_of(*published.network).hidden_units);
  for (int attempt = 0; attempt < kNetworks; ++attempt) {
    const double scale = 1 + attempt % 8;
    for (double& weight : network.layers().weights()) weight = scale * random.normal();
    for (double& bias : network.layers().biases()) bias = scale * random.normal();
    const Kernel kernel = evaluate(network).kernel;
    signs_agree = signs_agree && covariance(kernel, 0) * covariance(kernel, 1) > -kSlack;
    nearest = std::min(nearest, distance(witness, kernel).tv);
  }
  const bool reachable = proven_error(*trial.build("montufar-fixed", witness).network, witness) <= kVerifyTolerance;
  return {
      verdict_if(signs_agree && nearest > kLeastError - kSlack && reachable, Verdict::kRefuted),
      fmt::format("(k, n) = (1, 2), {} networks", kNetworks), "least total variation", nearest,
      fmt::format(
          "the rows (1/2, 0, 0, 1/2) and (0, 1/2, 1/2, 0) have covariances of opposite signs, which one hidden unit "
          "cannot give, so every network misses by sqrt(2) - 1 or more; the published one misses by {:.3g}",
          published_error)};
}

Evidence check_trainable_tightness(const Trial& trial) {
  const Sizes listed{{1, 2}, {2, 2}, {3, 2}, {1, 3}};
  const bool sizes_meet = std::ranges::all_of(listed, [&](const std::pair<int, int>& size) {
    return least_hidden_units_trainable(size.first, size.second) ==
           trial.built_size("montufar-trainable", size.first, size.second).hidden_units;
  });
  Evidence evidence = check_counterexample(trial);
  if (!sizes_meet) evidence.verdict = Verdict::kFailed;
  evidence.sizes = "(1, 2), (2, 2), (3, 2), (1, 3)";
  evidence.witness =
      "the size equals the lower bound at all four, but at (1, 2) it is not enough; the other three are open";
  return evidence;
}

Evidence check_trainable_outputs(const Trial& trial) {
  return trial.universality(
      "montufar-trainable", size_grid(0, 0, 2, 8), "n = 2..8",
      [](int, int n, const NetworkSize& size) { return size.hidden_units == (1 << (n - 1)) - 1; });
}

Evidence check_sandwich(const Trial& trial) {
  const auto hidden = [&](const char* name, int k, int n) {
    return trial.registry.get(name)->blueprint(k, n).closed_form.value().hidden_units;
  };
  std::int64_t violations = 0;
  for (const auto& [k, n] : size_grid(1, 32, 2, 32)) {
    for (const Count& quoted : {quoted_conditional_rbm(k, n), quoted_conditional_rbm_large_k(k, n)}) {
      if (quoted < hidden("montufar-trainable", k, n) || quoted > hidden("montufar-fixed", k, n)) ++violations;
    }
  }
  Evidence evidence = by_violations(violations, "k = 1..32, n = 2..32");
  evidence.witness =
      "true of the formulas, but the smaller one is Theorem 8's, so it does not show that feed-forward networks need "
      "fewer units";
  return evidence;
}

Evidence check_rbm_size(const Trial& trial) {
  return trial.universality("rbm", size_grid(0, 0, 2, 8), "n = 2..8", [&](int k, int n, const NetworkSize& size) {
    return quoted_rbm(n) == size.hidden_units &&
           size.hidden_units == trial.built_size("montufar-trainable", k, n).hidden_units;
  });
}

Evidence check_deep_conjecture(const Trial& trial) {
  // Beside the input and the output there is one layer that sets the blocks, and the smallest forests need one more.
  return trial.universality("tree-wide", {{1, 2}, {1, 4}, {1, 6}, {2, 2}, {2, 3}, {3, 2}},
                            "6 sizes to (1, 6) and (3, 2)", [](int k, int n, const NetworkSize& size) {
                              return size.layers <= (1 << (n - 1)) + 4 && size.max_width <= (n << (k - 1)) + 1;
                            });
}

}  // namespace

std::vector<Claim> shallow_theorem_claims() {
  return {
      {"Proposition 5", "counting parameters bounds the hidden units from below", check_counting},
      {"Theorem 6", "2^(k-1) (2^n - 1) units suffice under fixed outputs",
       [](const Trial& trial) { return check_fixed_outputs(trial, size_grid(1, 3, 1, 5), "k = 1..3, n = 1..5"); }},
      {"After Theorem 6", "that is tight at k = 1", [](const Trial& trial) { return check_fixed_tightness(trial, 1); }},
      {"Proposition 7", "2^n - 1 units suffice at k = 0",
       [](const Trial& trial) { return check_fixed_outputs(trial, size_grid(0, 0, 2, 8), "n = 2..8"); }},
      {"After Proposition 7", "that is always tight",
       [](const Trial& trial) { return check_fixed_tightness(trial, 0); }},
      {"Theorem 8", "2^(k-1) (2^(n-1) - 1) units suffice under free outputs", check_counterexample, Verdict::kRefuted},
      {"After Theorem 8", "that is tight at four sizes", check_trainable_tightness, Verdict::kRefuted},
      {"Proposition 9", "2^(n-1) - 1 units suffice at k = 0", check_trainable_outputs},
  };
}

std::vector<Claim> shallow_conclusion_claims() {
  return {
      {"Conclusion, conditional RBMs", "their bounds lie between Theorems 8 and 6", check_sandwich},
      {"Conclusion, RBMs", "an RBM needs no more units than Proposition 9", check_rbm_size},
      {"Conclusion, conjecture", "about 2^(n-1) layers of n 2^(k-1) units are universal", check_deep_conjecture},
  };
}

}  // namespace beliefbench::verification

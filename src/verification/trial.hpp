#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "beliefbench/model/kernel.hpp"
#include "beliefbench/model/network.hpp"
#include "beliefbench/verification/verify.hpp"

/// What the checks of the papers' claims share.
namespace beliefbench::verification {

/// (k, n).
using Sizes = std::vector<std::pair<int, int>>;

/// The largest of some figures, or NaN if any is.
class Worst {
 public:
  void note(double figure) { value_ = std::isnan(figure) ? figure : std::max(value_, figure); }
  double value() const { return value_; }
  bool small() const { return value_ <= kVerifyTolerance; }

 private:
  double value_ = 0;
};

struct Trial {
  const Registry& registry;
  VerifyOptions options;

  /// The sharpness for single units and layers.
  double w() const { return options.sharpness.value_or(20); }
  BuildOptions build_options() const;
  BuiltNetwork build(const std::string& name, const Kernel& target) const;
  StoredNetwork stored(const std::string& name, const Kernel& target) const;
  NetworkSize built_size(const std::string& name, int k, int n) const;

  /// Confirmed if a construction meets the tolerance on every generator, with a size that the claim allows.
  Evidence universality(const std::string& name, const Sizes& sizes, std::string described,
                        const std::function<bool(int k, int n, const NetworkSize&)>& size_allowed) const;
};

struct Claim {
  std::string result;
  std::string claim;
  std::function<Evidence(const Trial&)> check;
  Verdict documented = Verdict::kConfirmed;
};

inline Verdict verdict_if(bool shown, Verdict verdict = Verdict::kConfirmed) {
  return shown ? verdict : Verdict::kFailed;
}

/// Confirmed if the worst error is within the tolerance.
Evidence by_error(const Worst& worst, std::string sizes, std::string figure = "total variation");
/// Confirmed if there are none.
Evidence by_violations(std::int64_t violations, std::string sizes);

/// The total variation from the target, plus the evaluator's bound.
double proven_error(const Network& network, const Kernel& target);

/// A feed-forward network of one layer, all zeros.
StoredNetwork single_layer(int inputs, int units);
/// The kernel of one layer, from its inputs to its units.
Kernel kernel_of_layer(const Layer& layer);
/// The worst error of one unit over all inputs, against the probability of being on that it should have.
double unit_error(std::span<const double> weights, double bias, const std::function<double(State)>& wished);

/// The claims of each part, in the order of the papers.
std::vector<Claim> layer_claims();
std::vector<Claim> belief_network_claims();
std::vector<Claim> discriminator_claims();
std::vector<Claim> depth_conclusion_claims();
std::vector<Claim> shallow_theorem_claims();
std::vector<Claim> shallow_lemma_claims();
std::vector<Claim> shallow_conclusion_claims();
std::vector<Claim> project_claims();

}  // namespace beliefbench::verification

// The theorems of the manual on this project's own constructions.

#include <array>
#include <memory>
#include <string>
#include <utility>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/targets/generators.hpp"
#include "beliefbench/theory/lower_bounds.hpp"
#include "constructions/joint.hpp"
#include "constructions/narrow_network.hpp"
#include "constructions/stars/star_cover.hpp"
#include "constructions/stars/star_forest.hpp"
#include "verification/trial.hpp"

namespace beliefbench::verification {

namespace {

const Sizes& project_sizes() {
  static const Sizes sizes{{0, 1}, {0, 2}, {0, 5}, {0, 7}, {1, 1}, {1, 4}, {3, 3}, {5, 1}};
  return sizes;
}

constexpr const char* kProjectSizes = "8 sizes with n + k <= 7";
constexpr int kMostClaimedBits = 64;

/// Over every (k, n) with n + k up to kMostClaimedBits whose k is 0, 1 or n, or whose n is 1.
template <class Holds>
Evidence check_sizes(Holds holds) {
  std::int64_t violations = 0;
  for (int bits = 1; bits <= kMostClaimedBits; ++bits) {
    for (const int k : {0, 1, bits / 2, bits - 1}) violations += k < bits && !holds(k, bits - k) ? 1 : 0;
  }
  return by_violations(violations, "n + k = 1..64");
}

ClosedForm form_of(const Trial& trial, const std::string& name, int k, int n) {
  const std::optional<ClosedForm> form = trial.registry.get(name)->blueprint(k, n).closed_form;
  if (!form) throw Unsupported(name + " has no closed form");
  return *form;
}

/// Holds the built sizes to the closed forms, which the other checks then take on trust.
Evidence check_as_planned(const Trial& trial, const std::string& name, const Sizes& sizes, const char* described) {
  return trial.universality(name, sizes, described, [&](int k, int n, const NetworkSize& size) {
    return size == trial.registry.get(name)->blueprint(k, n).size;
  });
}

Evidence check_lookup_size(const Trial& trial) {
  return check_sizes([&](int k, int n) {
    const Count bits = k + n;
    const Count excess = form_of(trial, "lookup", k, n).parameters - target_dimension(k, n) - 3 * bits * bits * bits;
    return excess <= 0 || excess * excess <= 144 * bits * bits * Count::power_of_two(k + n);
  });
}

Evidence check_lookup_depth(const Trial& trial) {
  return check_sizes([&](int k, int n) {
    return std::ranges::all_of(std::array{1, 3, k + n, 1000}, [&](int spare) {
      const ClosedForm form = form_of(trial, "lookup:" + std::to_string(k + n + spare), k, n);
      const Count beyond = form.layers - (k > 0 ? 1 : 0) - (2 * n + 1);
      return form.max_width <= k + n + spare && beyond * spare * spare <= Count::power_of_two(k + n + 2);
    });
  });
}

Evidence check_star_count(const Trial& trial) {
  std::int64_t violations = 0;
  for (int n = 1; n <= 16; ++n)
    violations += form_of(trial, "rbm-stars", 0, n).hidden_units > constructions::enough_stars(n) ? 1 : 0;
  return by_violations(violations, "N = 1..16");
}

/// The proven schedule, which `tree-stars` falls back on but has never needed.
Evidence check_lanes(const Trial& trial) {
  Worst worst;
  bool is_as_counted = true;
  for (int n = 2; n <= 11; ++n) {
    const Kernel target = generate_target("dirichlet", 0, n, 1);
    auto lanes = std::make_unique<constructions::StarForest>(constructions::lane_forest(n));
    const Count depth = static_cast<std::int64_t>(lanes->depth());
    is_as_counted = is_as_counted && depth == constructions::lane_forest_depth(n);
    const double w = constructions::choose_sharpness(constructions::belief_outline(0, n, depth), trial.build_options());
    worst.note(proven_error(*constructions::belief_network(0, std::move(lanes), constructions::joint_mass(target), w),
                            target));
  }
  Evidence evidence = by_error(worst, "N = 2..11");
  evidence.verdict = verdict_if(worst.small() && is_as_counted);
  return evidence;
}

Evidence check_star_depth(const Trial& trial) {
  std::int64_t violations = 0;
  for (int n = 2; n <= kMostClaimedBits; ++n) {
    const Count proven = constructions::lane_forest_depth(n);
    violations += proven * n * n > 14 * Count::power_of_two(n) ? 1 : 0;
    if (n <= 16) violations += form_of(trial, "tree-stars", 0, n).layers > proven + 2 ? 1 : 0;
  }
  return by_violations(violations, "N = 2..64");
}

Evidence check_star_blocks(const Trial& trial) {
  return check_sizes([&](int k, int n) {
    return form_of(trial, "shallow-stars", k, n).hidden_units * (k + 1) < 3 * target_dimension(k, n);
  });
}

}  // namespace

std::vector<Claim> project_claims() {
  const auto universal = [](const char* name, const Sizes& sizes = project_sizes(),
                            const char* described = kProjectSizes) {
    return [=](const Trial& trial) { return check_as_planned(trial, name, sizes, described); };
  };
  return {
      {"lookup", "3n layers approximate every kernel", universal("lookup")},
      {"lookup, size", "at most D + 12 N 2^(N/2) + 3 N^3 parameters", check_lookup_size},
      {"lookup:W", "so does any width above N; here 8", universal("lookup:8")},
      {"lookup:W, depth", "at most 2^(N+2) / (W - N)^2 + 2n + 1 layers", check_lookup_depth},
      {"rbm-stars", "a unit for each star approximates every kernel", universal("rbm-stars")},
      {"rbm-stars, size", "at most 2 (log N + 1) 2^N / (N + 1) - 1 units", check_star_count},
      {"tree-stars", "star moves at width N approximate every kernel",
       universal("tree-stars", {{0, 1}, {0, 4}, {0, 8}, {0, 10}, {1, 7}, {4, 5}, {8, 1}}, "7 sizes with n + k <= 10")},
      {"tree-stars, lanes", "so does the schedule whose depth is proven", check_lanes},
      {"tree-stars, depth", "at most 14 2^N / N^2 layers under the RBM", check_star_depth},
      {"shallow-stars", "a block for each star approximates every kernel",
       universal("shallow-stars", {{0, 4}, {2, 3}, {4, 3}, {6, 2}, {7, 2}, {8, 2}, {11, 1}}, "7 sizes with k <= 11")},
      {"shallow-stars, size", "under 3 D / (k + 1) hidden units", check_star_blocks}};
}

}  // namespace beliefbench::verification

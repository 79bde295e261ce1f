// Le Roux and Bengio's Theorem 3, Lemma 1 and Theorem 4, and their conclusion.

#include <fmt/format.h>

#include <bit>

#include "beliefbench/evaluation/distance.hpp"
#include "beliefbench/targets/generators.hpp"
#include "constructions/gray/gray_schedule.hpp"
#include "verification/trial.hpp"

namespace beliefbench::verification {
namespace {

using constructions::GraySchedule;

GraySchedule paper_sequences(int n) {
  return {n, constructions::gray_label_bits(n), state_count(n) / n - 1};
}

/// The steps that are longer than one bit, and the pairs of sequences that flip one bit without being neighbours.
std::int64_t step_violations(const GraySchedule& sequences, std::size_t step) {
  const auto change = [&](int sequence) {
    return sequences.state(sequence, step) ^ sequences.state(sequence, step + 1);
  };
  std::int64_t violations = 0;
  for (int i = 0; i < sequences.width(); ++i) {
    if (std::popcount(change(i)) != 1) ++violations;
    for (int j = 0; j < i; ++j) {
      if (change(i) == change(j) && std::popcount(sequences.state(i, step) ^ sequences.state(j, step)) != 1)
        ++violations;
    }
  }
  return violations;
}

Evidence check_sequences(const Trial& /*trial*/) {
  std::int64_t violations = 0;
  for (const int n : {2, 4, 8, 16}) {
    const GraySchedule sequences = paper_sequences(n);
    std::vector<int> visits(state_count(n));
    for (std::size_t step = 0; step <= sequences.depth(); ++step) {
      for (int sequence = 0; sequence < n; ++sequence) ++visits.at(sequences.state(sequence, step));
      if (step < sequences.depth()) violations += step_violations(sequences, step);
    }
    violations += std::ranges::count_if(visits, [](int count) { return count != 1; });
  }
  return by_violations(violations, "n = 2, 4, 8, 16");
}

double mass_from(const Kernel& target, const GraySchedule& sequences, int sequence, std::size_t step) {
  double mass = 0;
  for (; step <= sequences.depth(); ++step) mass += target(0, sequences.state(sequence, step));
  return mass;
}

/// The kernel that the lemma's second and third conditions give one layer.
Kernel sharing_kernel(const Kernel& target, const GraySchedule& sequences, std::size_t step) {
  Kernel kernel(target.n(), target.n());
  for (State state = 0; state < kernel.rows(); ++state) kernel(state, state) = 1;
  for (int sequence = 0; sequence < target.n(); ++sequence) {
    const State source = sequences.state(sequence, step);
    const double stays = target(0, source) / mass_from(target, sequences, sequence, step);
    kernel(source, source) = stays;
    kernel(source, sequences.state(sequence, step + 1)) = 1 - stays;
  }
  return kernel;
}

Evidence check_sharing(const Trial& trial) {
  Worst worst;
  for (const int n : {2, 4, 8}) {
    const Kernel target = generate_target("dirichlet", 0, n, 1);
    const GraySchedule sequences = paper_sequences(n);
    const StoredNetwork network = trial.stored("gray", target);
    if (network.rbm() == nullptr || network.depth() != sequences.depth()) return {};
    Kernel starts(0, n);
    for (int sequence = 0; sequence < n; ++sequence)
      starts(0, sequences.state(sequence, 0)) = mass_from(target, sequences, sequence, 0);
    worst.note(proven_error(StoredNetwork(0, n, *network.rbm(), {network.width(0)}), starts));
    for (std::size_t step = 0; step < network.depth(); ++step) {
      worst.note(distance(sharing_kernel(target, sequences, step), kernel_of_layer(network.layers()[step])).tv);
    }
    worst.note(proven_error(network, target));
  }
  return by_error(worst, "n = 2, 4, 8, every layer");
}

Evidence check_parallel_sequences(const Trial& trial) {
  return trial.universality(
      "gray", {{0, 1}, {0, 2}, {0, 4}, {0, 8}}, "n = 1, 2, 4, 8",
      [](int, int n, const NetworkSize& size) { return size.layers == (1 << n) / n + 1 && size.max_width == n; });
}

/// The paper gives only the order of that RBM's size. Montúfar and Ay quote it as a hidden unit for each state.
Evidence check_against_rbm(const Trial& trial) {
  const auto rbm_parameters = [](std::int64_t n) { return ((n + 1) << n) + n; };
  const auto built = [&](const char* name, int n) { return trial.built_size(name, 0, n).parameters; };
  std::int64_t violations = 0;
  for (const int n : {1, 2, 4, 8, 16}) violations += built("gray", n) > rbm_parameters(n) ? 1 : 0;
  Evidence evidence = by_violations(violations, "n = 1, 2, 4, 8, 16");
  evidence.witness = fmt::format(
      "counting every weight and bias at n = 16, the network has {} and the RBM {}. The paper's own count, with n^2 "
      "more, is over the RBM's. So is this project's extension to n = 6, with {} against {}. Montúfar and Ay's later "
      "RBM has {} at n = 16",
      built("gray", 16), rbm_parameters(16), built("gray", 6), rbm_parameters(6), built("rbm", 16));
  return evidence;
}

Evidence check_parameter_count(const Trial& trial) {
  const auto amended = [](std::int64_t n) { return (n << n) + (std::int64_t{1} << n) + n; };
  std::int64_t violations = 0;
  for (const int n : {2, 4, 8, 16}) violations += trial.built_size("gray", 0, n).parameters == amended(n) ? 0 : 1;
  Evidence evidence = by_violations(violations, "n = 2, 4, 8, 16");
  evidence.verdict = verdict_if(violations == 0, Verdict::kCorrected);
  evidence.witness = fmt::format("at n = 4 the network has {}, not {}: the count is n 2^n + 2^n + n",
                                 trial.built_size("gray", 0, 4).parameters, 4 * 4 + amended(4));
  return evidence;
}

Evidence check_halved_depth(const Trial& trial) {
  Evidence evidence = trial.universality("tree", {{0, 4}, {0, 8}}, "n = 4, 8", [](int, int n, const NetworkSize& size) {
    return size.max_width == n && size.layers <= (1 << (n - 1)) / (n - 1) + 1;
  });
  if (evidence.witness.empty()) {
    evidence.witness = fmt::format("at n = 16 tree has {} layers and gray {}", trial.built_size("tree", 0, 16).layers,
                                   trial.built_size("gray", 0, 16).layers);
  }
  return evidence;
}

}  // namespace

std::vector<Claim> belief_network_claims() {
  return {
      {"Theorem 3", "n Gray codes split the cube, and clash only in pairs", check_sequences},
      {"Lemma 1", "sharing mass along the codes gives the target", check_sharing},
      {"Theorem 4", "2^n / n + 1 layers of width n are universal", check_parallel_sequences},
      {"Main claim", "no more parameters than an RBM with 2^n hidden units", check_against_rbm},
  };
}

std::vector<Claim> depth_conclusion_claims() {
  return {
      {"Conclusion, count", "the network has n^2 + n 2^n + 2^n + n parameters", check_parameter_count,
       Verdict::kCorrected},
      {"Conclusion, guess", "the depth can be about halved", check_halved_depth},
  };
}

}  // namespace beliefbench::verification

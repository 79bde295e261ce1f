// Montúfar's Lemma 10 to Proposition 16.

#include <fmt/format.h>

#include <bit>

#include "beliefbench/evaluation/distance.hpp"
#include "beliefbench/numerics/random.hpp"
#include "beliefbench/numerics/sigmoid.hpp"
#include "beliefbench/targets/generators.hpp"
#include "constructions/units.hpp"
#include "verification/trial.hpp"

namespace beliefbench::verification {
namespace {

Evidence check_gate(const Trial& trial) {
  Random random(1);
  Worst worst;
  for (int k = 1; k <= 5; ++k) {
    for (State y = 0; y < state_count(k); ++y) {
      for (int along = 0; along < k; ++along) {
        if (bit_of(y, along) == 1) continue;
        const constructions::LogitPair logits{3 * random.normal(), 3 * random.normal()};
        std::vector<double> row(k);
        const double gain = trial.w() + std::max({logits[0], logits[1], 0.0});
        const double bias = constructions::write_gate(row, y, along, logits, gain);
        worst.note(unit_error(row, bias, [&](State input) {
          return (input & ~unit_mask(along)) == y ? sigmoid(logits[bit_of(input, along)]) : 0;
        }));
      }
    }
  }
  return by_error(worst, "k = 1..5, every edge");
}

Evidence check_blocks(const Trial& trial) {
  Random random(1);
  Worst worst;
  for (int k = 1; k <= 3; ++k) {
    for (int units = 1; units <= 3; ++units) {
      StoredNetwork network = single_layer(k, units << (k - 1));
      const MutableLayer layer = network.layers().edit(0);
      Kernel wished(k, network.n());
      for (State y = 0; y < wished.rows(); ++y) wished(y, 0) = 1;
      for (int unit = 0; unit < network.n(); ++unit) {
        const State y = 2 * static_cast<State>(unit / units);
        const constructions::LogitPair logits{2 * random.uniform() - 1, 2 * random.uniform() - 1};
        layer.biases[unit] = constructions::write_gate(layer.row(unit), y, 0, logits, trial.w() + 1);
        for (const State end : {0, 1}) {
          for (State lower = 0; lower < unit_mask(unit); ++lower) {
            wished(y + end, lower | unit_mask(unit)) = wished(y + end, lower) * sigmoid(logits[end]);
            wished(y + end, lower) *= sigmoid(-logits[end]);
          }
        }
      }
      worst.note(proven_error(network, wished));
    }
  }
  return by_error(worst, "k = 1..3, N = 1..3");
}

Evidence check_last_unit(const Trial& trial) {
  Worst worst;
  for (int n = 1; n <= 3; ++n) {
    const StoredNetwork network = trial.stored("montufar-fixed", generate_target("uniform", 0, n, 1));
    Kernel wished((1 << n) - 1, n);
    for (State hidden = 0; hidden < wished.rows(); ++hidden) wished(hidden, std::bit_width(hidden)) = 1;
    worst.note(distance(wished, kernel_of_layer(network.layers()[1])).tv);
  }
  return by_error(worst, "n = 1..3, every hidden state");
}

/// Follows the least and the greatest sum over all states of the units before l, so that every state is covered.
std::int64_t orthant_violations(const Layer& layer, int output) {
  Count least = std::llround(layer.biases[output]);
  Count greatest = least;
  std::int64_t violations = greatest < 0 ? 0 : 1;
  for (std::size_t unit = 0; unit < layer.inputs; ++unit) {
    int exponent = 0;
    const double fraction = std::frexp(layer.row(output)[unit], &exponent);
    exponent += layer.exponent(output, unit);
    if (std::abs(fraction) != 0.5 || exponent < 1) return violations + 1;
    const Count weight = Count::power_of_two(exponent - 1) * (fraction > 0 ? 1 : -1);
    const bool in_orthant = bit_of(unit + 1, output) == 1 ? least + weight > 0 : greatest + weight < 0;
    if (!in_orthant) ++violations;
    Count& extreme = weight < 0 ? least : greatest;
    extreme = extreme + weight;
  }
  return violations;
}

Evidence check_orthants(const Trial& trial) {
  const Trial unscaled{trial.registry, {1.0}};
  std::int64_t violations = 0;
  for (int n = 1; n <= 11; ++n) {
    const StoredNetwork network = unscaled.stored("montufar-fixed", generate_target("uniform", 0, n, 1));
    for (int output = 0; output < n; ++output) violations += orthant_violations(network.layers()[1], output);
  }
  return by_violations(violations, "n = 1..11, in exact integers");
}

/// Any product distribution gives the q of the proof, and solving that for the biases gives any q.
Evidence check_product_image(const Trial& trial) {
  Random random(1);
  Worst worst;
  for (int n = 1; n <= 6; ++n) {
    const Kernel target = generate_target("dirichlet", 0, n, 1);
    StoredNetwork network = trial.stored("montufar-fixed", target);
    worst.note(proven_error(network, target));
    const std::span<double> biases = network.layers().edit(0).biases;
    Kernel image(0, n);
    double later_off = 1;
    for (State last = biases.size(); last > 0; --last) {
      biases[last - 1] = random.normal() - std::log(static_cast<double>(last));
      image(0, last) = later_off * sigmoid(biases[last - 1]);
      later_off *= sigmoid(-biases[last - 1]);
    }
    image(0, 0) = later_off;
    worst.note(proven_error(network, image));
  }
  return by_error(worst, "n = 1..6");
}

/// Solves for the soft weights again as Lemma 15 does, counting every hidden state alike, and notes how well that meets
/// the lemma's own ratios.
void retune_without_probabilities(StoredNetwork& network, const Kernel& target, Worst& ratio_error) {
  constexpr double kBracket = 1e3;
  constexpr int kHalvings = 60;
  const MutableLayer layer = network.layers().edit(1);
  std::vector<double> sums{layer.biases[0]};
  for (std::size_t unit = 0; unit < layer.inputs; ++unit) {
    State pair = 0;
    for (int bit = 1; bit < target.n(); ++bit) pair |= layer.row(bit)[unit] > 0 ? unit_mask(bit) : 0;
    const double wished = target(0, pair + 1) / (target(0, pair) + target(0, pair + 1));
    const auto excess = [&](double weight) {
      double total = 0;
      for (const double sum : sums) total += sigmoid(sum + weight);
      return total / static_cast<double>(sums.size()) - wished;
    };
    double low = -kBracket;
    double high = kBracket;
    for (int halving = 0; halving < kHalvings; ++halving) {
      const double middle = (low + high) / 2;
      (excess(middle) < 0 ? low : high) = middle;
    }
    layer.row(0)[unit] = low;
    ratio_error.note(std::abs(excess(low)));
    for (std::size_t index = sums.size(); index-- > 0;) sums.push_back(sums[index] + low);
  }
}

Evidence check_soft_ratios(const Trial& trial) {
  Worst weighted;
  Worst unweighted;
  Worst ratio_error;
  for (const int n : {3, 4}) {
    const Kernel target = generate_target("dirichlet", 0, n, 1);
    StoredNetwork network = trial.stored("montufar-trainable", target);
    weighted.note(proven_error(network, target));
    retune_without_probabilities(network, target, ratio_error);
    unweighted.note(proven_error(network, target));
  }
  Evidence evidence = by_error(weighted, "n = 3, 4");
  evidence.verdict = verdict_if(weighted.small() && ratio_error.small() && !unweighted.small(), Verdict::kCorrected);
  evidence.witness = fmt::format(
      "its sums can be tuned as printed, but that network misses a Dirichlet target by {:.3g}; Proposition 16 needs "
      "them "
      "weighted by the hidden states' probabilities",
      unweighted.value());
  return evidence;
}

Evidence check_soft_image(const Trial& trial) {
  Worst worst;
  for (int n = 2; n <= 7; ++n) {
    for (const char* generator : {"dirichlet:0.3", "dirichlet", "dirichlet:10"}) {
      const Kernel target = generate_target(generator, 0, n, 2);
      worst.note(proven_error(*trial.build("montufar-trainable", target).network, target));
    }
  }
  return by_error(worst, "n = 2..7");
}

}  // namespace

std::vector<Claim> shallow_lemma_claims() {
  return {
      {"Lemma 10", "a unit can be anything on an edge, and off elsewhere", check_gate},
      {"Proposition 11", "a layer can give each pair of inputs its own block", check_blocks},
      {"Lemma 12", "a layer can emit the number of the last unit on", check_last_unit},
      {"Lemma 13", "an affine map sends that number to its orthant", check_orthants},
      {"Proposition 14", "that layer maps products onto all positive targets", check_product_image},
      {"Lemma 15", "a soft bit can split each pair in any ratio", check_soft_ratios, Verdict::kCorrected},
      {"Proposition 16", "with it, half the units reach all positive targets", check_soft_image},
  };
}

}  // namespace beliefbench::verification

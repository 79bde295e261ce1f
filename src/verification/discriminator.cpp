// Le Roux and Bengio's Theorems 5 and 6.

#include <fmt/format.h>

#include <numeric>

#include "beliefbench/numerics/parallel.hpp"
#include "beliefbench/numerics/random.hpp"
#include "beliefbench/numerics/sigmoid.hpp"
#include "beliefbench/targets/generators.hpp"
#include "verification/trial.hpp"

namespace beliefbench::verification {
namespace {

constexpr int kExhaustiveBits = 3;

/// The paper's weights, for each unit in turn, on a random half-space.
void note_projection_errors(int n, double w, Random& random, Worst& worst) {
  std::vector<double> normal(n);
  for (double& component : normal) component = random.normal();
  // A positive offset keeps the half-space from being empty, which the proof needs.
  const double offset = random.uniform();
  std::vector<double> heights(state_count(n), offset);
  double lowest_inside = offset;
  for (State state = 0; state < heights.size(); ++state) {
    for (int bit = 0; bit < n; ++bit) heights[state] += normal[bit] * bit_of(state, bit);
    if (heights[state] > 0) lowest_inside = std::min(lowest_inside, heights[state]);
  }
  const double scale = 2 * w;
  for (int unit = 0; unit < n; ++unit) {
    std::vector<double> row = normal;
    for (double& weight : row) weight *= scale / lowest_inside;
    row[unit] += scale * (1 - std::ranges::min(heights) / lowest_inside);
    worst.note(unit_error(row, scale * (offset / lowest_inside - 0.5),
                          [&](State state) { return heights[state] > 0 ? 1 : bit_of(state, unit); }));
  }
}

Evidence check_projection(const Trial& trial) {
  Random random(1);
  Worst worst;
  for (int n = 1; n <= 6; ++n) {
    for (int half_space = 0; half_space < 10; ++half_space) note_projection_errors(n, trial.w(), random, worst);
  }
  return by_error(worst, "n = 1..6, 10 half-spaces each");
}

/// The output for one input if each unit passes on its activation instead of a random bit.
double deterministic_output(const StoredNetwork& network, State input) {
  std::vector<double> above(network.k());
  for (int bit = 0; bit < network.k(); ++bit) above[bit] = bit_of(input, bit);
  std::vector<double> below;
  for (std::size_t index = 0; index < network.depth(); ++index) {
    const Layer layer = network.layers()[index];
    below.resize(layer.units);
    for (std::size_t unit = 0; unit < layer.units; ++unit) {
      below[unit] =
          sigmoid(std::inner_product(above.begin(), above.end(), layer.row(unit).begin(), layer.biases[unit]));
    }
    above.swap(below);
  }
  return above.front();
}

double deterministic_error(const StoredNetwork& network, const Kernel& function) {
  std::vector<double> outputs(function.rows());
  parallel_for(outputs.size(), [&](std::size_t input) { outputs[input] = deterministic_output(network, input); });
  Worst worst;
  for (State input = 0; input < outputs.size(); ++input) worst.note(std::abs(outputs[input] - function(input, 1)));
  return worst.value();
}

std::vector<Kernel> boolean_functions(int largest_bits) {
  std::vector<Kernel> functions;
  for (int bits = 1; bits <= kExhaustiveBits; ++bits) {
    for (State table = 0; table < state_count(1 << bits); ++table) {
      Kernel& function = functions.emplace_back(bits, 1);
      for (State input = 0; input < function.rows(); ++input)
        function(input, bit_of(table, static_cast<int>(input))) = 1;
    }
  }
  for (int bits = kExhaustiveBits + 1; bits <= largest_bits; ++bits)
    functions.push_back(generate_target("boolean", bits, 1, 1));
  return functions;
}

template <class ErrorOf>
Evidence check_functions(const Trial& trial, ErrorOf error_of, const char* figure) {
  Worst worst;
  bool small_enough = true;
  for (const Kernel& function : boolean_functions(trial.options.function_bits)) {
    const StoredNetwork network = trial.stored("discriminator", function);
    const NetworkSize size = size_of(network);
    small_enough = small_enough && size.layers <= (1 << (function.k() - 1)) + 1 && size.max_width == function.k();
    worst.note(error_of(network, function));
  }
  return {verdict_if(worst.small() && small_enough),
          fmt::format("all of 1..{} bits, random to {}", kExhaustiveBits, trial.options.function_bits), figure,
          worst.value()};
}

}  // namespace

std::vector<Claim> discriminator_claims() {
  return {
      {"Theorem 5", "a unit can turn on in a half-space and copy elsewhere", check_projection},
      {"Theorem 6", "2^(n-1) + 1 sigmoid layers give any Boolean function",
       [](const Trial& trial) { return check_functions(trial, deterministic_error, "output error"); }},
      {"Theorem 6, stochastic", "so do the same weights in stochastic units",
       [](const Trial& trial) { return check_functions(trial, proven_error, "total variation"); }},
  };
}

}  // namespace beliefbench::verification

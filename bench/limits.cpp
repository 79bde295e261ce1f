// What the machine can do at best, to hold the evaluator against.

#include <array>
#include <bit>

#include "beliefbench/model/network_size.hpp"
#include "numerics/matrix_product.hpp"
#include "support.hpp"

namespace beliefbench {

// Eigen's product built with -march=native.
void add_product_native(const MatrixFactor& left, const MatrixFactor& right, double* result);

namespace bench {
namespace {

// Exclusive-or on several lanes, so that memory is the limit and not a chain of additions.
std::uint64_t read_once(std::span<const double> values) {
  std::array<std::uint64_t, 16> lanes{};
  for (std::size_t start = 0; start + lanes.size() <= values.size(); start += lanes.size()) {
    for (std::size_t lane = 0; lane < lanes.size(); ++lane)
      lanes[lane] ^= std::bit_cast<std::uint64_t>(values[start + lane]);
  }
  std::uint64_t all = 0;
  for (const std::uint64_t lane : lanes) all ^= lane;
  return all;
}

void read_parameters(benchmark::State& state) {
  const StoredNetwork network = StoredNetwork::copy_of(*build_network("gray", 0, static_cast<int>(state.range(0))));
  for ([[maybe_unused]] const auto iteration : state) {
    benchmark::DoNotOptimize(read_once(network.layers().weights()) ^ read_once(network.layers().biases()));
  }
  count_rate(state, "parameters", static_cast<double>(size_of(network).parameters));
}

// The whole product of a layer of n units under n: 2^(n/2) by 2^n, times 2^n by 2^(n/2), in `blocks` pieces. With many
// pieces they share one pair of factors, which then stays in the cache as the dense method's does.
void native_product(benchmark::State& state) {
  const int n = static_cast<int>(state.range(0));
  const std::ptrdiff_t blocks = state.range(1);
  const auto states = static_cast<std::ptrdiff_t>(state_count(n));
  const auto half = static_cast<std::ptrdiff_t>(state_count(n / 2));
  const std::vector<double> high = random_values(states / blocks * half);
  const std::vector<double> low = random_values(states / blocks * half);
  std::vector<double> result(half * half);
  for ([[maybe_unused]] const auto iteration : state) {
    for (std::ptrdiff_t block = 0; block < blocks; ++block) {
      add_product_native({high.data(), states / blocks, half, true}, {low.data(), states / blocks, half},
                         result.data());
    }
  }
  count_rate(state, "flops", 2 * static_cast<double>(states * states));
}

}  // namespace

void register_limits() {
  use_process_times(benchmark::RegisterBenchmark("limit/read_gray", read_parameters)->ArgName("n")->Arg(16)->Arg(20));
  use_process_times(benchmark::RegisterBenchmark("limit/eigen_product", native_product)
                        ->ArgNames({"n", "blocks"})
                        ->Args({14, 1})
                        ->Args({14, 128}));
}

}  // namespace bench
}  // namespace beliefbench

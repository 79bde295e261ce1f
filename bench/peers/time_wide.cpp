// Times log_likelihoods() for wide.py, and the machine's limit for two vector operations.

#include <fmt/format.h>
#include <hwy/highway.h>

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <exception>
#include <iostream>
#include <iterator>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "beliefbench/evaluation/log_likelihood.hpp"
#include "beliefbench/numerics/parallel.hpp"
#include "beliefbench/numerics/stopwatch.hpp"
#include "beliefbench/text/parse.hpp"
#include "system/process.hpp"

namespace {

using namespace beliefbench;
namespace hn = hwy::HWY_NAMESPACE;

// Prints the least wall and CPU times of repeated runs, each divided by `count`, and the peak memory in bytes.
template <class Work>
void print_times(double duration, double count, Work&& work) {
  double wall = std::numeric_limits<double>::infinity();
  double cpu = wall;
  const Stopwatch total;
  do {
    const Stopwatch watch;
    const std::clock_t start = std::clock();
    work();
    cpu = std::min(cpu, static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
    wall = std::min(wall, watch.seconds());
  } while (total.seconds() < duration);
  fmt::print("{} {} {}\n", wall / count, cpu / count, peak_resident_bytes("self"));
}

// For one lane, on registers alone. Half the chains multiply, and half add or do a fused multiply-add.
template <bool kFused>
void time_two_operations(double duration) {
  constexpr std::size_t kSteps = 1 << 24;
  constexpr std::size_t kChains = 7;
  const hn::ScalableTag<double> d;
  volatile double opaque = 1;
  print_times(duration, static_cast<double>(kSteps * kChains * hn::Lanes(d)), [&] {
    const auto one = hn::Set(d, opaque);
    hn::Vec<decltype(d)> chains[2 * kChains];
    for (auto& chain : chains) chain = hn::Set(d, opaque);
    for (std::size_t step = 0; step < kSteps; ++step) {
      for (std::size_t at = 0; at < kChains; ++at) {
        chains[at] = hn::Mul(chains[at], one);
        chains[kChains + at] = kFused ? hn::MulAdd(one, one, chains[kChains + at]) : hn::Add(chains[kChains + at], one);
      }
    }
    auto sum = one;
    for (const auto& chain : chains) sum = hn::Add(sum, chain);
    opaque = std::min(hn::GetLane(sum), 1.0);
  });
}

void read_doubles(std::span<double> values) {
  std::cin.read(reinterpret_cast<char*>(values.data()), static_cast<std::streamsize>(values.size_bytes()));
  if (!std::cin) throw InputError("the standard input is too short for the network");
}

// The hidden biases, the weights and the visible biases, in the order of the network's own arrays.
StoredNetwork read_network(bool is_rbm, std::size_t visible, std::size_t hidden) {
  if (is_rbm) {
    Rbm rbm{std::vector<double>(hidden * visible), std::vector<double>(hidden), std::vector<double>(visible)};
    for (auto* values : {&rbm.hidden_biases, &rbm.weights, &rbm.visible_biases}) read_doubles(*values);
    return {0, static_cast<int>(visible), std::move(rbm), {visible}};
  }
  StoredNetwork network(0, static_cast<int>(visible), std::nullopt, {0, hidden, visible});
  read_doubles(network.layers().edit(0).biases);
  read_doubles(network.layers().edit(1).weights);
  read_doubles(network.layers().edit(1).biases);
  return network;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string_view kind = argc > 1 ? argv[1] : "";
  if (argc == 3 && (kind == "add" || kind == "fused")) {
    (kind == "add" ? time_two_operations<false> : time_two_operations<true>)(parse_positive(argv[2], "SECONDS"));
    return 0;
  }
  if (argc != 6 || (kind != "rbm" && kind != "directed")) {
    std::fputs(
        "usage: beliefbench_time_wide add|fused SECONDS\n"
        "       beliefbench_time_wide rbm|directed SECONDS THREADS VISIBLE HIDDEN < DOUBLES_AND_PACKED_ROWS\n",
        stderr);
    return 2;
  }
  set_thread_count(static_cast<int>(parse_integer(argv[3], "THREADS", 1, kMaxThreads)));
  const auto visible = static_cast<std::size_t>(parse_integer(argv[4], "VISIBLE", 1, 1000000));
  const StoredNetwork network = read_network(kind == "rbm", visible, parse_integer(argv[5], "HIDDEN", 1, 1000000));
  const std::string packed(std::istreambuf_iterator<char>(std::cin), {});
  LogLikelihoods result;
  print_times(parse_positive(argv[2], "SECONDS"), 1, [&] { result = log_likelihoods(network, {visible, packed}); });
  fmt::print("{}\n", result.log_error_bound);
  if (result.log_partition) fmt::print("{}\n", *result.log_partition);
  for (const double value : result.values) fmt::print("{}\n", value);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}

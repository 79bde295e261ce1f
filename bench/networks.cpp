// Building and evaluating each construction of the registry, at the default tolerance.

#include <map>

#include "beliefbench/evaluation/evaluate.hpp"
#include "support.hpp"
#include "support/shuffled.hpp"

namespace beliefbench::bench {
namespace {

struct Size {
  int k;
  int n;
  bool also_two_threads = false;
};

std::vector<Size> sizes_for(const std::string& name) {
  const std::map<std::string, std::vector<Size>> special{
      {"montufar-fixed", {{0, 8}, {0, 12}, {0, 16}, {0, 20}, {6, 12, true}}},
      {"montufar-trainable", {{0, 8}, {0, 12, true}, {2, 6}}},
      {"rbm", {{0, 8}, {0, 12}, {0, 16}, {4, 8}}},
      {"tree-wide", {{1, 8}, {2, 6, true}, {4, 5, true}}},
      {"lookup", {{0, 8}, {0, 12}, {0, 16, true}, {0, 20, true}, {4, 12}}},
      {"lookup:32", {{0, 8}, {0, 12, true}, {4, 8}}},
      {"rbm-stars", {{0, 8}, {0, 12, true}, {0, 20, true}, {4, 8}}},
      {"tree-stars", {{0, 8}, {0, 12}, {0, 16, true}, {0, 20, true}, {8, 8}}},
      {"shallow-stars", {{4, 8}, {8, 8, true}, {11, 5}}},
      {"discriminator", {{6, 1}, {10, 1, true}}}};
  if (special.contains(name)) return special.at(name);
  return {{0, 8}, {0, 10}, {0, 12}, {0, 16}, {0, 20, true}, {4, 12}};
}

void count_network(benchmark::State& state, const Network& network) {
  const auto parameters = static_cast<double>(size_of(network).parameters);
  state.counters["parameters"] = parameters;
  count_rate(state, "parameters", parameters);
  count_rate(state, "states", static_cast<double>(state_count(network.k() + network.n())));
}

// Making the network, and then each of its layers once.
void construction_benchmark(benchmark::State& state, const std::string& name) {
  set_thread_count(static_cast<int>(state.range(2)));
  const Kernel target = target_for(name, static_cast<int>(state.range(1)), static_cast<int>(state.range(0)));
  const auto construction = builtin_constructions().get(name);
  std::unique_ptr<Network> network;
  LayerBuffer buffer;
  for ([[maybe_unused]] const auto iteration : state) {
    network = construction->build(target, {}).network;
    for (std::size_t first = 0; first < network->depth(); first += buffer.size()) {
      network->fill(first, layers_in_batch(*network, first, 1 << 14), buffer);
    }
  }
  count_network(state, *network);
}

// The time includes making the layers on demand; `fill_share` is that part of it.
void time_evaluation(benchmark::State& state, const Network& network) {
  double filling = 0;
  double total = 0;
  for ([[maybe_unused]] const auto iteration : state) {
    const Evaluation result = evaluate(network);
    filling += result.fill_seconds;
    total += result.fill_seconds + result.eval_seconds;
    state.SetLabel(result.method);
  }
  count_network(state, network);
  state.counters["fill_share"] = filling / total;
}

std::unique_ptr<Network> network_of_case(const benchmark::State& state, const std::string& name) {
  set_thread_count(static_cast<int>(state.range(2)));
  return build_network(name, static_cast<int>(state.range(1)), static_cast<int>(state.range(0)));
}

void evaluation_benchmark(benchmark::State& state, const std::string& name) {
  time_evaluation(state, *network_of_case(state, name));
}

// Held whole, as another tool's file is, and with or without a random order for the units of each layer.
void stored_benchmark(benchmark::State& state, const std::string& name, bool is_shuffled) {
  Random random(1);
  time_evaluation(state, testing::shuffled(*network_of_case(state, name), random,
                                           [&](std::size_t /*level*/) { return is_shuffled; }));
}

void register_stored() {
  const std::vector<std::pair<std::string, Size>> cases{
      {"gray", {0, 14}},   {"gray", {0, 18}},      {"gray-single", {0, 16}},  {"sutskever-hinton", {0, 14}},
      {"tree", {0, 18}},   {"tree", {6, 10}},      {"tree-stars", {0, 16}},   {"tree-wide", {2, 8}},
      {"lookup", {0, 16}}, {"lookup:32", {0, 14}}, {"discriminator", {10, 1}}};
  for (const auto& [name, size] : cases) {
    for (const bool is_shuffled : {false, true}) {
      const std::string kind = is_shuffled ? "shuffled/" : "stored/";
      use_process_times(benchmark::RegisterBenchmark((kind + name).c_str(), stored_benchmark, name, is_shuffled)
                            ->ArgNames({"n", "k", "threads"})
                            ->Args({size.n, size.k, 1}));
    }
  }
}

}  // namespace

void register_networks() {
  // For its schedule.
  use_process_times(benchmark::RegisterBenchmark("build/tree-stars", construction_benchmark, "tree-stars")
                        ->ArgNames({"n", "k", "threads"})
                        ->Args({22, 0, 1}));
  std::vector<std::string> names = builtin_constructions().names();
  names.emplace_back("lookup:32");
  for (const std::string& name : names) {
    for (auto* added : {benchmark::RegisterBenchmark(("build/" + name).c_str(), construction_benchmark, name),
                        benchmark::RegisterBenchmark(("evaluate/" + name).c_str(), evaluation_benchmark, name)}) {
      added->ArgNames({"n", "k", "threads"});
      for (const Size& size : sizes_for(name)) {
        added->Args({size.n, size.k, 1});
        if (size.also_two_threads) added->Args({size.n, size.k, 2});
      }
      use_process_times(added);
    }
  }
  register_stored();
}

}  // namespace beliefbench::bench

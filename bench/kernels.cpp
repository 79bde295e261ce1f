// The inner loops of the evaluator, one at a time.

#include "beliefbench/evaluation/evaluate.hpp"
#include "beliefbench/numerics/stopwatch.hpp"
#include "evaluation/butterfly/butterfly.hpp"
#include "evaluation/dense.hpp"
#include "evaluation/lazy/planner.hpp"
#include "evaluation/lazy/state.hpp"
#include "evaluation/rbm/top.hpp"
#include "evaluation/shallow/phases.hpp"
#include "support.hpp"

namespace beliefbench::bench {
namespace {

using namespace evaluation;

int start_kernel(benchmark::State& state) {
  set_thread_count(static_cast<int>(state.range(1)));
  return static_cast<int>(state.range(0));
}

Distribution uniform_distribution(int n) {
  Distribution uniform{zeroed_states(state_count(n)), {}};
  std::fill(uniform.mass.begin(), uniform.mass.end(), 1 / static_cast<double>(state_count(n)));
  return uniform;
}

LayerBuffer middle_layer_of_gray(int n) {
  const auto network = build_network("gray", 0, n);
  LayerBuffer buffer;
  network->fill(network->depth() / 2, 1, buffer);
  return buffer;
}

void channels_kernel(benchmark::State& state) {
  const int n = start_kernel(state);
  Distribution distribution = uniform_distribution(n);
  std::vector<Channel> channels;
  channels.reserve(n);
  for (int bit = 0; bit < n; ++bit) channels.push_back({bit, {0.75, 0.25}, {0.25, 0.75}});
  for ([[maybe_unused]] const auto iteration : state) apply_channels(distribution.mass, channels);
  count_rate(state, "states", static_cast<double>(state_count(n)));
}

// One whole layer of `gray`: the search, the exceptions and the channels of the units that copy.
void butterfly_kernel(benchmark::State& state) {
  const int n = start_kernel(state);
  const LayerBuffer buffer = middle_layer_of_gray(n);
  Distribution distribution = uniform_distribution(n);
  const double allowance = 1e-12 * n / static_cast<double>(state_count(n));
  for ([[maybe_unused]] const auto iteration : state) {
    apply_butterfly(plan_butterfly(buffer[0], allowance, SIZE_MAX, distribution.mass).value(), allowance, distribution);
  }
  count_rate(state, "states", static_cast<double>(state_count(n)));
  count_rate(state, "parameters", n * (n + 1));
}

void dense_kernel(benchmark::State& state) {
  const auto n = static_cast<std::size_t>(start_kernel(state));
  std::vector<double> weights = random_values(n * n);
  for (double& weight : weights) weight -= 0.5;
  const std::vector<double> biases(n);
  Distribution distribution = uniform_distribution(static_cast<int>(n));
  for ([[maybe_unused]] const auto iteration : state) apply_dense({n, n, weights, {}, biases}, distribution);
  const auto states = static_cast<double>(distribution.mass.size());
  count_rate(state, "states", states);
  count_rate(state, "parameters", static_cast<double>(n * (n + 1)));
  count_rate(state, "flops", 2 * states * states);
}

void scan_kernel(benchmark::State& state) {
  const int n = start_kernel(state);
  const LayerBuffer buffer = middle_layer_of_gray(n);
  std::vector<RowPattern> patterns(n);
  for ([[maybe_unused]] const auto iteration : state) scan_rows(buffer[0], patterns.data());
  count_rate(state, "parameters", n * (n + 1));
}

void lazy_plan_kernel(benchmark::State& state) {
  const int n = start_kernel(state);
  const LayerBuffer buffer = middle_layer_of_gray(n);
  LazyPlanner planner;
  LazyBatch batch;
  for ([[maybe_unused]] const auto iteration : state) benchmark::DoNotOptimize(planner.plan_layer(buffer[0], batch));
  count_rate(state, "parameters", n * (n + 1));
}

void lazy_apply_kernel(benchmark::State& state) {
  const int n = start_kernel(state);
  const auto network = build_network("gray", 0, n);
  LazyBatch batch;
  LazyPlanner().plan(*network, 0, network->depth(), batch);
  const Distribution start = uniform_distribution(n);
  LazyState lazy(n, 0, n - 1);
  for ([[maybe_unused]] const auto iteration : state) {
    lazy.load(start.mass);
    for (const LazyStep& step : batch.steps) lazy.apply(step, batch);
  }
  count_rate(state, "states", static_cast<double>(state_count(n)));
}

// `serial_share` is the time that one thread spends applying steps, which no other can share, over that of a whole
// evaluation on one thread.
void lazy_serial_kernel(benchmark::State& state) {
  const int n = start_kernel(state);
  const auto network = build_network("gray", 0, n);
  const Distribution start = uniform_distribution(n);
  LazyState lazy(n, 0, n - 1);
  double applying = 0;
  double evaluating = 0;
  const auto apply = [&](const LazyStep& step, const LazyBatch& batch) {
    const Stopwatch watch;
    lazy.apply(step, batch);
    applying += watch.seconds();
    return true;
  };
  for ([[maybe_unused]] const auto iteration : state) {
    const Evaluation whole = evaluate(*network);
    evaluating += whole.fill_seconds + whole.eval_seconds;
    lazy.load(start.mass);
    for_each_lazy_step(*network, 0, network->depth(), whole.resolution / static_cast<double>(network->depth()), apply);
  }
  state.counters["serial_share"] = applying / evaluating;
}

void lazy_fold_kernel(benchmark::State& state) {
  const int n = start_kernel(state);
  Distribution distribution = uniform_distribution(n);
  LazyState lazy(n, 0, n - 1);
  lazy.load(distribution.mass);
  for ([[maybe_unused]] const auto iteration : state) lazy.fold(distribution.mass);
  count_rate(state, "states", static_cast<double>(state_count(n)));
}

void rbm_kernel(benchmark::State& state) {
  const int n = start_kernel(state);
  const auto network = build_network("gray", 0, n);
  for ([[maybe_unused]] const auto iteration : state)
    benchmark::DoNotOptimize(rbm_distribution(*network->rbm(), true, {1e12, 1e12}));
  count_rate(state, "states", static_cast<double>(state_count(n)));
}

void phases_kernel(benchmark::State& state) {
  const Nodes nodes{0.01, 0, state_count(start_kernel(state))};
  NodeValues values{};
  values.real.fill(1);
  for ([[maybe_unused]] const auto iteration : state) multiply_by_unit(nodes, 0, 1, 3, values);
  count_rate(state, "nodes", static_cast<double>(nodes.count));
}

void add_kernel(const std::string& name, void (*run)(benchmark::State&), const std::vector<std::int64_t>& sizes,
                const std::vector<std::int64_t>& shared_sizes = {}) {
  auto* added = benchmark::RegisterBenchmark(("kernel/" + name).c_str(), run)->ArgNames({"n", "threads"});
  for (const std::int64_t n : sizes) added->Args({n, 1});
  for (const std::int64_t n : shared_sizes) added->Args({n, 2});
  use_process_times(added);
}

}  // namespace

void register_kernels() {
  add_kernel("channels", channels_kernel, {10, 12, 14, 16, 20}, {20});
  add_kernel("butterfly", butterfly_kernel, {10, 12, 16, 20}, {20});
  add_kernel("dense", dense_kernel, {6, 8, 10, 14}, {14});
  add_kernel("scan", scan_kernel, {8, 10, 12});
  add_kernel("lazy_plan", lazy_plan_kernel, {8, 10, 12});
  add_kernel("lazy_apply", lazy_apply_kernel, {8, 10, 12, 16, 20});
  add_kernel("lazy_serial", lazy_serial_kernel, {22});
  add_kernel("lazy_fold", lazy_fold_kernel, {10, 12, 20}, {20});
  add_kernel("rbm", rbm_kernel, {10, 12, 20});
  add_kernel("phases", phases_kernel, {7, 9});
}

}  // namespace beliefbench::bench

#include <vector>

#include "beliefbench/evaluation/log_likelihood.hpp"
#include "fitting/architecture.hpp"
#include "fitting/wide/parts.hpp"
#include "fitting/wide/sample_loss.hpp"
#include "support.hpp"

namespace beliefbench::bench {
namespace {

/// An RBM whose weights are small, so that no hidden state is negligible, and distinct samples for it.
struct WideFit {
  explicit WideFit(const benchmark::State& state)
      : columns(static_cast<std::size_t>(state.range(0))),
        hidden(static_cast<std::size_t>(state.range(1))),
        rows(static_cast<std::size_t>(state.range(2))),
        shape(fitting::Architecture{fitting::Architecture::kRbm, hidden}.shape(0, static_cast<int>(columns))),
        parameters(random_values(static_cast<std::size_t>(size_of(shape).parameters))) {
    set_thread_count(static_cast<int>(state.range(3)));
    for (double& parameter : parameters) parameter = (parameter - 0.5) / 20;
    samples.columns.resize(columns);
    samples.counts.assign(rows, 1);
    for (const double value : random_values(rows * samples.row_bytes()))
      samples.packed.push_back(static_cast<char>(static_cast<int>(256 * value)));
  }

  std::size_t columns, hidden, rows;
  fitting::Shape shape;
  std::vector<double> parameters;
  Samples samples;
};

void fit_step(benchmark::State& state) {
  const WideFit fit(state);
  const fitting::SampleRows rows(fit.samples, 1e-4);
  fitting::SampleLoss loss(fit.shape, rows, nullptr, [] {});
  std::vector<double> gradient(fit.parameters.size());
  for (auto _ : state) benchmark::DoNotOptimize(loss.evaluate(fit.parameters, gradient));
}

/// log Z, and one product of the samples, already held as doubles, with the weights.
void fit_floor(benchmark::State& state) {
  const WideFit fit(state);
  const StoredNetwork network = make_network(fit.shape, fit.parameters);
  const std::vector<double> data = random_values(fit.rows * fit.columns);
  std::vector<double> logits(fit.rows * fit.hidden);
  for (auto _ : state) {
    benchmark::DoNotOptimize(log_partition(network));
    add_matrix_product(fitting::factor_of(data.data(), fit.rows, fit.columns),
                       fitting::factor_of(fit.parameters.data(), fit.columns, fit.hidden), logits.data());
  }
}

}  // namespace

void register_fitting() {
  const Registered step = benchmark::RegisterBenchmark("fit/step", fit_step);
  for (const Registered each : {step, benchmark::RegisterBenchmark("fit/floor", fit_floor)}) {
    use_process_times(each->ArgNames({"n", "m", "rows", "threads"}));
    each->Args({69, 12, 10000, 1})->Args({112, 20, 2000, 1})->Args({784, 20, 10000, 1});
  }
  step->Args({784, 20, 10000, 2});
}

}  // namespace beliefbench::bench

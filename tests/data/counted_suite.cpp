// A Google Benchmark suite whose work is known, for test_counting.py. WORK and UNTIMED scale it, in percent.

#include <benchmark/benchmark.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <random>
#include <string>
#include <thread>

namespace {

int percent(const char* variable) {
  const char* text = std::getenv(variable);
  return text == nullptr ? 100 : std::atoi(text);
}

const int kSteps = 200 * percent("WORK");
const int kUntimedSteps = 500 * percent("UNTIMED");

[[gnu::noinline]] void timed_work(int steps) {
  for (int step = 0; step < steps; ++step) benchmark::ClobberMemory();
}

[[gnu::noinline]] void untimed_work() {
  for (int step = 0; step < kUntimedSteps; ++step) benchmark::ClobberMemory();
}

void plain(benchmark::State& state) {
  [[maybe_unused]] static const bool kOnce = (untimed_work(), true);
  untimed_work();
  for (auto _ : state) timed_work(kSteps);
  untimed_work();
}

void paused(benchmark::State& state) {
  while (state.KeepRunning()) {
    timed_work(10'000);
    state.PauseTiming();
    untimed_work();
    state.ResumeTiming();
    timed_work(10'000);
  }
}

void helped(benchmark::State& state) {
  for (auto _ : state) std::thread(timed_work, kSteps).join();
}

// The set-up leaves the heap in another state, and the calls grow while the loop around them does not.
void allocating(benchmark::State& state) {
  std::array<void*, 2000> blocks{};
  for (int index = 0; index < kUntimedSteps / 100; ++index) benchmark::DoNotOptimize(blocks[index] = std::malloc(40));
  for (int index = 0; index < kUntimedSteps / 100; ++index) std::free(blocks[index]);
  for (auto _ : state) {
    for (int index = 0; index < kSteps / 200; ++index) benchmark::DoNotOptimize(blocks[index] = std::malloc(40));
    timed_work(2'000);
  }
}

void tiny(benchmark::State& state) {
  for (auto _ : state) benchmark::ClobberMemory();
}

void located(benchmark::State& state) {
  for (auto _ : state) {
    char on_stack[300];
    benchmark::DoNotOptimize(std::snprintf(on_stack, sizeof on_stack, "%250d", std::getenv("ABSENT") != nullptr));
    benchmark::DoNotOptimize(std::string(on_stack).find('0'));
  }
}

void unsteady(benchmark::State& state) {
  static int steps = 20'000;
  std::ifstream("steps") >> steps;
  std::ofstream("steps") << steps + 1'000;
  for (auto _ : state) timed_work(steps);
}

void seeded(benchmark::State& state) {
  static const int kSeededSteps = 20'000 + static_cast<int>(std::random_device()() % 100'000);
  for (auto _ : state) timed_work(kSeededSteps);
}

void growing(benchmark::State& state) {
  int steps = 0;
  for (auto _ : state) timed_work(steps += 100);
}

void errs(benchmark::State& state) {
  state.SkipWithError("no data");
}

void crashes(benchmark::State&) {
  std::puts("last words");
  std::exit(3);
}

// As AVX-512 would, on a CPU that has it.
void illegal(benchmark::State& state) {
  if (std::getenv("BELIEFBENCH_PADDING") != nullptr) std::raise(SIGILL);
  plain(state);
}

void hangs(benchmark::State&) {
  std::ofstream("hanging", std::ios::app) << getpid() << '\n';
  pause();
}

}  // namespace

BENCHMARK(plain);
BENCHMARK(paused);
BENCHMARK(allocating);
BENCHMARK(located);
BENCHMARK(helped)->ArgName("threads")->Arg(2);
BENCHMARK(paused)->Threads(3);
BENCHMARK(plain)->Name("aggregates<a[1]*>")->Iterations(7)->ReportAggregatesOnly();
BENCHMARK(plain)->Name("long")->MinTime(0.1);
BENCHMARK(tiny);
BENCHMARK(unsteady);
BENCHMARK(seeded);
BENCHMARK(growing)->MinTime(0.1);
BENCHMARK(errs);
BENCHMARK(crashes);
BENCHMARK(illegal);
BENCHMARK(tiny)->Name("twice");
BENCHMARK(tiny)->Name("twice");
BENCHMARK(hangs)->Arg(1)->Arg(2);
BENCHMARK_MAIN();

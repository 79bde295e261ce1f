// A suite for three libraries that are not ours. Each case handles ITEMS items; foreign_counts.sh builds it.

#include <benchmark/benchmark.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include <array>
#include <nlohmann/json.hpp>

namespace {

void each_item(benchmark::State& state, const auto& handle) {
  for ([[maybe_unused]] const auto iteration : state) {
    for (int item = 0; item < ITEMS; ++item) benchmark::DoNotOptimize(handle());
  }
}

void by_fmt(benchmark::State& state) {
  std::array<char, 100> text{};
  each_item(state, [&] { return fmt::format_to(text.data(), "{:>12} {:.9e} {:#x}", "width", 0.1, 48879); });
}

void by_re2(benchmark::State& state) {
  const RE2 address(R"((\w+)@(\w+)\.org)");
  each_item(state, [&] { return RE2::PartialMatch("in case of doubt, please write to someone@example.org", address); });
}

void by_nlohmann(benchmark::State& state) {
  each_item(state,
            [] { return nlohmann::json::parse(R"({"name": "a", "sizes": [1, 20, 300], "open": true})").size(); });
}

}  // namespace

BENCHMARK(by_fmt);
BENCHMARK(by_re2);
BENCHMARK(by_nlohmann);
BENCHMARK_MAIN();

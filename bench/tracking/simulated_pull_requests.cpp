// Runs `compare HISTORY NEW`, with its defaults, on simulated measurements, and prints a Markdown table.

#include <fmt/format.h>

#include <cmath>
#include <string>

#include "beliefbench/numerics/random.hpp"
#include "beliefbench/tracking/comparison.hpp"

namespace {

using namespace beliefbench::tracking;
using beliefbench::Random;

constexpr int kTrials = 1000;
constexpr int kCases = 20;

/// One repetition of each case. `spike_share` of the values come out 50% slower.
Measurements measure(Random& random, double noise, double spike_share, double first_case_factor) {
  Measurements all;
  for (int index = 0; index < kCases; ++index) {
    const std::string name = std::to_string(index);
    double seconds = (index == 0 ? first_case_factor : 1) * std::exp(noise * random.normal());
    if (random.uniform() < spike_share) seconds *= 1.5;
    MeasuredCase& measured = all.cases.emplace_back(MeasuredCase{name, name, "machine"});
    measured.metrics.push_back({.name = "real_time", .samples = {seconds}});
  }
  return all;
}

void print_row(int commits, double noise, double spike_share = 0) {
  Random random(2);
  int false_alarms = 0;
  int found = 0;
  int found_by_files = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    History history;
    Measurements newest;
    for (int commit = 0; commit < commits; ++commit) {
      newest = measure(random, noise, spike_share, 1);
      add_measurements(history, newest, {std::to_string(commit)}, {});
    }
    if (compare_with_history(history, "", measure(random, noise, spike_share, 1)).fails(false)) ++false_alarms;
    const Measurements slower = measure(random, noise, spike_share, 1.2);
    // The first finding is the first case's status, and the second its time.
    if (compare_with_history(history, "", slower).findings[1].verdict == Verdict::kSlower) ++found;
    if (compare(newest, slower, {}).findings[1].verdict == Verdict::kSlower) ++found_by_files;
  }
  const auto share = [](int count) { return fmt::format("{:.1f}%", 100.0 * count / kTrials); };
  fmt::print("| {} | {:g}%{} | {} | {} | {} |\n", commits, 100 * noise,
             spike_share > 0 ? fmt::format(", and {:g}% of values 50% slower", 100 * spike_share) : "",
             share(false_alarms), share(found), share(found_by_files));
}

}  // namespace

int main() {
  fmt::print("| commits | noise | false alarms | 20% slowdown found | found against the last file alone |\n");
  fmt::print("| ---: | --- | ---: | ---: | ---: |\n");
  for (const int commits : {3, 10, 50}) {
    for (const double noise : {0.02, 0.05, 0.15}) print_row(commits, noise);
  }
  print_row(50, 0.02, 0.02);
}

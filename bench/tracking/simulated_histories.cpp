// Runs the detector of `history check`, with its defaults, on simulated histories, and prints a Markdown table.

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <functional>

#include "beliefbench/numerics/random.hpp"
#include "beliefbench/tracking/changes.hpp"

namespace {

using beliefbench::Random;
using beliefbench::tracking::Change;

constexpr int kHistories = 2000;
constexpr std::size_t kCommits = 200;
constexpr double kNoise = 0.05;
/// Not 1, on which a constant of the detector was tuned.
constexpr std::uint64_t kSeed = 2;

/// The true level at a commit, given the commit at which the change starts.
using Shape = std::function<double(std::size_t commit, std::size_t start)>;

struct Scenario {
  const char* name;
  Shape shape;
  std::size_t last_start;  ///< The change starts anywhere from commit 5, counted from 0, to this one.
  double spike_share = 0;  ///< Of the commits, which come out 50% slower.
  bool is_step = false;
};

std::vector<Change> alarms_in_one_history(const Scenario& scenario, std::size_t start, Random& random) {
  std::vector<double> values(kCommits);
  for (std::size_t commit = 0; commit < kCommits; ++commit) {
    values[commit] = scenario.shape(commit, start) * (1 + kNoise * random.normal());
    if (random.uniform() < scenario.spike_share) values[commit] *= 1.5;
  }
  std::vector<Change> changes = beliefbench::tracking::noisy_trend(values, false, {}).changes;
  std::erase_if(changes, [](const Change& change) { return !change.is_alarm(); });
  return changes;
}

void print_row(const Scenario& scenario) {
  Random random(kSeed);
  int alarmed = 0;
  int creeping = 0;
  int placed = 0;
  for (int history = 0; history < kHistories; ++history) {
    const std::size_t start = 5 + random.below(scenario.last_start - 4);
    const std::vector<Change> alarms = alarms_in_one_history(scenario, start, random);
    if (alarms.empty()) continue;
    ++alarmed;
    if (alarms.front().shape == Change::kCreep) ++creeping;
    const bool is_near = alarms.front().to + 1 >= start && alarms.front().to <= start + 1;
    if (alarms.size() == 1 && alarms.front().shape == Change::kStep && is_near) ++placed;
  }
  const auto share = [](int count) { return fmt::format("{:.2f}%", 100.0 * count / kHistories); };
  fmt::print("| {} | {} | {} | {} |\n", scenario.name, share(alarmed), share(creeping),
             scenario.is_step ? share(placed) : "");
}

}  // namespace

int main() {
  const Shape flat = [](std::size_t, std::size_t) { return 1.0; };
  const Shape step = [](std::size_t commit, std::size_t start) { return commit < start ? 1 : 1.15; };
  const Shape creep = [](std::size_t commit, std::size_t start) {
    return 1 + 0.2 * static_cast<double>(std::clamp(commit, start, start + 100) - start) / 100;
  };
  fmt::print("| history | alarm | called creep | one step, within one commit |\n| --- | ---: | ---: | ---: |\n");
  print_row({"flat", flat, 195});
  print_row({"flat, 2% of commits 50% slower", flat, 195, 0.02});
  print_row({"15% step", step, 195, 0, true});
  print_row({"15% step, 2% of commits 50% slower", step, 195, 0.02, true});
  print_row({"20% creep over 100 commits", creep, 99});
}

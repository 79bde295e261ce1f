#include "tracking/waiting.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace beliefbench::tracking {
namespace {

/// Logarithms of factors. No load explains a wall time of twenty times the CPU time: such a case sleeps.
constexpr double kLeastWait = 0.1;
constexpr double kMostWait = 3;

/// What one file says of one case's waiting.
struct Waiting {
  double typical = 0;  ///< The logarithm of wall time over CPU time.
  bool is_erratic = false;
};

Waiting waiting_on(Metric Finding::*side, const Finding& cpu, const std::vector<Finding*>& walls) {
  const Metric& busy = cpu.*side;
  std::vector<double> wall(busy.samples.size());
  double typical = 0;
  for (const Finding* part : walls) {
    const Metric& elapsed = part->*side;
    typical += elapsed.typical();
    wall.resize(std::min(wall.size(), elapsed.samples.size()));
    for (std::size_t index = 0; index < wall.size(); ++index) wall[index] += elapsed.samples[index];
  }
  const auto range = [](const auto& times) { return std::log(std::ranges::max(times) / std::ranges::min(times)); };
  return {std::log(typical / busy.typical()),
          busy.waited_for_core || (!wall.empty() && range(wall) - range(busy.samples) > kLeastWait)};
}

struct Clocks {
  Finding* cpu;
  std::vector<Finding*> walls;
  Waiting before = waiting_on(&Finding::before, *cpu, walls);
  Waiting after = waiting_on(&Finding::after, *cpu, walls);
};

/// The cases that have both clocks on both sides, and do not sleep.
std::vector<Clocks> clocks_of(Comparison& comparison) {
  std::map<std::string, std::map<std::string, Finding*>> figures;
  for (Finding& each : comparison.findings) {
    if (each.has_timings()) figures[each.case_id][each.after.name] = &each;
  }
  std::vector<Clocks> all;
  for (Finding& each : comparison.findings) {
    std::vector<Finding*> walls;
    for (const std::string& name : each.after.stands_in_for) walls.push_back(figures[each.case_id][name]);
    if (!each.has_timings() || walls.empty() || std::ranges::count(walls, nullptr) > 0) continue;
    if (const Clocks found{&each, walls}; found.after.typical < kMostWait) all.push_back(found);
  }
  return all;
}

/// A new sleep or lock also parts the clocks, but steadily, in the new file alone, and in related cases.
bool shows_load(const std::vector<Clocks>& all) {
  std::size_t erratic = 0;
  std::size_t shifted = 0;
  std::set<std::string> shifted_benchmarks;
  bool is_sure = false;
  bool has_repetitions = false;
  for (const Clocks& each : all) {
    has_repetitions |= each.cpu->after.samples.size() > 1;
    is_sure |= each.before.is_erratic || each.cpu->after.waited_for_core;
    if (each.before.is_erratic || each.after.is_erratic) ++erratic;
    if (std::abs(each.after.typical - each.before.typical) <= kLeastWait) continue;
    ++shifted;
    shifted_benchmarks.insert(each.cpu->case_name.substr(0, each.cpu->case_name.find('/')));
  }
  return (4 * erratic > all.size() && (erratic > 1 || is_sure)) ||
         (4 * shifted > (has_repetitions ? 3 : 1) * all.size() && shifted_benchmarks.size() > 1);
}

}  // namespace

double choose_clock(Comparison& comparison) {
  std::set<const Finding*> dropped;
  for (const Finding& each : comparison.findings) {
    if (!each.before.stands_in_for.empty() || !each.after.stands_in_for.empty()) dropped.insert(&each);
  }
  double most_added = 0;
  if (const std::vector<Clocks> all = clocks_of(comparison); shows_load(all)) {
    for (const Clocks& each : all) {
      dropped.erase(each.cpu);
      dropped.insert(each.walls.begin(), each.walls.end());
      each.cpu->threshold = each.walls.back()->threshold;
      most_added = std::max(most_added, each.after.typical - each.before.typical);
    }
    comparison.warnings.push_back(
        fmt::format("cases waited for a core, so {} is judged in place of wall time; it misses a new sleep or lock",
                    all.front().cpu->after.name));
  }
  std::vector<Finding> kept;
  for (const Finding& each : comparison.findings) {
    if (!dropped.contains(&each)) kept.push_back(each);
  }
  comparison.findings = std::move(kept);
  return most_added;
}

}  // namespace beliefbench::tracking

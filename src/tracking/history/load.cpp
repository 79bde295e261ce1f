#include "tracking/history/load.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "tracking/history/levels.hpp"

namespace beliefbench::tracking {
namespace {

/// What the cases with both clocks show at one commit.
struct CommitLoad {
  std::vector<double> excesses = {};  ///< Logarithms of wall time over CPU time, above the least that each case had.
  std::size_t erratic = 0;            ///< The cases in which that jumped since the commit before, and wall time too.
};

using ByCommit = std::map<std::size_t, CommitLoad>;

void add_case(ByCommit& commits, const Timeline& cpu, std::span<const Timeline* const> walls) {
  constexpr double kJump = 0.1;
  std::map<std::size_t, std::pair<double, std::size_t>> sums;
  for (const Timeline* wall : walls) {
    for (const Timeline::Point& point : wall->points) {
      sums[point.rank].first += point.value;
      ++sums[point.rank].second;
    }
  }
  std::vector<std::size_t> ranks;
  std::vector<double> times;
  std::vector<double> ratios;
  for (const Timeline::Point& point : cpu.points) {
    if (sums[point.rank].second < walls.size()) continue;
    ranks.push_back(point.rank);
    ratios.push_back(times.emplace_back(std::log(sums[point.rank].first)) - std::log(point.value));
  }
  const auto least = std::ranges::min_element(ratios);
  for (std::size_t index = 0; index < ranks.size(); ++index) {
    CommitLoad& commit = commits[ranks[index]];
    commit.excesses.push_back(ratios[index] - *least);
    const auto jumped = [&](const auto& values) { return std::abs(values[index] - values[index - 1]) > kJump; };
    if (index > 0 && jumped(ratios) && jumped(times)) ++commit.erratic;
  }
}

/// By rank, where it counts.
std::map<std::size_t, double> load_factors(const ByCommit& commits) {
  // A change and its reversal are two jumps.
  constexpr std::ptrdiff_t kFewestJumps = 3;
  constexpr std::size_t kNearby = 6;
  std::vector<int> jumps;
  for (const auto& [rank, commit] : commits) jumps.push_back(4 * commit.erratic > commit.excesses.size() ? 1 : 0);
  std::map<std::size_t, double> factors;
  std::size_t place = 0;
  for (auto [rank, commit] : commits) {
    const std::size_t first = place - std::min(place, kNearby);
    const std::span near = std::span(jumps).first(std::min(++place + kNearby, jumps.size())).subspan(first);
    if (std::ranges::count(near, 1) < kFewestJumps) continue;
    std::ranges::sort(commit.excesses);
    factors[rank] = std::exp(commit.excesses[(commit.excesses.size() - 1) / 2]);
  }
  return factors;
}

/// Empty if the timing is much steadier than the load, as one that mostly sleeps is.
std::vector<double> factors_for(const Timeline& wall, const std::map<std::size_t, double>& load) {
  std::vector<double> factors;
  double own_moves = 0;
  double load_moves = 0;
  for (const Timeline::Point& point : wall.points) {
    factors.push_back(load.contains(point.rank) ? load.at(point.rank) : 1);
    if (factors.size() == 1 || !load.contains(point.rank)) continue;
    own_moves += std::abs(std::log(point.value / wall.points[factors.size() - 2].value));
    load_moves += std::abs(std::log(factors.back() / factors[factors.size() - 2]));
  }
  return 2 * own_moves > load_moves ? factors : std::vector<double>();
}

}  // namespace

std::vector<Allowance> allowances_for_load(std::span<const Timeline> timelines) {
  using Key = std::array<std::string, 3>;
  std::map<Key, const Timeline*> figures;
  for (const Timeline& each : timelines) figures[{each.machine, each.series.case_id, each.series.metric}] = &each;
  std::vector<Allowance> allowances(timelines.size());
  std::map<std::string, ByCommit> machines;
  std::set<std::string> wall_names;
  for (const Timeline& cpu : timelines) {
    std::vector<const Timeline*> walls;
    for (const std::string& name : cpu.series.wall_times()) {
      const auto wall = figures.find({cpu.machine, cpu.series.case_id, name});
      if (wall == figures.end()) continue;
      walls.push_back(wall->second);
      wall_names.insert(name);
      allowances[wall->second - timelines.data()].stand_in = &cpu;
    }
    if (!walls.empty()) add_case(machines[cpu.machine], cpu, walls);
  }
  std::map<std::string, std::map<std::size_t, double>> loads;
  for (const auto& [machine, commits] : machines) loads[machine] = load_factors(commits);
  for (std::size_t index = 0; index < timelines.size(); ++index) {
    if (wall_names.contains(timelines[index].series.metric))
      allowances[index].factors = factors_for(timelines[index], loads[timelines[index].machine]);
  }
  return allowances;
}

std::vector<double> unexplained(const Timeline& wall, const Allowance& allowance, bool beyond_cpu) {
  std::vector<double> values = wall.values();
  for (std::size_t index = 0; index < allowance.factors.size(); ++index) {
    values[index] /= allowance.factors[index];
    if (!beyond_cpu) continue;
    // Commits from before the history kept CPU times take the first that it has.
    const std::vector<Timeline::Point>& cpu = allowance.stand_in->points;
    values[index] /=
        std::ranges::lower_bound(cpu.begin(), cpu.end() - 1, wall.points[index].rank, {}, &Timeline::Point::rank)
            ->value;
  }
  return values;
}

void restore_wall_times(Timeline& wall, std::span<const double> judged, double threshold) {
  Trend& trend = wall.trend;
  const std::vector<double> values = wall.values();
  for (std::size_t piece = 0; piece < trend.starts.size(); ++piece) {
    const std::size_t start = trend.starts[piece];
    const std::size_t end = piece + 1 < trend.starts.size() ? trend.starts[piece + 1] : values.size();
    double sum = 0;
    for (std::size_t index = start; index < end; ++index) sum += std::log(values[index] / judged[index]);
    for (std::size_t index = start; index < end; ++index)
      trend.fitted[index] *= std::exp(sum / static_cast<double>(end - start));
  }
  for (Change& change : trend.changes) {
    change.before = measured_level(trend, values, change.from);
    change.after = change.shape == Change::kUnconfirmed ? values.back() : measured_level(trend, values, change.to);
  }
  std::erase_if(trend.changes, [&](const Change& each) {
    return (each.worse ? each.after / each.before : each.before / each.after) <= 1 + threshold;
  });
}

}  // namespace beliefbench::tracking

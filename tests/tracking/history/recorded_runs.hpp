#pragma once

#include <cstddef>
#include <filesystem>
#include <fstream>
#include <span>
#include <string>
#include <vector>

#include "beliefbench/text/parse.hpp"
#include "beliefbench/tracking/history.hpp"

namespace beliefbench::tracking {

/// Successive runs of one program, from rows of file,case,repetition,real_time,cpu_time in that order.
inline std::vector<Measurements> recorded_runs(const std::filesystem::path& path) {
  std::ifstream file(path);
  std::string line;
  if (!std::getline(file, line)) throw InputError("cannot read " + path.string());
  std::vector<Measurements> runs;
  while (std::getline(file, line)) {
    const std::vector<std::string> cells = split(line, ',');
    runs.resize(std::stoul(cells.at(0)) + 1);
    std::vector<MeasuredCase>& cases = runs.back().cases;
    if (cases.empty() || cases.back().name != cells.at(1)) {
      cases.push_back({cells[1], cells[1], "box"});
      cases.back().metrics.push_back({.name = "real_time"});
      cases.back().metrics.push_back({.name = "cpu_time", .use = Metric::kOnRequest, .stands_in_for = {"real_time"}});
    }
    for (const std::size_t clock : {1, 2}) cases.back().metrics[clock].add(1e-9 * std::stod(cells.at(2 + clock)));
  }
  return runs;
}

/// Slows `count` cases down, from the one numbered `first`.
struct Slowdown {
  double factor = 1;
  std::size_t first = 0;
  std::size_t count = 1;
  bool wall_alone = false;

  Measurements operator()(Measurements run) const {
    for (std::size_t index = first; index < first + count; ++index) {
      std::vector<Metric>& metrics = run.cases[index % run.cases.size()].metrics;
      for (Metric& clock : std::span(metrics).subspan(1).first(wall_alone ? 1 : metrics.size() - 1)) {
        for (double& sample : clock.samples) sample *= factor;
      }
    }
    return run;
  }
};

/// Commit n is named by n, and has the slowdown from commit `from` on.
inline History history_of(std::span<const Measurements> runs, const Slowdown& slowdown = {}, std::size_t from = 0) {
  History history;
  for (std::size_t commit = 0; commit < runs.size(); ++commit)
    add_measurements(history, commit < from ? runs[commit] : slowdown(runs[commit]), {std::to_string(commit), "", 0},
                     {});
  return history;
}

}  // namespace beliefbench::tracking

// Replays recorded runs of one unchanged program as commits, with planted slowdowns, and prints a Markdown table of
// what `history check` and `compare HISTORY NEW` say with their defaults. Each argument is a file like
// tests/data/timings-*.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "beliefbench/tracking/comparison.hpp"
#include "beliefbench/tracking/timeline.hpp"
#include "tracking/history/recorded_runs.hpp"

namespace {

using namespace beliefbench::tracking;
using Runs = std::span<const Measurements>;
/// How many of how many, in one window of runs. The number varies what is planted, and where.
using Trial = std::function<std::pair<std::size_t, std::size_t>(Runs window, std::size_t number)>;

constexpr std::size_t kWindow = 30;

Trial planted_step(double factor, std::size_t cases, bool wall_alone = false) {
  return [=](Runs window, std::size_t number) {
    const std::size_t from = 10 + number * 7 % 15;
    std::size_t placed = 0;
    for (const Timeline& each : analyse_history(history_of(window, {factor, number, cases, wall_alone}, from), {})) {
      placed += std::ranges::count_if(each.trend.changes, [&](const Change& change) {
        return change.is_alarm() && change.shape == Change::kStep && change.to == from;
      });
    }
    return std::pair(placed, cases);
  };
}

Comparison last_against_the_rest(Runs window, const Slowdown& slowdown) {
  return compare_with_history(history_of(window.first(window.size() - 1)), "", slowdown(window.back()));
}

Trial planted_in_branch(double factor, bool wall_alone = false) {
  return [=](Runs window, std::size_t number) {
    const std::string& name = window.back().cases[number % window.back().cases.size()].name;
    const auto is_found = [&](const Finding& each) { return each.case_name == name && is_regression(each.verdict); };
    const Comparison comparison = last_against_the_rest(window, {factor, number, 1, wall_alone});
    return std::pair(std::ranges::any_of(comparison.findings, is_found), 1);
  };
}

/// Over every window of that length. Where something is planted, few windows are each used several times.
void print_row(const std::string& name, const std::vector<std::vector<Measurements>>& files, std::size_t length,
               const Trial& trial, std::size_t fewest_trials = 100) {
  std::vector<std::string> cells;
  for (const Runs runs : files) {
    const std::size_t windows = runs.size() + 1 - length;
    std::size_t hits = 0;
    std::size_t all = 0;
    for (std::size_t number = 0; number < std::max(windows, fewest_trials); ++number) {
      const auto [hit, of] = trial(runs.subspan(number % windows, length), number);
      hits += hit;
      all += of;
    }
    cells.push_back(fmt::format("{} of {}", hits, all));
  }
  fmt::print("| {} | {} |\n", name, fmt::join(cells, " | "));
}

}  // namespace

int main(int count, char** arguments) {
  std::vector<std::vector<Measurements>> files;
  std::vector<std::vector<Measurements>> wall_only;
  for (const char* path : std::span(arguments, count).subspan(1)) {
    if (files.emplace_back(recorded_runs(path)).size() < kWindow) {
      fmt::print(stderr, "{} has fewer than {} runs\n", path, kWindow);
      return 2;
    }
    for (Measurements& run : wall_only.emplace_back(files.back())) {
      for (MeasuredCase& each : run.cases) each.metrics.pop_back();
    }
  }
  const Trial alarms = [](Runs window, std::size_t) {
    return std::pair(history_fails(analyse_history(history_of(window), {})), 1);
  };
  const Trial fails = [](Runs window, std::size_t) {
    return std::pair(last_against_the_rest(window, {}).fails(false), 1);
  };
  const Trial blind = [](Runs window, std::size_t) {
    return std::pair(last_against_the_rest(window, {}).is_blind(), 1);
  };
  fmt::print("| | {} |\n|{}\n", fmt::join(arguments + 1, arguments + count, " | "),
             fmt::join(std::vector<std::string>(files.size() + 1, " --- |"), ""));
  for (const std::size_t length : {kWindow, kWindow / 2})
    print_row(fmt::format("false alarms in {} commits", length), files, length, alarms, 0);
  print_row("false alarms without CPU times", wall_only, kWindow, alarms, 0);
  for (const int percent : {50, 25, 15})
    print_row(fmt::format("{}% step at its commit", percent), files, kWindow, planted_step(1 + percent / 100.0, 1));
  print_row("50% in 5 cases", files, kWindow, planted_step(1.5, 5));
  print_row("50% in 20 cases", files, kWindow, planted_step(1.5, 20));
  print_row("doubling in wall time alone", files, kWindow, planted_step(2, 1, true));
  print_row("tripling without CPU times", wall_only, kWindow, planted_step(3, 1));
  for (const std::size_t commits : {5, 10, 20}) {
    print_row(fmt::format("compare with {} commits: false alarms", commits), files, commits + 1, fails, 0);
    print_row("the same, without CPU times", wall_only, commits + 1, fails, 0);
    print_row("blind", files, commits + 1, blind, 0);
    print_row("doubling found", files, commits + 1, planted_in_branch(2));
  }
  print_row("tripling in wall time alone found", files, 21, planted_in_branch(3, true));
  print_row("50% found", files, 21, planted_in_branch(1.5));
  print_row(
      "25% in 20 cases found", files, 21,
      [](Runs window, std::size_t) {
        return std::pair(last_against_the_rest(window, {1.25, 0, 20}).fails(false), 1);
      },
      0);
}

#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "beliefbench/tracking/history_report.hpp"
#include "support/sandbox.hpp"
#include "tracking/fixtures.hpp"

namespace beliefbench::tracking {

/// Adds the next commit of a history whose commits are c0, c1, ..., one a day from 2024-01-01.
inline void add_next(History& history, std::vector<MeasuredCase> cases, const Criteria& criteria = {}) {
  const auto number = static_cast<std::int64_t>(history.entries.size());
  add_measurements(history, suite_of(std::move(cases)),
                   {"c" + std::to_string(number), "", 1'704'067'200 + 86'400 * number}, criteria);
}

inline std::string page_of(const History& history, const DashboardOptions& options = {}) {
  const testing::Sandbox sandbox;
  write_history(sandbox.path("history.h5"), history);
  write_history_dashboard(sandbox.path("history.h5"), sandbox.path("page.html"), {}, options);
  return sandbox.read("page.html");
}

/// A ripple of 1% that stands in for noise.
inline double ripple(const History& history) {
  return 1 + 0.01 * (static_cast<double>(history.entries.size() * 7 % 5) - 2) / 2;
}

/// Adds commits at which each case takes about its seconds.
inline void add_level(History& history, int commits, const std::map<std::string, double>& seconds) {
  for (int commit = 0; commit < commits; ++commit) {
    std::vector<MeasuredCase> cases;
    cases.reserve(seconds.size());
    for (const auto& [name, value] : seconds) cases.push_back(timed_case(name, {value * ripple(history)}));
    add_next(history, cases);
  }
}

}  // namespace beliefbench::tracking

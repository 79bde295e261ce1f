#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "beliefbench/tracking/changes.hpp"
#include "beliefbench/tracking/history.hpp"

namespace beliefbench::tracking {

struct HistoryQuery {
  Criteria criteria = {};
  std::string machine = {};  ///< Empty for all, each on its own.
  std::string since = {};    ///< Changes up to this commit are accepted.
  std::size_t last = 1000;   ///< How many of each series' newest commits to use.
  std::string base = {};     ///< Later commits are left out.
  /// Each clock is judged as it was measured. Otherwise CPU time is judged in the cases that waited for a core, and
  /// their wall time only for what that and the load do not explain.
  bool raw_clocks = false;
};

/// One figure of one case on one machine.
struct Timeline {
  struct Point {
    History::Entry entry;  ///< Without its context.
    std::size_t rank = 0;  ///< Its commit's place among all of the history.
    double value = kUnknown;
    double bound = 0;
    std::string text = {};
  };

  std::string machine;
  History::Series series;
  Quantity quantity;
  std::vector<Point> points = {};  ///< Oldest first.
  Trend trend = {};
  /// If the machine's newest commits lack this figure, the first that does, unless the query accepts that.
  std::optional<Point> missing_from = {};
  bool waited = false;  ///< True for a wall time that was judged with an allowance for load.

  std::vector<double> values() const;
  bool has_alarm() const;
  /// What a reader should know beside the size of one of its changes, or nothing.
  std::string note_on(const Change& change) const;
};

/// Where a commit was added twice, the later values count. Throws InputError if the query matches nothing.
std::vector<Timeline> analyse_history(const History& history, const HistoryQuery& query);

/// A case that a machine once measured, and whose figures its newest commit lacks, all or some.
struct VanishedCase {
  const Timeline* last_seen;  ///< Of the figure that went last.
  std::vector<std::string> metrics = {};
  std::string note = {};  ///< What the history knows of the cause.
};

std::vector<VanishedCase> vanished_cases(const std::vector<Timeline>& timelines);

/// True if an alarm stands, or with `strict` if a case has vanished.
bool history_fails(const std::vector<Timeline>& timelines, bool strict = false);

}  // namespace beliefbench::tracking

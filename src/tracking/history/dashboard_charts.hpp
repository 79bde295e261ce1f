#pragma once

#include <string>
#include <vector>

#include "beliefbench/tracking/timeline.hpp"
#include "render/dashboard.hpp"

namespace beliefbench::tracking {

/// Names of commits, as links if there is an address for them.
class CommitLinks {
 public:
  /// Throws InputError unless the pattern is empty, or an http or https address with {} in it.
  explicit CommitLinks(std::string pattern);

  reporting::Dashboard::Span operator()(const std::string& commit) const;

 private:
  std::string pattern_;
};

/// "+31%", "×40.0", "÷500", "+1" for a count that hardly moved, or a status.
std::string change_size_text(const Timeline& timeline, const Change& change);
reporting::Dashboard::Tone tone_of(const Change& change);

/// Adds an axis for each machine, and a chart for each timeline, in their order.
void add_charts(reporting::Dashboard& dashboard, const History& history, const std::vector<Timeline>& timelines,
                const CommitLinks& links);

}  // namespace beliefbench::tracking

#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "beliefbench/render/page.hpp"
#include "beliefbench/tracking/timeline.hpp"

namespace beliefbench::tracking {

/// A hash cut to the length at which people read it; any other name whole.
std::string short_commit(const std::string& commit);

/// A row for each commit of each timeline.
Sheet values_sheet(const std::vector<Timeline>& timelines);
/// A row for each change, alarms first, and then for each case that has vanished. Its notes are history_summary().
Sheet changes_sheet(const std::vector<Timeline>& timelines);
/// That sheet in a format. People get only its notes if it has no row.
std::string render_changes(const std::vector<Timeline>& timelines, Format format);

struct HistorySummary {
  /// On the alarms, and then on all that could not be judged. They reassure only about what is left.
  std::vector<std::string> sentences = {};
  bool is_all_clear = false;  ///< All was judged, and nothing is wrong.
};

HistorySummary history_summary(const std::vector<Timeline>& timelines);

struct DashboardOptions {
  std::string title = "Benchmark history";
  /// The http or https address of a commit, with {} for its name. Without it, commits are not links.
  std::string commit_url = {};
};

/// Writes one HTML document that needs no other file, with the findings and a chart of every series, and returns its
/// summary. Throws InputError if the query matches nothing, or the address is of another form, or `out` is no page.
std::vector<std::string> write_history_dashboard(const std::filesystem::path& history_file,
                                                 const std::filesystem::path& out, const HistoryQuery& query = {},
                                                 const DashboardOptions& options = {});

/// Adds that document to a page, as its last section. If an alarm stands or a case has vanished, it is the first, and
/// the page opens so.
void add_trend_section(Page& page, const std::filesystem::path& history_file, const HistoryQuery& query = {});

}  // namespace beliefbench::tracking

#include "beliefbench/render/sheet.hpp"
#include "beliefbench/text/parse.hpp"
#include "beliefbench/tracking/history.hpp"
#include "beliefbench/tracking/history_report.hpp"
#include "beliefbench/tracking/timeline.hpp"
#include "support/catch.hpp"
#include "tracking/history/histories.hpp"

namespace beliefbench::tracking {

namespace {

std::string summary_of(const History& history, const HistoryQuery& query = {}) {
  return joined(history_summary(analyse_history(history, query)).sentences, " ");
}

}  // namespace

TEST_CASE("a case that stopped being measured is named, until it is back or accepted") {
  History history;
  add_level(history, 8, {{"a", 1}, {"b", 1}});
  CHECK(summary_of(history) == "No alarm in 2 cases.");
  add_level(history, 2, {{"a", 1}});
  CHECK(summary_of(history) == "1 case stopped being measured. That leaves 1 case without an alarm.");
  const std::vector<Timeline> timelines = analyse_history(history, {});
  const Sheet sheet = changes_sheet(timelines);
  REQUIRE(sheet.rows.size() == 1);
  std::vector<std::string> cells;
  for (std::size_t column = 1; column < 6; ++column) cells.push_back(sheet.rows[0][column].exact);
  CHECK(joined(cells) == "b, real_time, vanished, c7, c8");
  CHECK_FALSE(history_fails(timelines));
  CHECK(history_fails(timelines, true));

  CHECK(summary_of(history, {.since = "c7"}).starts_with("1 case"));
  CHECK(summary_of(history, {.since = "c8"}).starts_with("No alarm"));
  add_level(history, 1, {{"a", 1}, {"b", 1}});
  CHECK(summary_of(history) == "No alarm in 2 cases.");
}

TEST_CASE("a timing that is lost while its case goes on has vanished too") {
  History history;
  add_level(history, 8, {{"a", 1}});
  add_next(history, {timed_case("a", {})});
  const std::vector<Timeline> timelines = analyse_history(history, {});
  CHECK(vanished_cases(timelines).at(0).metrics == std::vector<std::string>{"real_time"});
}

TEST_CASE("a case is not missed on a machine that never had it, but a machine that lags is named") {
  History history;
  add_measurements(history, suite_of({timed_case("b", {1})}), {"c0", "arm", 1'704'067'200}, {.metrics = {"status"}});
  add_level(history, 8, {{"a", 1}});
  CHECK(summary_of(history) ==
        "The newest commits were not measured on arm (since 2024-01-01). That leaves 2 cases without an alarm.");
}

TEST_CASE("what is too short, too noisy or too new to judge is not called free of alarms") {
  History history;
  add_level(history, 5, {{"a", 1}});
  CHECK(summary_of(history).starts_with("1 case cannot be judged yet"));
  add_level(history, 5, {{"a", 1}});
  add_level(history, 1, {{"a", 2}});
  CHECK(summary_of(history).starts_with("1 case stood out"));
  History noisy;
  for (int commit = 0; commit < 10; ++commit) add_level(noisy, 1, {{"a", commit % 2 == 0 ? 1 : 1.2}});
  CHECK(summary_of(noisy).starts_with("1 case could hide a step"));
  CHECK(summary_of(noisy).find("without an alarm") == std::string::npos);
}

}  // namespace beliefbench::tracking

#include <algorithm>
#include <cmath>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/numerics/random.hpp"
#include "beliefbench/tracking/history_report.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"
#include "tracking/history/histories.hpp"

namespace beliefbench::tracking {
namespace {

/// 200 commits.
template <class Level>
std::vector<Change> changes_of(Random& random, double noise, Level level, bool more_is_better = false) {
  std::vector<double> values = noisy_samples(random, 1, noise, 200);
  for (int commit = 0; commit < 200; ++commit) values[commit] *= level(commit);
  return noisy_trend(values, more_is_better, {}).changes;
}

void add_commit(History& history, const Placement& placement, double seconds, double parameters = 10) {
  MeasuredCase measured = timed_case("a", {seconds});
  measured.metrics.push_back(count_of("parameters", parameters));
  add_measurements(history, suite_of({measured}), placement, {});
}

Timeline timeline_of(const History& history, const std::string& metric, HistoryQuery query = {}) {
  query.criteria.metrics = {metric};
  return analyse_history(history, query).at(0);
}

}  // namespace

TEST_CASE("a 15% step in 5% noise is placed, and a flat history is left in peace") {
  Random random(1);
  int placed = 0;
  int false_alarms = 0;
  for (int trial = 0; trial < 300; ++trial) {
    const int start = 10 + static_cast<int>(random.below(180));
    const auto step = changes_of(random, 0.05, [&](int commit) { return commit < start ? 1 : 1.15; });
    if (!step.empty() && step[0].shape == Change::kStep && std::abs(static_cast<int>(step[0].to) - start) <= 1)
      ++placed;
    const auto flat = changes_of(random, 0.05, [](int) { return 1; });
    if (std::any_of(flat.begin(), flat.end(), std::mem_fn(&Change::is_alarm))) ++false_alarms;
  }
  CHECK(placed >= 276);
  CHECK(false_alarms <= 3);
}

TEST_CASE("a slope and a staircase of small steps are creep") {
  Random random(2);
  const auto slope = changes_of(random, 0.01, [](int commit) { return 1 + 0.003 * std::clamp(commit - 50, 0, 100); });
  REQUIRE(slope.size() == 1);
  CHECK(slope[0].shape == Change::kCreep);
  CHECK(slope[0].after / slope[0].before == Approx(1.3).epsilon(0.02));
  CHECK(static_cast<double>(slope[0].from) == Approx(50).margin(12));
  CHECK(static_cast<double>(slope[0].to) == Approx(150).margin(12));

  const auto stairs = changes_of(random, 0, [](int commit) { return std::pow(1.05, std::floor(commit / 50.0)); });
  REQUIRE(stairs.size() == 1);
  CHECK(stairs[0].is_alarm());
  CHECK(stairs[0].from == 49);
  CHECK(stairs[0].to == 150);

  const auto hill = changes_of(random, 0.002, [](int commit) { return 1.3 - 0.003 * std::abs(commit - 100); });
  REQUIRE(hill.size() == 2);
  CHECK(hill[0].recovered);
  CHECK_FALSE(hill[1].worse);
}

TEST_CASE("spikes, recoveries and improvements raise no alarm") {
  Random random(3);
  CHECK(changes_of(random, 0.02, [](int commit) { return commit == 70 || commit == 71 ? 3 : 1; }).empty());
  const auto mended = changes_of(random, 0.02, [](int commit) { return commit >= 50 && commit < 90 ? 1.5 : 1; });
  REQUIRE(mended.size() == 2);
  CHECK_FALSE(mended[0].is_alarm());
  CHECK_FALSE(mended[1].is_alarm());
  const auto falling = [](int commit) { return commit < 50 ? 1 : 0.5; };
  CHECK_FALSE(changes_of(random, 0.02, falling).at(0).is_alarm());
  CHECK(changes_of(random, 0.02, falling, true).at(0).is_alarm());
  CHECK(changes_of(random, 0.02, [](int commit) { return commit < 198 ? 1 : 2; }).at(0).shape == Change::kUnconfirmed);
  CHECK(changes_of(random, 0.02, [](int commit) { return commit < 197 ? 1 : 2; }).at(0).is_alarm());
}

TEST_CASE("two commits that are ten times slower are an alarm after any steady past, and one is not") {
  for (const int past : {3, 6, 40}) {
    History history;
    add_level(history, past, {{"a", 1}});
    add_level(history, 1, {{"a", 10}});
    CHECK_FALSE(timeline_of(history, "real_time").has_alarm());
    add_level(history, 1, {{"a", 10}});
    const Timeline timeline = timeline_of(history, "real_time");
    REQUIRE(timeline.has_alarm());
    CHECK(timeline.points[timeline.trend.changes.at(0).to].entry.commit == "c" + std::to_string(past));
  }
}

TEST_CASE("noise that lasts is no alarm, whether or not the cases share it") {
  Random random(4);
  for (const bool is_shared : {false, true}) {
    int false_alarms = 0;
    for (int trial = 0; trial < 60; ++trial) {
      std::vector<NoisySeries> all(10, {.options = {.level = 0.001}});
      std::vector<double> drifts(all.size());
      for (std::size_t commit = 0; commit < 30; ++commit) {
        for (double& drift : drifts) drift = 0.6 * drift + 0.06 * random.normal();
        for (std::size_t index = 0; index < all.size(); ++index) {
          all[index].values.push_back(std::exp(is_shared ? drifts[0] + 0.04 * random.normal() : drifts[index]));
          all[index].ranks.push_back(commit);
        }
      }
      const auto has_alarm = [](const Trend& each) { return std::ranges::any_of(each.changes, &Change::is_alarm); };
      if (std::ranges::any_of(noisy_trends(all), has_alarm)) ++false_alarms;
    }
    CHECK(false_alarms <= 3);
  }
}

TEST_CASE("a step must outlast the swings that the machine often has, and one reverted change is no habit") {
  const std::map<std::string, double> usual{{"a", 1}, {"b", 1}, {"c", 1}, {"d", 1}};
  const auto commits_until_alarm = [&](const std::vector<std::vector<std::string>>& swings) {
    History history;
    add_level(history, 6, usual);
    for (const std::vector<std::string>& names : swings) {
      std::map<std::string, double> disturbed = usual;
      for (const std::string& name : names) disturbed[name] = 1.5;
      add_level(history, 2, disturbed);
      add_level(history, 8, usual);
    }
    int commits = 0;
    for (; commits < 20 && !history_fails(analyse_history(history, {})); ++commits) {
      add_level(history, 1, {{"a", 1.5}, {"b", 1}, {"c", 1}, {"d", 1}});
      CHECK_FALSE(history_summary(analyse_history(history, {})).is_all_clear);
    }
    return commits;
  };
  CHECK(commits_until_alarm({{"a", "b", "c", "d"}}) <= 5);
  CHECK(commits_until_alarm({{"b", "c"}, {"d"}}) == 7);
}

TEST_CASE("a count that grows is an alarm at once, until it is accepted") {
  History history;
  add_commit(history, {"one"}, 1);
  add_commit(history, {"two"}, 1, 11);
  CHECK(timeline_of(history, "parameters").has_alarm());
  CHECK(timeline_of(history, "parameters", {.since = "one"}).has_alarm());
  CHECK_FALSE(timeline_of(history, "parameters", {.since = "two"}).has_alarm());
  CHECK_THROWS_AS(timeline_of(history, "parameters", {.since = "three"}), InputError);
}

TEST_CASE("machines stay apart, time orders commits, and a commit added again keeps its place") {
  History history;
  add_commit(history, {"abcdef0123456789", "", 200}, 2);
  add_commit(history, {"early", "", 100}, 1);
  add_commit(history, {"late"}, 3);
  add_commit(history, {"abcdef0"}, 2.5);
  add_commit(history, {"late", "other"}, 50);
  const Timeline timeline = timeline_of(history, "real_time", {.machine = "box"});
  REQUIRE(timeline.points.size() == 3);
  CHECK(timeline.points[0].entry.commit == "early");
  CHECK(timeline.points[1].value == 2.5);
  CHECK(timeline.points[2].value == 3);
  CHECK(parse_time("1970-01-02T02:00:00+02:00", "--time") == 86400);
  CHECK_THROWS_AS(parse_time("2024-02-31", "--time"), InputError);
}

TEST_CASE("a history of the first release opens, and a report shows its page") {
  const std::filesystem::path file = testing::source_path("tests/data/history-v1.h5");
  const Timeline timeline = timeline_of(read_history(file), "real_time");
  CHECK(timeline.series.format == "google-benchmark");
  CHECK(are_alike(timeline.quantity, Metric().quantity));
  CHECK(timeline.points.size() == 10);
  CHECK(timeline.points.at(timeline.trend.changes.at(0).to).entry.commit == "c6");
  Page page{.sections = {{"Study"}}};
  add_trend_section(page, file);
  CHECK(page.opening.at(0).paragraphs.at(0).starts_with("1 alarm"));
  CHECK(page.sections.front().inner_page == page_of(read_history(file)));
}

TEST_CASE("a history gives back what any figure says of itself") {
  for (const Noise noise : {Noise::kNone, Noise::kRounding, Noise::kMemory, Noise::kTiming}) {
    for (const Better better : {Better::kLower, Better::kHigher}) {
      for (const char* unit : {"", kSeconds, kBytes, "nats"}) {
        History::Series series;
        series.describe({"", unit, better, noise});
        CHECK(series.quantity() == Quantity{"", unit, better, noise});
      }
    }
  }
}

}  // namespace beliefbench::tracking

#include <nlohmann/json.hpp>
#include <regex>

#include "beliefbench/text/parse.hpp"
#include "beliefbench/tracking/history.hpp"
#include "beliefbench/tracking/history_report.hpp"
#include "support/catch.hpp"
#include "tracking/history/histories.hpp"

namespace beliefbench::tracking {

namespace {

nlohmann::json charts_in(const std::string& page) {
  const std::size_t start = page.find('>', page.find("<script id=\"data\"")) + 1;
  return nlohmann::json::parse(page.substr(start, page.find("</script", start) - start));
}

/// The headings of the parts and of the cards, in order.
std::string outline_of(const std::string& page) {
  const std::regex heading("<h[23]>([^<]*)");
  std::vector<std::string> headings;
  for (std::sregex_iterator each(page.begin(), page.end(), heading); each != std::sregex_iterator(); ++each)
    headings.push_back((*each)[1]);
  return joined(headings);
}

}  // namespace

TEST_CASE("the dashboard leads with the worst alarm, and has every series") {
  History history;
  add_level(history, 10, {{"bad", 1e-3}, {"better", 2}, {"flat", 1}, {"gone", 1}, {"mended", 1}, {"worst", 2.4e-7}});
  add_level(history, 5, {{"bad", 1.3e-3}, {"better", 1}, {"flat", 1}, {"mended", 2}, {"worst", 4.8e-7}});
  add_level(history, 5, {{"bad", 1.3e-3}, {"better", 1}, {"flat", 1}, {"mended", 1}, {"worst", 4.8e-7}});
  const std::string page = page_of(history, {.commit_url = "https://example.org/commit/{}"});
  CHECK(outline_of(page) ==
        "Alarms, worst, bad, Improvements, better, mended, Vanished, gone, Every series, bad, better, flat, gone, "
        "mended, worst");
  CHECK(page.find("real_time stepped from 240 ns to 480 ns (+100%) at <a "
                  "href=\"https://example.org/commit/c10\">c10</a> <span class=\"unbroken\">(2024-01-11)") !=
        std::string::npos);

  const nlohmann::json data = charts_in(page);
  const nlohmann::json& worst = data["charts"].back();
  CHECK(worst["unit"] == "ns");
  CHECK(worst["values"].size() == 20);
  CHECK(worst["values"][0] == 237.6);
  CHECK(worst["marks"].dump() == R"([[9,10,"bad","step +100%"]])");
  CHECK(worst["line"].dump() == "[[0,240],[9,240],[10,480],[19,480]]");
  CHECK(data["axes"][0][10].dump() == R"(["c10","https://example.org/commit/c10","2024-01-11T00:00:00Z"])");
}

TEST_CASE("the summary is green only if all was judged and nothing is wrong") {
  History history;
  add_level(history, 5, {{"a", 1}});
  CHECK_THAT(page_of(history), HasText(R"(id="summary" class="doubtful")"));
  add_level(history, 5, {{"a", 1}});
  CHECK_THAT(page_of(history), HasText(R"(id="summary" class="good")"));
  add_level(history, 3, {{"a", 2}});
  CHECK_THAT(page_of(history), HasText(R"(id="summary" class="bad")"));
}

TEST_CASE("a slowdown that was mended within two commits is named on its card") {
  History history;
  add_level(history, 3, {{"a", 1}});
  add_level(history, 2, {{"a", 1.45}});
  add_level(history, 5, {{"a", 1}});
  const std::string page = page_of(history);
  CHECK(outline_of(page) == "Every series, a");
  CHECK(page.find("real_time was worse, too briefly for an alarm, at c3, c4.") != std::string::npos);
}

TEST_CASE("of two workloads with one name, the newer has the plain link") {
  History history;
  add_level(history, 1, {{"a b", 1}});
  MeasuredCase newer = timed_case("a b", {2});
  newer.id += " with more work";
  add_next(history, {newer});
  const std::string page = page_of(history);
  CHECK_THAT(page, HasText(R"(id="case=a%20b"><header><h3>a b</h3><b>2.00 s</b>)"));
  CHECK_THAT(page, HasText(R"(id="case=a%20b&amp;older=1"><header><h3>a b</h3><b>vanished</b>)"));
}

TEST_CASE("a chart keeps each value at its commit when some commits lack it") {
  History history;
  add_level(history, 1, {{"a", 1}});
  add_next(history, {timed_case("late", {2})});
  add_level(history, 1, {{"a", 1}});
  add_next(history, {timed_case("late", {3})});
  const nlohmann::json late = charts_in(page_of(history))["charts"].back();
  CHECK(late["first"] == 1);
  CHECK(late["values"].dump() == "[2,null,3]");
}

TEST_CASE("names stay text on the dashboard, and a link is http or https") {
  const std::string name = "</script><img src=x>\"{data}\xff";
  History history;
  add_measurements(history, suite_of({timed_case(name, {1})}), {name, name}, {});
  const std::string page = page_of(history, {.title = name, .commit_url = "HTTPS://example.org/?a=\"&c={}"});
  CHECK(page.find("<img") == std::string::npos);
  CHECK(outline_of(page) == "Every series, &lt;/script&gt;&lt;img src=x&gt;&quot;{data}\uFFFD");
  CHECK(page.find("href=\"HTTPS://example.org/?a=&quot;&amp;c=%3C%2Fscript%3E%3Cimg%20src%3Dx%3E%22%7Bdata%7D%FF\"") !=
        std::string::npos);
  CHECK(charts_in(page)["axes"][0][0][0] == "</script><img src=x>\"{data}\uFFFD");
  for (const char* address :
       {"javascript:alert(1)//{}", "{}", "//example.org/{}", " https://example.org/{}", "https://example.org/"})
    CHECK_THROWS_AS(page_of(history, {.commit_url = address}), InputError);
}

}  // namespace beliefbench::tracking

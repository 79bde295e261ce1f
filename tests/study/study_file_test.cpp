#include <fmt/format.h>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/numerics/random.hpp"
#include "beliefbench/text/parse.hpp"
#include "study/grid.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"

using namespace beliefbench;

namespace {

std::vector<Grid> grids_of(const std::string& text, const std::filesystem::path& path = "s.toml") {
  static const Registry registry = builtin_constructions();
  std::vector<Grid> grids;
  for (const Settings& settings : parse_study(text, path)) grids.emplace_back(Task::kRun, settings, registry);
  return grids;
}

/// One of the ways in which TOML can say this list.
std::string spelling_of(const std::vector<std::int64_t>& values, Random& random) {
  const bool is_array = random.below(2) == 0;
  std::string text;
  for (const std::int64_t value : values) {
    const std::string digits = std::to_string(value);
    const std::vector<std::string> in_text{digits, fmt::format("{0}..{0}", value), ' ' + digits + ' '};
    const std::vector<std::string> in_array{digits, digits + ".0", '\'' + digits + '\'', "\r\n" + digits + " # note\n"};
    const std::vector<std::string>& forms = is_array ? in_array : in_text;
    text += (text.empty() ? "" : ",") + forms[random.below(forms.size())];
  }
  return is_array ? '[' + text + ']' : '"' + text + '"';
}

constexpr const char* kSampleStudy = R"(# A study
construction = ["gray", "gray-single"]
n = ["2..4", 8]
tolerance = [1e-2, 1e-4]
max_memory = "1.5 GiB"
target = "dirichlet:1.0, parity"
[[grid]]
sharpness = [4, 4.0, "minimal"]
[[grid]]
n = 5
budget = ["none", 1e3]
)";

}  // namespace

TEST_CASE("a grid overrides the top-level keys") {
  const std::vector<Grid> grids = grids_of(kSampleStudy);
  REQUIRE(grids.size() == 2);
  CHECK(grids[0].list<std::int64_t>("n") == std::vector<std::int64_t>{2, 3, 4, 8});
  CHECK(grids[0].list<std::string>("sharpness") == std::vector<std::string>{"4", "minimal"});
  CHECK(grids[1].list<std::int64_t>("n") == std::vector<std::int64_t>{5});
  CHECK(grids[1].list<std::string>("sharpness") == std::vector<std::string>{"auto"});
  CHECK(grids[1].list<std::int64_t>("budget") == std::vector<std::int64_t>{-1, 1000});
  CHECK(grids[1].list<double>("tolerance") == std::vector<double>{1e-2, 1e-4});
  CHECK(grids[1].one<std::int64_t>("max-memory") == 1'610'612'736);
  CHECK(grids[1].targets().at(0).target == "dirichlet");
  CHECK(grids[1].targets().at(1).target == "parity");
  CHECK(grids_of("\xef\xbb\xbfn = 3\r\n").at(0).list<std::int64_t>("n") == std::vector<std::int64_t>{3});
}

TEST_CASE("paths in a study file start at its folder") {
  const testing::Sandbox sandbox;
  const std::filesystem::path data = sandbox.write("a,b.csv", "0,1\n1,1\n");
  const Grid grid = grids_of("target = 'a,b.csv'\ntest = 't.csv'\nvalidation = '/v.csv'", sandbox.path("s.toml")).at(0);
  CHECK(grid.targets().at(0).target == data);
  CHECK(grid.one("test") == sandbox.path("t.csv"));
  CHECK(grid.one("validation") == "/v.csv");
}

TEST_CASE("an error in a study file names the line and the cause") {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"tolerence = 1e-3", "did you mean 'tolerance'"},
      {"[[grids]]", "did you mean 'grid'"},
      {"[grid]", "[[grid]]"},
      {"n = 2..8", "need quotes"},
      {"n = '8..2'", "reversed"},
      {"n = 0", "from 1"},
      {"n = 2.5", "whole number"},
      {"n = []", "empty"},
      {"n = [[1]]", "must be a number"},
      {"tolerance = nan", "finite"},
      {"tolerance = 1", "below 1"},
      {"repetitions = [1, 2]", "one value"},
      {"construction = 'grey'", "did you mean 'gray'"},
      {"target = 'dirichelt'", "did you mean 'dirichlet'"},
      {"method = 'fast'", "unknown method"},
      {"sharpness = 'least'", "minimal"},
      {"max-memory = '4 gallons'", "512MiB"},
      {"grid = [{out = 'a.h5'}]", "whole study"},
      {std::string(20'000, 'a'), "limit"},
  };
  CHECK_THROWS_WITH(grids_of("# nothing\n"), HasText("no keys"));
  for (const auto& mistake : mistakes) {
    CHECK_THROWS_WITH(grids_of("seed = 1\n" + mistake.first), HasText("s.toml, line 2") && HasText(mistake.second));
  }
}

TEST_CASE("sizes of memory") {
  CHECK(parse_memory_size("1e9", "") == 1'000'000'000);
  CHECK(parse_memory_size("2GB", "") == 2'000'000'000);
  CHECK(parse_memory_size("512m", "") == 512 << 20);
  CHECK(parse_memory_size("3 KiB", "") == 3072);
  for (const char* text : {"", "G", "0", "-1G", "1e30", "1,5G"})
    CHECK_THROWS_AS(parse_memory_size(text, ""), InputError);
}

TEST_CASE("every spelling of a list gives that list") {
  Random random(2);
  for (int trial = 0; trial < 300; ++trial) {
    std::vector<std::int64_t> values;
    for (std::int64_t value = 40; value > 0; value -= 1 + static_cast<std::int64_t>(random.below(20)))
      values.push_back(value);
    const std::string text = "n = " + spelling_of(values, random) + "\n[[grid]]\nseed = " + spelling_of(values, random);
    CAPTURE(text);
    const Grid grid = grids_of(text).at(0);
    CHECK(grid.list<std::int64_t>("n") == values);
    CHECK(grid.list<std::int64_t>("seed") == values);
  }
}

TEST_CASE("a damaged study file is read or refused by name, and nothing else") {
  Random random(3);
  const std::string marks = "[]{}\"'=.,#\\\n -e019";
  int refused = 0;
  constexpr int kTrials = 3000;
  for (int trial = 0; trial < kTrials; ++trial) {
    std::string text = kSampleStudy;
    for (std::uint64_t edits = 1 + random.below(3); edits > 0; --edits) {
      const char letter =
          random.below(4) == 0 ? static_cast<char>(random.below(256)) : marks[random.below(marks.size())];
      text.replace(random.below(text.size()), random.below(3), random.below(2), letter);
    }
    CAPTURE(text);
    try {
      for (const Grid& grid : grids_of(text)) CHECK_FALSE(grid.targets().empty());
    } catch (const InputError& error) {
      CHECK_THAT(error.what(), HasText("s.toml, line "));
      ++refused;
    }
  }
  CHECK(refused > 0);
  CHECK(refused < kTrials);
}

#include <algorithm>
#include <nlohmann/json.hpp>
#include <string>
#include <utility>

#include "support/catch.hpp"
#include "support/sandbox.hpp"

using namespace beliefbench::testing;

TEST_CASE("bounds prints exact integers in every format") {
  const Sandbox sandbox;
  for (const std::string format : {"text", "markdown", "csv", "json", "latex", "html"}) {
    CAPTURE(format);
    const CommandResult outcome = sandbox.run("bounds --n 2,64 --k 0,64 --format " + format);
    CHECK(outcome.exit_code == 0);
    CHECK_THAT(outcome.out, HasText("Proposition 5"));
    if (format == "csv" || format == "json")
      CHECK_THAT(outcome.out, HasText("340282366920938463444927863358058659840"));
  }
  const auto rows = nlohmann::json::parse(sandbox.run("bounds --n 16 --format json").out).at("rows");
  const auto tree = std::find_if(rows.begin(), rows.end(), [](const auto& row) { return row.at("name") == "tree"; });
  REQUIRE(tree != rows.end());
  CHECK(tree->at("layers") == 2186);
  CHECK(tree->at("kind") == "floor");
}

TEST_CASE("bounds and verify name the option that is wrong") {
  const Sandbox sandbox;
  for (const auto& [arguments, cause] : {std::pair{"bounds --n 0", "--n"},
                                         {"bounds --n 9..2", "--n"},
                                         {"bounds --k 100000", "--k"},
                                         {"bounds --n 1..2000 --k 0..2000", "at most"},
                                         {"bounds --format xml", "xml"},
                                         {"verify --sharpness 0", "--sharpness"}}) {
    CAPTURE(arguments);
    const CommandResult outcome = sandbox.run(arguments);
    CHECK(outcome.exit_code == 2);
    CHECK_THAT(outcome.err, HasText(cause));
  }
}

TEST_CASE("bounds and a study's table give the same ratios to the lower bound") {
  const Sandbox sandbox;
  REQUIRE(sandbox.run("run --construction all --n 3 --k 0,1").exit_code == 0);
  const auto rows_of = [&](const std::string& command) {
    return nlohmann::json::parse(sandbox.run(command + " --format json").out).at("rows");
  };
  const auto bounds = rows_of("bounds --n 3 --k 0,1");
  int compared = 0;
  for (const auto& row : rows_of("table results.h5 --lower-bound")) {
    for (const auto& bound : bounds) {
      if (bound.at("name") != row.at("construction") || bound.at("k") != row.at("k")) continue;
      CAPTURE(bound.dump());
      CHECK(row.at("size_over_bound") == bound.at("ratio"));
      CHECK(row.at("parameters_over_bound") == bound.at("parameter_ratio"));
      if (bound.at("name") == "rbm" && bound.at("k") == 0) CHECK(row.at("size_over_bound") == 3);
      ++compared;
    }
  }
  CHECK(compared >= 15);
}

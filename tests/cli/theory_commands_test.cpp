#include <nlohmann/json.hpp>

#include "support/catch.hpp"
#include "support/sandbox.hpp"

using namespace beliefbench::testing;

TEST_CASE("bounds prints exact integers in every format") {
  const Sandbox sandbox;
  for (const std::string format : {"text", "markdown", "csv", "json", "latex", "html"}) {
    CAPTURE(format);
    const Outcome outcome = sandbox.run("bounds --n 2,64 --k 0,64 --format " + format);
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
    const Outcome outcome = sandbox.run(arguments);
    CHECK(outcome.exit_code == 2);
    CHECK_THAT(outcome.err, HasText(cause));
  }
}

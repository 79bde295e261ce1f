#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace beliefbench::testing {

TEST_CASE("an output replaces only a file of its own format") {
  const Sandbox sandbox;
  REQUIRE(sandbox.run("run --construction gray --n 2 --out results.h5").exit_code == 0);
  REQUIRE(sandbox.run("build --construction gray --n 2 --out network.h5").exit_code == 0);
  sandbox.write("data.csv", "0,1\n");
  for (const char* command :
       {"build --construction gray --n 2", "target --n 2", "eval network.h5", "fit --architecture rbm:1 --n 2"}) {
    for (const char* name : {"results.h5", "data.csv"}) {
      CAPTURE(command, name);
      const std::string before = sandbox.read(name);
      const CommandResult outcome = sandbox.run(std::string(command) + " --out " + name);
      CHECK(outcome.exit_code == 2);
      CHECK_THAT(outcome.err, HasText("is not replaced"));
      CHECK(sandbox.read(name) == before);
    }
  }
  CHECK(sandbox.run("build --construction gray --n 3 --out network.h5").exit_code == 0);
}

TEST_CASE("a sharpness that no construction takes is refused before any case runs") {
  const Sandbox sandbox;
  const CommandResult outcome = sandbox.run("run --construction gray --n 2 --sharpness 5,1e300");
  CHECK(outcome.exit_code == 2);
  CHECK_THAT(outcome.err, HasText("--sharpness"));
  CHECK_FALSE(std::filesystem::exists(sandbox.path("results.h5")));
}

TEST_CASE("a method that does not apply is unsupported, and a series without a fit shows why") {
  const Sandbox sandbox;
  CHECK_THAT(sandbox.run("run --construction montufar-fixed --n 6 --method lazy --out a.h5").out,
             HasText("unsupported"));
  REQUIRE(sandbox.run("run --construction gray --n 2,3 --out b.h5").exit_code == 0);
  CHECK_THAT(sandbox.run("table b.h5 --view fits").out, HasText("No fit. A fit is shown only where three sizes"));
}

}  // namespace beliefbench::testing

#include <filesystem>
#include <string>

#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace beliefbench {
namespace {

using testing::CommandResult;
using testing::Sandbox;

double printed(const CommandResult& outcome, const std::string& name) {
  INFO(outcome.err);
  REQUIRE(outcome.exit_code == 0);
  const std::size_t start = outcome.out.find("\n" + name + " ");
  REQUIRE(start != std::string::npos);
  return std::stod(outcome.out.substr(start + name.size() + 1));
}

void write_samples(const Sandbox& sandbox) {
  sandbox.write("train.csv", "a,b,c,count\n0,0,0,9\n1,1,0,4\n1,1,1,7\n0,1,0,1\n");
  sandbox.write("valid.csv", "a,b,c,count\n0,0,0,8\n1,1,0,3\n1,1,1,6\n0,0,1,1\n1,0,0,1\n");
  sandbox.write("test.csv", "a,b,c,count\n0,0,0,5\n1,1,1,5\n1,0,1,1\n");
  sandbox.write("other.csv", "a,b,c,count\n0,1,1,5\n1,0,0,5\n");
}

TEST_CASE("fit saves a network in which eval finds the same error") {
  const Sandbox sandbox;
  sandbox.write("counterexample.csv", "y,a,b\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n");
  const std::string rest = " --k 1 --n 2 --target counterexample.csv --out net.h5";
  CHECK(printed(sandbox.run("fit --architecture shallow:1" + rest), "error_tv") > 0.2);
  const CommandResult by_tv = sandbox.run("fit --architecture shallow:1 --objective tv" + rest);
  CHECK(printed(by_tv, "error_tv") == Approx(0.4142).margin(1e-4));
  CHECK(printed(by_tv, "starts") == 100);
  CHECK(printed(by_tv, "starts_at_best") > 5);
  CHECK_THAT(sandbox.run("fit --architecture shallow:1:objective=tv --iterations 2 --format json" + rest).out,
             HasText(R"("objective": "tv")") && HasText(R"("cut_short_by": "iterations")"));
  const CommandResult fitted = sandbox.run("fit --architecture shallow:3" + rest);
  CHECK(printed(fitted, "error_tv") < 1e-4);
  CHECK_THAT(fitted.err, HasText("0/100 trials"));
  CHECK(printed(sandbox.run("eval net.h5 --target parity"), "error_tv") == printed(fitted, "error_tv"));
}

TEST_CASE("the test file guides no choice of fit") {
  const Sandbox sandbox;
  write_samples(sandbox);
  const std::string command = "fit --architecture rbm:2 --restarts 3 --target train.csv --validation valid.csv ";
  const CommandResult first = sandbox.run(command + "--test test.csv --out first.h5");
  const CommandResult second = sandbox.run(command + "--test other.csv --out second.h5");
  CHECK(printed(first, "error_kl") == printed(second, "error_kl"));
  CHECK(printed(first, "test_log_likelihood") > printed(second, "test_log_likelihood"));
  CHECK(printed(sandbox.run("eval second.h5 --test test.csv"), "test_log_likelihood") ==
        printed(first, "test_log_likelihood"));
  CHECK_THAT(sandbox.run(command + "--test valid.csv --out third.h5").err, HasText("the same samples"));
}

TEST_CASE("fit improves a constructed network, in place") {
  const Sandbox sandbox;
  const std::string construction = GENERATE("gray --k 0", "montufar-fixed --k 1", "sutskever-hinton --k 0");
  REQUIRE(sandbox.run("build --n 2 --sharpness 3 --out net.h5 --construction " + construction).exit_code == 0);
  const CommandResult before = sandbox.run("eval net.h5 --target dirichlet");
  const CommandResult after = sandbox.run("fit --from net.h5 --target dirichlet --out net.h5");
  CHECK(printed(after, "parameters") == printed(before, "parameters"));
  CHECK(printed(after, "error_tv") < printed(before, "error_tv") / 100);
  CHECK(printed(sandbox.run("eval net.h5 --target dirichlet"), "error_tv") == printed(after, "error_tv"));
}

TEST_CASE("a fit that runs out of time or is interrupted saves its best weights") {
  const Sandbox sandbox;
  const std::string endless = "fit --architecture rbm:4 --n 10 --restarts 1000000 --out net.h5";
  SECTION("time") {
    const CommandResult outcome = sandbox.run(endless + " --max-seconds 0.5");
    CHECK(outcome.exit_code == 0);
    CHECK_THAT(outcome.err, HasText("cut short by the limit of 0.5 s"));
  }
  SECTION("a signal") {
    const CommandResult outcome = sandbox.shell("'" + testing::program_path().string() + "' " + endless +
                                                " 2>log & while ! [ -s log ]; do sleep 0.02; done; kill $!; wait $!");
    CHECK(outcome.exit_code == 128 + 15);
    CHECK_THAT(sandbox.read("log"), HasText("cut short by a request to stop"));
  }
  CHECK(printed(sandbox.run("eval net.h5"), "parameters") == 54);
}

TEST_CASE("fit keeps its network if the error cannot be measured within the limits") {
  const Sandbox sandbox;
  const CommandResult outcome = sandbox.run(
      "fit --architecture dbn:3 --n 18 --target point --restarts 1 --iterations 1 --method reference --max-seconds 30 "
      "--out net.h5");
  CHECK(printed(outcome, "layers") == 3);
  CHECK_THAT(outcome.err, HasText("the error is not measured"));
  CHECK(std::filesystem::exists(sandbox.path("net.h5")));
}

TEST_CASE("fit refuses bad input before any work, and names the cause") {
  const Sandbox sandbox;
  write_samples(sandbox);
  REQUIRE(sandbox.run("fit --architecture rbm:1 --n 2 --out start.h5").exit_code == 0);
  const auto refusal = [&](const std::string& arguments, const std::string& output = "net.h5") {
    const CommandResult outcome = sandbox.run("fit " + arguments + " --out " + output);
    CHECK(outcome.exit_code == 2);
    CHECK_THAT(outcome.err, !HasText("trials"));
    return outcome.err;
  };
  CHECK_THAT(refusal("--n 2"), HasText("--architecture"));
  CHECK_THAT(refusal("--architecture gray --n 2"), HasText("unknown architecture 'gray'"));
  CHECK_THAT(refusal("--architecture rbm:2 --n 2 --restarts 0"), HasText("--restarts"));
  CHECK_THAT(refusal("--architecture rbm:2 --n 2 --weight-decay -1"), HasText("weight decay"));
  CHECK_THAT(refusal("--architecture rbm:2 --n 2 --objective l2"), HasText("--objective"));
  CHECK_THAT(refusal("--architecture rbm:2:objective=tv --n 2 --objective kl"), HasText("contradicts"));
  CHECK_THAT(refusal("--architecture rbm:2 --target train.csv --validation valid.csv --objective tv"),
             HasText("--objective tv cannot go with --validation"));
  CHECK_THAT(refusal("--architecture shallow:40 --n 2"), HasText("2^40"));
  CHECK_THAT(refusal("--architecture rbm:2 --n 2 --validation train.csv --test missing.csv"), HasText("missing.csv"));
  CHECK_THAT(refusal("--from start.h5"), HasText("--target"));
  CHECK_THAT(refusal("--from start.h5 --target parity --architecture rbm:2"), HasText("is rbm:1"));
  CHECK_THAT(refusal("--from start.h5 --target parity --n 3"), HasText("does not match"));
  CHECK_THAT(refusal("--architecture rbm:2 --n 2", "nowhere/net.h5"), HasText("nowhere"));
  CHECK_THAT(refusal("--architecture rbm:2 --target train.csv --validation valid.csv", "valid.csv"),
             HasText("valid.csv"));
  CHECK_FALSE(std::filesystem::exists(sandbox.path("net.h5")));
}

}  // namespace
}  // namespace beliefbench

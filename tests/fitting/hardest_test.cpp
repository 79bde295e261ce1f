#include "fitting/hardest/hardest.hpp"

#include <atomic>
#include <cmath>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <numbers>
#include <string>
#include <vector>

#include "beliefbench/io/kernel_file.hpp"
#include "beliefbench/model/errors.hpp"
#include "beliefbench/numerics/parallel.hpp"
#include "beliefbench/targets/generators.hpp"
#include "fitting/hardest/climb.hpp"
#include "fitting/hardest/supports.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace beliefbench::fitting {
namespace {

double bits_missed(const FittedTarget& fitted) {
  return fitted.best().kl / std::numbers::ln2;
}

TEST_CASE("there is one support for each class under the cube's symmetries") {
  // The classes of Boolean functions under permuting and negating variables number 3, 6, 22 and 402, with the empty
  // one.
  CHECK(all_supports({0, 1}).size() == 2);
  CHECK(all_supports({0, 2}).size() == 5);
  CHECK(all_supports({0, 3}).size() == 21);
  CHECK(all_supports({0, 4}).size() == 401);
  // Two rows that are equal points, opposite points, a point and a coin, or coins.
  CHECK(all_supports({1, 1}).size() == 4);
  // By Burnside's lemma: three kinds of row on the corners of a square, with two of the kinds exchangeable.
  CHECK(all_supports({2, 1}).size() == 13);
}

TEST_CASE("the supports that count ones start with parity, and leave out mirror images") {
  const std::vector<Kernel> kernels = supports_by_ones({0, 5});
  CHECK(kernels.front() == generate_target("parity", 0, 5, 1));
  // Of the 63 sets of counts, 7 are their own mirror image.
  CHECK(kernels.size() == 7 + (63 - 7) / 2);
}

TEST_CASE("random targets are kernels") {
  Random random(5);
  for (int draw = 0; draw < 200; ++draw) {
    const KernelShape shape{draw % 4, 1 + draw % 3};
    for (Kernel kernel : {random_support(shape, random), with_random_masses(random_support(shape, random), random)})
      REQUIRE_FALSE(normalise_rows(kernel, 1e-12).has_value());
  }
}

TEST_CASE("the search finds the known worst cases") {
  const auto [architecture, k, n, bits] = GENERATE(table<std::string, int, int, double>({
      {"shallow:0", 0, 3, 2},
      {"rbm:0", 0, 6, 5},
      {"shallow:0", 1, 2, 2},  // Its outputs do not see the input.
      {"rbm:1", 0, 3, -0.75 * std::log2(2 * std::numbers::sqrt3 - 3)},
      {"rbm:2", 0, 3, 0.5},
  }));
  CAPTURE(architecture, k, n);
  const HardestResult found = find_hardest(architecture, {k, n}, {.restarts = 40});
  CHECK(std::abs(bits_missed(found.hardest) - bits) < 1e-5);
  CHECK(found.hardest.best().misses);
  CHECK(found.restarts == 40);
  CHECK(found.is_decided);
  CHECK(found.tried_all_supports == (k + n <= 4));
  CHECK(found.cut_short_by == SearchLimit::kNone);
}

TEST_CASE("a climb reaches the peak of its support") {
  const TargetFitter fitter{"shallow:0", {}};
  FittedTarget start{Kernel(0, 2, {0.8, 0.05, 0.05, 0.1})};
  start.add(fitter.from_random(start.target, 1, 1));
  REQUIRE(bits_missed(start) < 0.2);
  CHECK(bits_missed(climb(start, fitter, 0.5, 1)) > 0.999);
}

TEST_CASE("unlucky fits do not make a universal size look hard") {
  const auto finds_hard_target = [](int restarts, std::uint64_t seed) {
    return find_hardest("rbm:3", {0, 3}, {.restarts = restarts, .seed = seed, .tolerance = 1e-3}).hardest.best().misses;
  };
  std::uint64_t seed = 1;
  while (!finds_hard_target(1, seed)) REQUIRE(++seed < 30);
  CHECK_FALSE(finds_hard_target(kFinalistRestarts, seed));
}

TEST_CASE("states of little mass do not make a universal size look hard") {
  // This seed draws a target with 99% of its mass on one state, which random starts miss by 1e-4.
  CHECK_FALSE(find_hardest("rbm:3", {0, 3}, {.restarts = 64, .seed = 1}).hardest.best().misses);
}

TEST_CASE("a target is not hard if only the fit in total variation meets the tolerance") {
  // Of independent bits, the least KL misses two opposite corners by 1/2, and the least variation by sqrt(2) - 1.
  CHECK_FALSE(find_hardest("rbm:0", {0, 2}, {.restarts = 16, .tolerance = 0.49}).hardest.best().misses);
  CHECK(find_hardest("rbm:0", {0, 2}, {.restarts = 16, .tolerance = 0.4}).hardest.best().misses);
}

TEST_CASE("the hardest target does not depend on the threads") {
  const int threads_before = thread_count();
  const auto search_on = [](int threads) {
    set_thread_count(threads);
    return find_hardest("shallow:1", {1, 2}, {.restarts = 20, .iterations = 30}).hardest;
  };
  const FittedTarget alone = search_on(1);
  const FittedTarget shared = search_on(3);
  set_thread_count(threads_before);
  CHECK(alone.target == shared.target);
  CHECK(alone.best().kernel == shared.best().kernel);
}

TEST_CASE("a search that is asked to stop gives what it has, and says so") {
  std::atomic<bool> stop = false;
  const HardestOptions options{.stop_requested = [&] { return stop.load(); },
                               .on_progress = [&](int, int, const std::string& stage) { stop = stage == "climbing"; }};
  const HardestResult found = find_hardest("rbm:1", {0, 3}, options);
  CHECK(found.cut_short_by == SearchLimit::kRequest);
  CHECK_THAT(found.remark, HasText("a request to stop"));
  CHECK(found.restarts == 32);
  CHECK_FALSE(found.is_decided);
  CHECK(bits_missed(found.hardest) > 0.83);
  CHECK_THROWS_AS(find_hardest("rbm:1", {0, 3}, options), Cancelled);
}

TEST_CASE("fitting every target decides nothing unless the search ran to its end") {
  CHECK(find_hardest("rbm:0", {0, 1}).is_decided);
  std::atomic<bool> stop = false;
  const HardestOptions options{.stop_requested = [&] { return stop.load(); },
                               .on_progress = [&](int, int, const std::string&) { stop = true; }};
  const HardestResult found = find_hardest("rbm:0", {0, 1}, options);
  CHECK_FALSE(found.hardest.best().misses);
  CHECK_FALSE(found.is_decided);
}

TEST_CASE("too few iterations do not make a universal size look hard") {
  const HardestResult found = find_hardest("rbm:1", {0, 2}, {.restarts = 16, .iterations = 3});
  CHECK(found.hardest.best().misses);
  CHECK_FALSE(found.is_decided);
  CHECK(found.cut_short_by == SearchLimit::kIterations);
}

TEST_CASE("a miss within rounding decides nothing") {
  const HardestResult found = find_hardest("rbm:0", {0, 1}, {.restarts = 8, .tolerance = 1e-20});
  CHECK(found.hardest.best().misses);
  CHECK_FALSE(found.is_decided);
}

TEST_CASE("hardest writes a target on which fit finds the same error") {
  const testing::Sandbox sandbox;
  const auto found = sandbox.run("hardest --architecture rbm:1 --n 3 --restarts 16 --out target.h5 --format json");
  REQUIRE(found.exit_code == 0);
  CHECK_THAT(found.out, HasText("evidence, not proof"));
  CHECK_THAT(found.err, HasText("trying targets"));
  const auto hardest = nlohmann::json::parse(found.out);
  const auto fitted =
      nlohmann::json::parse(sandbox.run("fit --architecture rbm:1 --target target.h5 --out net.h5 --format json").out);
  CHECK(hardest["verdict"] == "hard");
  CHECK(hardest["target_hash"] == fitted["target_hash"]);
  CHECK(std::abs(hardest["error_kl"].get<double>() - fitted["error_kl"].get<double>()) < 1e-6);
  CHECK(std::abs(hardest["error_tv"].get<double>() - fitted["error_tv"].get<double>()) < 1e-3);
  CHECK_THAT(sandbox.run("hardest --architecture rbm:1 --n 3 --out net.h5").err, HasText("is not replaced"));
}

TEST_CASE("hardest says when time cut it short") {
  const testing::Sandbox sandbox;
  const auto found = sandbox.run("hardest --architecture rbm:1 --n 3 --restarts 1000000 --max-seconds 1 --out t.h5");
  CHECK(found.exit_code == 0);
  CHECK_THAT(found.err, HasText("cut short by the limit of 1 s"));
  CHECK_THAT(found.out, HasText("undecided"));
  CHECK(read_kernel_shape(sandbox.path("t.h5")) == KernelShape{0, 3});
}

TEST_CASE("the help of hardest gives no default for its required size") {
  CHECK_THAT(testing::Sandbox().run("hardest --help").out, HasText("Output bits\n"));
}

TEST_CASE("hardest refuses what it cannot search") {
  const auto [flags, cause] = GENERATE(table<std::string, std::string>({
      {"rbm:2 --n 11", "over the limit of 10"},
      {"rbm:2 --n 6 --k 5000", "over the limit of 10"},
      {"shallow:40 --n 4", "the limit is shallow:16"},
      {"dbn:1000000 --n 10", "the limit is dbn:3"},
      {"rbm:2 --n 3 --max-memory 1KiB", "--max-memory"},
      {"rbm:2:restarts=3 --n 3", "--restarts"},
      {"rbm:2:objective=tv --n 3", "the objective is KL"},
      {"rbm:2 --n 3 --target parity", "--target"},
      {"rbm:2", "--n"},
      {"gray --n 3", "architecture"},
  }));
  const testing::Sandbox sandbox;
  const auto refused = sandbox.run("hardest --out t.h5 --architecture " + flags);
  CHECK(refused.exit_code == 2);
  CHECK_THAT(refused.err, HasText(cause));
  CHECK_FALSE(std::filesystem::exists(sandbox.path("t.h5")));
}

}  // namespace
}  // namespace beliefbench::fitting

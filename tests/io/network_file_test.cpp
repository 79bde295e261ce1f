#include "beliefbench/io/network_file.hpp"

#include <algorithm>
#include <atomic>

#include "beliefbench/io/kernel_file.hpp"
#include "beliefbench/model/errors.hpp"
#include "beliefbench/numerics/parallel.hpp"
#include "beliefbench/numerics/random.hpp"
#include "beliefbench/targets/generators.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace beliefbench {
namespace {

StoredNetwork random_network(Random& random, std::size_t depth, bool with_rbm, bool with_exponents) {
  std::vector<std::size_t> widths(depth + 1);
  for (std::size_t& width : widths) width = 1 + random.below(20);
  widths.front() = with_rbm ? 3 : 1;
  widths.back() = with_rbm ? 3 : 2;
  std::optional<Rbm> rbm;
  if (with_rbm) rbm = Rbm{{1, 2, 3, 4, 5, 6}, {7, 8}, {9, 10, 11}};
  StoredNetwork network(1, 2, rbm, widths, with_exponents);
  for (double& weight : network.layers().weights()) weight = random.normal();
  for (double& bias : network.layers().biases()) bias = random.normal();
  for (std::int32_t& exponent : network.layers().exponents()) exponent = static_cast<int>(random.below(4001)) - 2000;
  return network;
}

bool same_layers(const Network& one, const Network& other, std::size_t first, std::size_t count) {
  LayerBuffer left;
  LayerBuffer right;
  one.fill(first, count, left);
  other.fill(first, count, right);
  const auto same = [](auto a, auto b) { return std::equal(a.begin(), a.end(), b.begin(), b.end()); };
  return same(left.weights(), right.weights()) && same(left.biases(), right.biases()) &&
         same(left.exponents(), right.exponents());
}

}  // namespace

TEST_CASE("any range of a network file's layers can be read, from several threads") {
  const testing::Sandbox box;
  Random random(1);
  for (const std::size_t depth : {0, 1, 64, 65, 3000}) {
    const StoredNetwork network = random_network(random, depth, depth % 2 == 0, depth > 1);
    write_network_file(box.path("network.h5"), network);
    const std::unique_ptr<Network> read = open_network_file(box.path("network.h5"));
    REQUIRE(size_of(*read) == size_of(network));
    if (network.rbm() != nullptr) CHECK(read->rbm()->weights == network.rbm()->weights);
    CHECK(same_layers(*read, network, 0, depth));
    std::atomic<int> mismatches = 0;
    parallel_for(depth, [&](std::size_t first) {
      if (!same_layers(*read, network, first, std::min(1 + first % 3, depth - first))) ++mismatches;
    });
    CHECK(mismatches == 0);
  }
}

TEST_CASE("a kernel file gives back the same bits") {
  const testing::Sandbox box;
  for (const std::string& name : generator_names()) {
    const Kernel kernel = generate_target(name, 2, 9, 1);
    write_kernel_file(box.path("kernel.h5"), kernel);
    CHECK(read_kernel_shape(box.path("kernel.h5")) == KernelShape{2, 9});
    CHECK(read_kernel_file(box.path("kernel.h5")) == kernel);
  }
}

TEST_CASE("an evaluation's rows may fall short of 1 by its bound") {
  const testing::Sandbox box;
  Evaluation evaluation;
  evaluation.kernel = Kernel(0, 1, {0.495, 0.495});
  write_kernel_file(box.path("kernel.h5"), evaluation);
  CHECK_THROWS_WITH(read_kernel_file(box.path("kernel.h5")), HasText("row 0 sums to 0.99"));
  evaluation.error_bound = 0.01;
  write_kernel_file(box.path("kernel.h5"), evaluation);
  CHECK(read_kernel_file(box.path("kernel.h5")) == Kernel(0, 1, {0.5, 0.5}));
}

TEST_CASE("a network file cut at any length is refused") {
  const testing::Sandbox box;
  Random random(2);
  write_network_file(box.path("network.h5"), random_network(random, 4, true, true));
  const std::string bytes = box.read("network.h5");
  for (int trial = 0; trial < 100; ++trial) {
    const auto cut = box.write("cut.h5", bytes.substr(0, 8 + random.below(bytes.size() - 8)));
    CHECK_THROWS_WITH(open_network_file(cut), HasText("truncated"));
  }
}

TEST_CASE("files of format version 1 still open") {
  const Kernel kernel = read_kernel_file(testing::source_path("tests/data/kernel-v1.h5"));
  CHECK(kernel == generate_target("dirichlet", 1, 2, 1));
  const Evaluation evaluation = evaluate(*open_network_file(testing::source_path("tests/data/network-v1.h5")));
  for (std::size_t index = 0; index < kernel.values().size(); ++index) {
    CHECK(evaluation.kernel.values()[index] == Approx(kernel.values()[index]).margin(1e-6));
  }
}

}  // namespace beliefbench

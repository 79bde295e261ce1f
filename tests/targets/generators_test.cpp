#include "beliefbench/targets/generators.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

#include "beliefbench/numerics/parallel.hpp"
#include "numerics/accurate_sum.hpp"
#include "support/catch.hpp"
#include "targets/draws.hpp"

namespace beliefbench {
namespace {

std::size_t support_of(std::span<const double> row) {
  return std::count_if(row.begin(), row.end(), [](double value) { return value > 0; });
}

// The Walsh coefficient of log p for the spins in `mask`.
double interaction(std::span<const double> row, State mask) {
  double sum = 0;
  for (State x = 0; x < row.size(); ++x) sum += (std::popcount(~x & mask) % 2 == 0 ? 1 : -1) * std::log(row[x]);
  return sum / static_cast<double>(row.size());
}

}  // namespace

TEST_CASE("every generator gives distributions, at extreme parameters too") {
  std::vector<std::string> specs = generator_names();
  specs.insert(specs.end(), {"dirichlet:1e-3", "dirichlet:1e-320", "dirichlet:1e308", "sparse:1e-9", "sparse:1",
                             "ising:0", "ising:1e308", "mixture:1"});
  for (const std::string& spec : specs) {
    for (const auto& [k, n] : {std::pair{0, 1}, {3, 1}, {0, 11}, {2, 5}}) {
      const Kernel kernel = generate_target(spec, k, n, 7);
      CAPTURE(spec, kernel.k(), kernel.n());
      CHECK(*std::min_element(kernel.values().begin(), kernel.values().end()) >= 0);
      for (State y = 0; y < kernel.rows(); ++y) CHECK(std::abs(accurate_sum(kernel.row(y)) - 1) < 1e-15);
    }
  }
}

TEST_CASE("targets keep their values from release to release") {
  std::string hashes;
  for (const std::string& name : generator_names())
    hashes += kernel_hash(generate_target(name, 2, 5, 1)).substr(0, 8) + " ";
  for (const char* spec : {"dirichlet:0.1", "dirichlet:5"})
    hashes += kernel_hash(generate_target(spec, 2, 5, 1)).substr(0, 8) + " ";
  CHECK(hashes ==
        "e1cf8c94 3edea9f4 7873b655 a109a8cb 3eaf616f fb3059c8 7afc47ae c471a611 4fc95481 426a9b47 b27f8ac6 ");
}

TEST_CASE("values depend on the seed but not on the threads") {
  const int threads = thread_count();
  set_thread_count(1);
  const Kernel alone = generate_target("dirichlet", 12, 6, 3);
  set_thread_count(2);
  CHECK(generate_target("dirichlet", 12, 6, 3) == alone);
  CHECK(kernel_hash(generate_target("dirichlet", 12, 6, 4)) != kernel_hash(alone));
  set_thread_count(threads);
  std::set<double> first_entries;
  for (State y = 0; y < alone.rows(); ++y) first_entries.insert(alone(y, 0));
  CHECK(first_entries.size() == alone.rows());
}

TEST_CASE("Dirichlet rows have the variance of their alpha") {
  for (const double alpha : {0.05, 0.5, 1.0, 1.5, 20.0}) {
    const Kernel kernel = generate_target("dirichlet:" + std::to_string(alpha), 15, 2, 1);
    double variance = 0;
    for (const double value : kernel.values()) variance += std::pow(value - 0.25, 2) / kernel.values().size();
    CHECK(variance == Approx(0.25 * 0.75 / (4 * alpha + 1)).epsilon(0.02));
  }
}

TEST_CASE("each generator has the structure of its name") {
  CHECK(support_of(generate_target("sparse:0.25", 1, 6, 1).row(1)) == 16);
  CHECK(generate_target("uniform", 0, 1, 1) == Kernel(0, 1, {0.5, 0.5}));
  CHECK(generate_target("parity", 1, 2, 1) == Kernel(1, 2, {0.5, 0, 0, 0.5, 0, 0.5, 0.5, 0}));

  const auto outputs_of = [](const Kernel& kernel) {
    std::set<std::ptrdiff_t> outputs;
    for (State y = 0; y < kernel.rows(); ++y) {
      CHECK(support_of(kernel.row(y)) == 1);
      outputs.insert(std::max_element(kernel.row(y).begin(), kernel.row(y).end()) - kernel.row(y).begin());
    }
    return outputs.size();
  };
  CHECK(outputs_of(generate_target("point", 6, 2, 1)) == 1);
  CHECK(outputs_of(generate_target("boolean", 6, 2, 1)) == 4);

  const Kernel ising = generate_target("ising", 1, 4, 1);
  const Kernel colder = generate_target("ising:2", 1, 4, 1);
  for (State mask = 1; mask < 16; ++mask) {
    const auto has_term = [&](const char* spec) {
      return std::abs(interaction(generate_target(spec, 1, 4, 1).row(1), mask)) > 1e-12;
    };
    CHECK(has_term("product") == (std::popcount(mask) == 1));
    CHECK(has_term("mixture:1") == (std::popcount(mask) == 1));
    CHECK(has_term("mixture"));
    CHECK(has_term("ising") == (std::popcount(mask) <= 2));
    CHECK(interaction(colder.row(0), mask) == Approx(2 * interaction(ising.row(0), mask)).margin(1e-12));
  }
}

TEST_CASE("a generator has one spelling, and a bad one names its fault") {
  CHECK(canonical_generator("dirichlet:1.0") == "dirichlet");
  CHECK(canonical_generator("dirichlet: 5e-1") == "dirichlet:0.5");
  CHECK(canonical_generator("mixture:1e1") == "mixture:10");
  CHECK_THROWS_WITH(canonical_generator("dirichlt"), HasText("did you mean 'dirichlet'"));
  CHECK_THROWS_WITH(canonical_generator("dirichlet:0"), HasText("alpha: '0' is not above 0"));
  CHECK_THROWS_WITH(canonical_generator("sparse:2"), HasText("at most 1"));
  CHECK_THROWS_WITH(canonical_generator("mixture:1.5"), HasText("whole number"));
  CHECK_THROWS_WITH(canonical_generator("ising:-1"), HasText("below 0"));
  CHECK_THROWS_WITH(canonical_generator("parity:3"), HasText("takes no parameter"));
}

TEST_CASE("the hash tells shapes and last bits apart") {
  CHECK(kernel_hash(Kernel(1, 1, {1, 0, 0, 1})) != kernel_hash(Kernel(0, 2, {1, 0, 0, 1})));
  CHECK(kernel_hash(Kernel(0, 1, {1, 0})) != kernel_hash(Kernel(0, 1, {std::nextafter(1.0, 0.0), 0})));
  CHECK(kernel_hash(Kernel(0, 1, {1, 0})) == kernel_hash(Kernel(0, 1, {1, -0.0})));
}

TEST_CASE("the portable logarithm and exponential agree with the library's") {
  Random random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    const double x = -700 * std::pow(random.uniform(), 8);
    REQUIRE(std::abs(draws::portable_exp(x) / std::exp(x) - 1) < 1e-15);
    const double y = 3 * std::exp(x);
    REQUIRE(std::abs(draws::portable_log(y) - std::log(y)) <= 1e-15 * std::abs(std::log(y)));
  }
}

}  // namespace beliefbench

#include "beliefbench/model/likelihood.hpp"

#include <cmath>

#include "support/catch.hpp"

namespace beliefbench {

TEST_CASE("the likelihood is a mean over samples, not over inputs") {
  const Kernel model(1, 1, {0.25, 0.75, 1, 0});
  const Likelihood likelihood = log_likelihood(Kernel(1, 1, {1, 2, 5, 0}), model);
  CHECK(likelihood.mean_log == Approx((std::log(0.25) + 2 * std::log(0.75)) / 8));
  CHECK(likelihood.least_supported == 0.25);
  CHECK(log_likelihood(Kernel(1, 1, {0, 0, 0, 1}), model).mean_log == -HUGE_VAL);
  CHECK_THROWS_WITH(log_likelihood(Kernel(1, 1), model), HasText("at least one sample"));
  CHECK_THROWS_WITH(log_likelihood(Kernel(0, 2), model), HasText("k = 0 and n = 2"));
}

TEST_CASE("a pseudocount goes to every pattern, and an unseen input is uniform") {
  const Kernel counts(1, 1, {2, 0, 0, 0});
  CHECK(smooth_counts(counts, 0) == Kernel(1, 1, {1, 0, 0.5, 0.5}));
  CHECK(smooth_counts(counts, 1) == Kernel(1, 1, {0.75, 0.25, 0.5, 0.5}));
  CHECK_THROWS_WITH(smooth_counts(counts, 1e308), HasText("pseudocount"));
}

}  // namespace beliefbench

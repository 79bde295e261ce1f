#include "numerics/exact_sum.hpp"

#include "support/catch.hpp"

namespace beliefbench {

TEST_CASE("an exact sum keeps what is left when huge terms cancel") {
  ExactSum sum;
  sum.add(3, 1 << 30);
  sum.add(0.1);
  sum.add(-1.5, (1 << 30) + 1);
  CHECK(sum.take() == 0.1);

  // 2^500 - 2^499 - ... - 2^0 = 1.
  sum.add(1, 500);
  for (int exponent = 0; exponent < 500; ++exponent) sum.add(-1, exponent);
  CHECK(sum.take() == 1);

  sum.add(-1, 2000);
  sum.add(1e308);
  CHECK(sum.take() == -ExactSum::kSaturated);
  CHECK(sum.take() == 0);
}

}  // namespace beliefbench

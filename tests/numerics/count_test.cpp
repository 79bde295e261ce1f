#include "beliefbench/numerics/count.hpp"

#include <cmath>
#include <limits>

#include "support/catch.hpp"

using namespace beliefbench;

TEST_CASE("counts are exact beyond 64 bits") {
  const Count big = Count::power_of_two(100);
  CHECK((big + 1).to_string() == "1267650600228229401496703205377");
  CHECK((big * big - 1) / (big - 1) == big + 1);
  CHECK(square_root(big - 1) == Count::power_of_two(50) - 1);
  CHECK(divide_up(big + 1, big) == 2);
  CHECK(divide_up(big, big) == 1);
  CHECK(big - 1 < big);
}

TEST_CASE("a count that does not fit says so, and still has ratios") {
  CHECK((Count::power_of_two(63) - 1).narrow() == std::numeric_limits<std::int64_t>::max());
  CHECK(Count::power_of_two(63).narrow() == -1);
  CHECK(Count::power_of_two(1000).to_double() == 0x1p1000);
  CHECK(std::isinf(Count::power_of_two(2000).to_double()));
  CHECK(ratio(Count::power_of_two(2000) * 3, Count::power_of_two(2001)) == 1.5);
}

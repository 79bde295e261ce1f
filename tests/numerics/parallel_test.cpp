#include "beliefbench/numerics/parallel.hpp"

#include <stdexcept>
#include <string>
#include <vector>

#include "support/catch.hpp"

namespace beliefbench {

TEST_CASE("blocks cover a range once, and the lowest task's exception comes out") {
  std::vector<int> visits(1000);
  parallel_blocks(visits.size(), 64, [&](std::size_t begin, std::size_t end) {
    for (std::size_t index = begin; index < end; ++index) ++visits[index];
  });
  CHECK(visits == std::vector<int>(1000, 1));

  const auto fail_from_seven = [](std::size_t task) {
    if (task >= 7) throw std::runtime_error(std::to_string(task));
  };
  CHECK_THROWS_WITH(parallel_for(100, fail_from_seven), "7");
}

}  // namespace beliefbench

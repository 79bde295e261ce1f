#include "beliefbench/model/network.hpp"

#include "beliefbench/model/network_size.hpp"
#include "support/catch.hpp"

namespace beliefbench {

TEST_CASE("sizes count every layer, hidden unit, weight and bias") {
  CHECK(size_of(StoredNetwork(2, 3, std::nullopt, {2, 5, 3})) == NetworkSize{3, 5, 5, 15 + 18});
  CHECK(size_of(StoredNetwork(0, 3, std::nullopt, {0, 7, 3})) == NetworkSize{2, 7, 7, 7 + 24});
  const Rbm rbm{std::vector<double>(8), std::vector<double>(4), std::vector<double>(2)};
  CHECK(size_of(StoredNetwork(1, 1, rbm, {2})) == NetworkSize{2, 4, 4, 14});
  CHECK(size_of(StoredNetwork(1, 1, rbm, {2, 2})) == NetworkSize{3, 4, 6, 20});
}

TEST_CASE("any range of layers can be filled, and exponents count towards the largest weight") {
  StoredNetwork network(1, 1, std::nullopt, {1, 2, 2, 1}, true);
  network.layers().edit(1).weights[3] = -4;
  network.layers().edit(1).exponents[3] = 2000;
  network.layers().edit(2).biases[0] = 7;
  LayerBuffer buffer;
  network.fill(1, 2, buffer);
  CHECK(buffer[0].row(1)[1] == -4);
  CHECK(buffer[0].exponent(1, 1) == 2000);
  CHECK(buffer[1].biases[0] == 7);
  CHECK(summarise_weights(network).nonzero_parameters == 2);
  CHECK(summarise_weights(network).log2_max_weight == 2002);
}

TEST_CASE("widths that disagree with k and n are refused") {
  CHECK_THROWS_WITH(StoredNetwork(1, 2, std::nullopt, {2, 2}), HasText("first width is 2"));
  CHECK_THROWS_WITH(StoredNetwork(1, 2, std::nullopt, {1, 3}), HasText("last width is 3"));
}

}  // namespace beliefbench

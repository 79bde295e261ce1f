#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "beliefbench/evaluation/log_likelihood.hpp"
#include "beliefbench/numerics/parallel.hpp"
#include "evaluation/networks.hpp"
#include "evaluation/wide/bit_rows.hpp"
#include "evaluation/wide/routes.hpp"
#include "numerics/checkpoint.hpp"

namespace beliefbench::testing {
namespace {

using evaluation::StoredRows;
#ifdef __SIZEOF_FLOAT128__
__extension__ using Quad = __float128;
#else
using Quad = long double;
#endif
using Bits = std::vector<char>;

StoredRows random_rows(std::size_t columns, std::size_t count, Random& random) {
  StoredRows rows{columns};
  // The bits past the last column are random too, and must be ignored.
  for (std::size_t at = 0; at < count * rows.view().row_bytes(); ++at)
    rows.packed.push_back(static_cast<char>(static_cast<int>(256 * random.uniform())));
  return rows;
}

Bits bits_of(BitRows rows, std::size_t row, std::size_t first, std::size_t count) {
  Bits bits;
  for (std::size_t column = first; column < first + count; ++column) bits.push_back(rows.bit(row, column));
  return bits;
}

Bits bits_of(State state, std::size_t count) {
  Bits bits;
  for (std::size_t unit = 0; unit < count; ++unit) bits.push_back(((state >> unit) & 1U) != 0);
  return bits;
}

// The definitions, in logs. Sums are in `Real`, and the small transcendental parts in long doubles.
template <class Real>
struct ByDefinition {
  static Real softplus(const Real& x) {
    const auto size = std::abs(static_cast<long double>(x));
    return (x > 0 ? x : Real(0)) + (size < 60 ? std::log1p(std::exp(-size)) : 0);
  }

  static Real log_sum(const std::vector<Real>& logs) {
    const Real top = *std::max_element(logs.begin(), logs.end());
    long double sum = 0;
    for (const Real& log : logs) sum += std::exp(static_cast<long double>(log - top));
    return top + std::log(sum);
  }

  static Real log_given(const Layer& layer, const Bits& above, const Bits& below) {
    Real log = 0;
    for (std::size_t unit = 0; unit < below.size(); ++unit) {
      Real logit = 0;
      const double* weights = layer.row(unit).data();
      for (std::size_t input = 0; input < layer.inputs; ++input) {
        if (above[input]) logit += weights[input];
      }
      logit += layer.biases[unit];
      log -= softplus(below[unit] ? -logit : logit);
    }
    return log;
  }

  // The log of the sum of the RBM's weights over the hidden units, and the visible ones after those that are given.
  static Real rbm_log(const Rbm& rbm, const Bits& given) {
    std::vector<Real> logs;
    const bool lists_hidden = rbm.hidden() < rbm.visible() - given.size();
    const std::size_t listed = lists_hidden ? rbm.hidden() : rbm.visible() - given.size();
    for (State state = 0; state >> listed == 0; ++state) {
      const Bits bits = bits_of(state, listed);
      Real log = 0;
      std::vector<Real> logits(rbm.hidden_biases.begin(), rbm.hidden_biases.end());
      for (std::size_t unit = 0; unit < rbm.visible(); ++unit) {
        const auto weight = [&](std::size_t hidden) { return rbm.weights[hidden * rbm.visible() + unit]; };
        if (unit >= given.size() && lists_hidden) {
          Real logit = rbm.visible_biases[unit];
          for (std::size_t hidden = 0; hidden < listed; ++hidden) logit += bits[hidden] ? weight(hidden) : 0;
          log += softplus(logit);
        } else if (unit < given.size() ? given[unit] : bits[unit - given.size()]) {
          log += rbm.visible_biases[unit];
          for (std::size_t hidden = 0; hidden < rbm.hidden(); ++hidden) logits[hidden] += weight(hidden);
        }
      }
      for (std::size_t hidden = 0; hidden < rbm.hidden(); ++hidden)
        log += !lists_hidden ? softplus(logits[hidden]) : bits[hidden] ? logits[hidden] : Real(0);
      logs.push_back(log);
    }
    return log_sum(logs);
  }

  // Of the first units of a level; under an RBM, times Z.
  static Real log_of(const StoredNetwork& network, std::size_t level, const Bits& input, const Bits& units) {
    if (level == 0) return rbm_log(*network.rbm(), units);
    const Layer layer = network.layers()[level - 1];
    if (level == 1 && network.rbm() == nullptr) return log_given(layer, input, units);
    std::vector<Real> logs;
    for (State state = 0; state >> layer.inputs == 0; ++state) {
      const Bits above = bits_of(state, layer.inputs);
      logs.push_back(log_of(network, level - 1, input, above) + log_given(layer, above, units));
    }
    return log_sum(logs);
  }

  static std::vector<long double> rows(const StoredNetwork& network, BitRows rows) {
    const auto k = static_cast<std::size_t>(network.k());
    const std::size_t first = network.rbm() != nullptr ? 0 : k;
    std::vector<long double> logs;
    Real total = 0;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const Bits input = bits_of(rows, row, 0, k);
      if (network.rbm() != nullptr && (row == 0 || k > 0)) total = log_of(network, network.depth(), {}, input);
      const Bits units = bits_of(rows, row, first, rows.columns - first);
      logs.push_back(static_cast<long double>(log_of(network, network.depth(), input, units) - total));
    }
    return logs;
  }
};

void require_close(const LogLikelihoods& found, const std::vector<long double>& exact) {
  INFO("method " << found.method);
  REQUIRE(found.values.size() == exact.size());
  for (std::size_t row = 0; row < exact.size(); ++row)
    REQUIRE(std::abs(found.values[row] - exact[row]) <= found.log_error_bound);
}

// Holds each way that takes under `seconds` to its own bound, and not only the one that would be chosen.
void require_every_route_close(const Network& network, BitRows rows, const std::vector<long double>& exact,
                               double resolution = 1e-12, double seconds = 0.01) {
  for (const evaluation::Route& route : evaluation::routes_for(network, rows.size(), Method::kAuto)) {
    if (route.refines || route.cost().seconds > seconds) continue;
    evaluation::Progress progress;
    const auto scores = route.run(rows, {.resolution = resolution}, progress);
    for (std::size_t row = 0; scores && row < exact.size(); ++row) {
      CAPTURE(route.name, scores->method, row);
      REQUIRE(std::abs(scores->rows[row].value - exact[row]) <= scores->rows[row].error);
    }
  }
}

struct WideShape {
  int k;
  int n;
  std::size_t rbm_hidden;
  std::vector<std::size_t> widths;

  StoredNetwork random(double scale, Random& random) const {
    return random_network(k, n, rbm_hidden, widths, scale, random);
  }
};

TEST_CASE("wide likelihoods agree with the reference at small widths, by every route") {
  const WideShape shape =
      GENERATE(WideShape{0, 7, 3, {7}}, WideShape{3, 4, 9, {7}}, WideShape{0, 1, 1, {1}}, WideShape{2, 4, 3, {5, 6}},
               WideShape{0, 6, 2, {3, 4, 6}}, WideShape{3, 3, 0, {3, 3}}, WideShape{0, 6, 0, {0, 7, 6}},
               WideShape{2, 5, 0, {2, 4, 5}}, WideShape{2, 4, 0, {2, 3, 5, 4}});
  Random random(1);
  const StoredRows rows = evaluation::all_states(shape.k + shape.n);
  for (const double scale : {0.0, 0.3, 3.0}) {
    CAPTURE(shape.k, shape.n, shape.widths, scale);
    const StoredNetwork network = shape.random(scale, random);
    const Kernel reference = evaluate(network, {Method::kReference}).kernel;
    std::vector<long double> exact;
    for (State state = 0; state < rows.view().size(); ++state)
      exact.push_back(std::log(static_cast<long double>(reference(state % reference.rows(), state >> shape.k))));
    require_every_route_close(network, rows.view(), exact);
    const LogLikelihoods found = log_likelihoods(network, rows.view());
    require_close(found, exact);
    CHECK(found.log_error_bound < 1e-6);
    CHECK(found.log_partition.has_value() == (shape.rbm_hidden > 0));
    const LogLikelihoods forced = log_likelihoods(network, rows.view(), {{Method::kReference}});
    CHECK(forced.method == "reference");
    require_close(forced, exact);
    if (found.log_partition && forced.log_partition)
      CHECK(std::abs(*found.log_partition - *forced.log_partition) <= found.log_error_bound + forced.log_error_bound);
  }
}

TEST_CASE("wide likelihoods keep a tight bound at every scale of weights") {
  const WideShape shape =
      GENERATE(WideShape{0, 201, 5, {201}}, WideShape{0, 5, 90, {5}}, WideShape{41, 50, 4, {91}},
               WideShape{70, 3, 60, {73}}, WideShape{0, 200, 0, {0, 5, 200}}, WideShape{67, 90, 0, {67, 4, 90}},
               WideShape{50, 60, 0, {50, 60}}, WideShape{43, 70, 0, {43, 2, 3, 70}}, WideShape{33, 40, 3, {3, 4, 73}});
  Random random(2);
  for (const double scale : {1e-9, 0.1, 1.0, 10.0, 100.0, 1e4, 1e9, 1e16, 1e100, 1e290}) {
    CAPTURE(shape.k, shape.n, shape.widths, scale);
    const StoredNetwork network = shape.random(scale, random);
    const StoredRows rows = random_rows(shape.k + shape.n, 3, random);
    const std::vector<long double> exact = ByDefinition<Quad>::rows(network, rows.view());
    for_each_simd_target([&] {
      const LogLikelihoods found = log_likelihoods(network, rows.view());
      require_close(found, exact);
      REQUIRE(found.log_error_bound < 1e-9 * std::max(1.0, scale));
    });
    require_every_route_close(network, rows.view(), exact);
    const LogLikelihoods found = log_likelihoods(network, rows.view());
    if (shape.rbm_hidden == 0 || shape.k == 70) {
      CHECK_FALSE(found.log_partition);
    } else {
      const auto partition = static_cast<long double>(ByDefinition<Quad>::rbm_log(*network.rbm(), {}));
      CHECK(std::abs(found.log_partition.value_or(0) - partition) <= found.log_error_bound);
    }
  }
}

TEST_CASE("wide likelihoods hold over many blocks of states and at 10,000 columns") {
  const WideShape shape = GENERATE(WideShape{0, 16, 15, {16}}, WideShape{0, 6, 0, {0, 15, 6}},
                                   WideShape{0, 10000, 3, {10000}}, WideShape{5000, 5000, 0, {5000, 3, 5000}});
  Random random(3);
  // At the larger, some units are too steep for tables, and some rows of the product underflow.
  for (const double scale : {1.0, 60.0}) {
    CAPTURE(shape.k, shape.n, scale);
    const StoredNetwork network = shape.random(scale, random);
    const StoredRows rows = random_rows(shape.k + shape.n, 2, random);
    const std::vector<long double> exact = ByDefinition<long double>::rows(network, rows.view());
    for_each_simd_target([&] { require_every_route_close(network, rows.view(), exact, 1e-12, 0.015); });
    const LogLikelihoods found = log_likelihoods(network, rows.view());
    require_close(found, exact);
    CHECK(found.log_error_bound < 1e-8 * scale);
  }
}

TEST_CASE("wide likelihoods hold over several waves of states") {
  // Each output sees one hidden unit, so the network is a product of 22 small ones.
  constexpr std::size_t kHidden = 22;
  constexpr std::size_t kEach = 3;
  Random random(4);
  const double scale = GENERATE(1.0, 150.0);
  StoredNetwork whole(0, kHidden * kEach, std::nullopt, {0, kHidden, kHidden * kEach});
  const StoredRows rows = random_rows(kHidden * kEach, 5, random);
  std::vector<long double> exact(5);
  for (std::size_t hidden = 0; hidden < kHidden; ++hidden) {
    const StoredNetwork part = random_network(0, kEach, 0, {0, 1, kEach}, scale, random);
    whole.layers().edit(0).biases[hidden] = part.layers()[0].biases[0];
    for (std::size_t unit = 0; unit < kEach; ++unit) {
      whole.layers().edit(1).row(hidden * kEach + unit)[hidden] = part.layers()[1].weights[unit];
      whole.layers().edit(1).biases[hidden * kEach + unit] = part.layers()[1].biases[unit];
    }
    for (std::size_t row = 0; row < exact.size(); ++row)
      exact[row] += ByDefinition<long double>::log_of(part, 2, {}, bits_of(rows.view(), row, hidden * kEach, kEach));
  }
  const LogLikelihoods found = log_likelihoods(whole, rows.view());
  require_close(found, exact);
  CHECK(found.log_error_bound < 1e-10);
}

TEST_CASE("wide likelihoods take weights with exponents that cancel") {
  Random random(5);
  StoredNetwork network(0, 50, std::nullopt, {0, 4, 50}, true);
  randomise(network.layers().weights(), 1, random);
  randomise(network.layers().biases(), 1, random);
  const MutableLayer last = network.layers().edit(1);
  StoredNetwork small = StoredNetwork::copy_of(network);
  const StoredRows rows = random_rows(50, 4, random);
  const int exponent = GENERATE(60, 2000, 1 << 30);
  for (std::size_t unit = 0; unit < last.units; ++unit) {
    last.row(unit)[1] = -last.row(unit)[0];
    last.exponents[unit * 4] = last.exponents[unit * 4 + 1] = exponent;
    // Only the states in which the two cancel count, at this size as at any larger.
    small.layers().edit(1).row(unit)[0] = 1e4 * last.row(unit)[0];
    small.layers().edit(1).row(unit)[1] = 1e4 * last.row(unit)[1];
  }
  const LogLikelihoods found = log_likelihoods(network, rows.view());
  require_close(found, ByDefinition<Quad>::rows(small, rows.view()));
  CHECK(found.method == "terms");
  CHECK(found.log_error_bound < 1e-11);
}

TEST_CASE("wide likelihoods count the mass that the evaluator dropped") {
  // A sharp network gives the hidden layer, which 96 outputs then copy. Most states come only from its faults.
  Random random(6);
  const StoredNetwork upper = constructed("gray", 0, 6, 16, "sparse:0.1");
  std::vector<std::size_t> widths(upper.depth() + 1, 6);
  widths.push_back(96);
  StoredNetwork network(0, 96, *upper.rbm(), widths);
  std::ranges::copy(upper.layers().weights(), network.layers().weights().begin());
  std::ranges::copy(upper.layers().biases(), network.layers().biases().begin());
  const MutableLayer last = network.layers().edit(upper.depth());
  for (std::size_t unit = 0; unit < 96; ++unit) {
    last.row(unit)[unit % 6] = 12;
    last.biases[unit] = -6;
  }
  const Kernel hidden = evaluate(upper, {Method::kReference}).kernel;
  StoredRows rows{96};
  std::vector<long double> exact;
  for (State state = 0; state < 64; ++state) {
    State copies = 0;
    for (int copy = 0; copy < 8; ++copy) copies |= state << (6 * copy);
    StoredRows half{48};
    half.append(copies);
    rows.packed += half.packed + half.packed;
    std::vector<long double> logs;
    for (State above = 0; above < 64; ++above) {
      logs.push_back(std::log(static_cast<long double>(hidden(0, above))) +
                     ByDefinition<long double>::log_given(network.layers()[upper.depth()], bits_of(above, 6),
                                                          bits_of(rows.view(), state, 0, 96)));
    }
    exact.push_back(ByDefinition<long double>::log_sum(logs));
  }
  for (const double resolution : {1e-2, 1e-6, 1e-12}) {
    CAPTURE(resolution);
    require_every_route_close(network, rows.view(), exact, resolution, 0.1);
    const LogLikelihoods found = log_likelihoods(network, rows.view(), {{.resolution = resolution}});
    require_close(found, exact);
    CHECK(found.log_error_bound <= 1e-6);
  }
}

TEST_CASE("wide likelihoods of constructions agree with the reference") {
  const auto [name, k] = GENERATE(std::pair{"gray", 2}, std::pair{"rbm", 0}, std::pair{"montufar-fixed", 2},
                                  std::pair{"montufar-trainable", 1});
  CAPTURE(name);
  const StoredNetwork network = constructed(name, k, 3, std::nullopt);
  const StoredRows rows = evaluation::all_states(k + 3);
  const LogLikelihoods reference = log_likelihoods(network, rows.view(), {{Method::kReference}});
  const LogLikelihoods found = log_likelihoods(network, rows.view());
  CHECK(found.log_error_bound <= 1e-6);
  for (std::size_t row = 0; row < found.values.size(); ++row)
    CHECK(std::abs(found.values[row] - reference.values[row]) <= found.log_error_bound + reference.log_error_bound);
}

TEST_CASE("wide likelihoods take the cheaper side") {
  Random random(7);
  const auto method = [&](const WideShape& shape, std::size_t rows = 3) {
    return log_likelihoods(shape.random(0.5, random), random_rows(shape.k + shape.n, rows, random).view()).method;
  };
  CHECK(method({0, 26, 12, {26}}) == "hidden");
  CHECK(method({0, 12, 26, {12}}) == "visible");
  CHECK(method({20, 4, 30, {24}}) == "outputs");
  CHECK(method({0, 26, 0, {0, 10, 26}}) == "hidden");
  // The whole kernel is forecast to be cheaper, as it would be for sharp layers.
  CHECK_THAT(method({0, 17, 2, {4, 17, 17}}, 3000), Catch::Matchers::EndsWith("hidden"));
  CHECK(log_likelihoods(constructed("gray", 0, 12, 45), random_rows(12, 4000, random).view()).method == "lazy");
}

TEST_CASE("wide likelihoods have the same bits on any number of threads") {
  const WideShape shape = GENERATE(WideShape{0, 400, 17, {400}}, WideShape{30, 60, 16, {90}},
                                   WideShape{30, 60, 0, {30, 16, 60}}, WideShape{3, 60, 0, {3, 4, 5, 60}});
  Random random(8);
  const StoredNetwork network = shape.random(2, random);
  const StoredRows rows = random_rows(shape.k + shape.n, 600, random);
  const int threads = thread_count();
  set_thread_count(1);
  const LogLikelihoods alone = log_likelihoods(network, rows.view());
  set_thread_count(3);
  const LogLikelihoods shared = log_likelihoods(network, rows.view());
  set_thread_count(threads);
  CHECK(alone.values == shared.values);
  CHECK(alone.log_partition == shared.log_partition);
  CHECK(alone.log_error_bound == shared.log_error_bound);
}

TEST_CASE("wide likelihoods refuse what is too large, naming the limit") {
  Random random(9);
  const auto score = [&](const WideShape& shape, const EvaluationOptions& options = {}) {
    log_likelihoods(shape.random(0.1, random), random_rows(shape.k + shape.n, 2, random).view(), {options});
  };
  CHECK_THROWS_WITH(score({0, 784, 50, {784}}), HasText("50 hidden and 784 visible") && HasText("at most 40"));
  CHECK_THROWS_WITH(score({0, 784, 0, {0, 200, 784}}), HasText("200 units") && HasText("at most 40"));
  CHECK_THROWS_WITH(score({0, 784, 5, {35, 784}}), HasText("35 units") && HasText("at most 30"));
  CHECK_THROWS_WITH(score({0, 784, 0, {0, 200, 10, 784}}), HasText("200 units") && HasText("at most 31"));
  CHECK_THROWS_WITH(score({0, 784, 0, {0, 200, 10, 10, 784}}), HasText("200 units") && HasText("at most 31"));
  CHECK_THROWS_WITH(score({0, 784, 38, {784}}, {.max_seconds = 100}), HasText("2^38") && HasText("max_seconds"));
  CHECK_THROWS_WITH(score({0, 784, 0, {0, 24, 784}}, {.max_bytes = 1e6}), HasText("2^24") && HasText("max_bytes"));
  const StoredNetwork forward = WideShape{0, 40, 0, {0, 3, 40}}.random(1, random);
  CHECK_THROWS_AS(log_partition(forward), Unsupported);
  CHECK_THROWS_WITH(log_likelihoods(forward, random_rows(39, 1, random).view()), HasText("39 columns"));
  CHECK(log_likelihoods(forward, {40, {}}).values.empty());
  CHECK_THROWS_WITH(log_partition(WideShape{0, 60, 4, {60}}.random(1e305, random)), HasText("1e+300"));
}

TEST_CASE("wide likelihoods report progress, and can be stopped") {
  Random random(10);
  const WideShape shape = GENERATE(WideShape{0, 100, 18, {100}}, WideShape{0, 100, 0, {0, 18, 100}});
  const StoredNetwork network = shape.random(1, random);
  const StoredRows rows = random_rows(100, 300, random);
  const int threads = thread_count();
  set_thread_count(1);
  std::vector<double> shares;
  log_likelihoods(network, rows.view(), {.progress = [&](double share) { shares.push_back(share); }});
  set_thread_count(threads);
  REQUIRE(shares.size() >= 16);
  CHECK(std::ranges::is_sorted(shares));
  CHECK(shares.front() < 0.2);
  CHECK(shares.back() > 0.9);
  const CheckpointScope scope([] { throw Cancelled(); });
  CHECK_THROWS_AS(log_likelihoods(network, rows.view()), Cancelled);
}

}  // namespace
}  // namespace beliefbench::testing

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <span>
#include <vector>

#include "beliefbench/numerics/parallel.hpp"
#include "constructions/units.hpp"
#include "evaluation/networks.hpp"
#include "evaluation/rbm/narrow_units.hpp"
#include "evaluation/rbm/top.hpp"
#include "numerics/exact_sum.hpp"

namespace beliefbench::testing {
namespace {

constexpr Limits kNoRbmLimits{1e12};

// All that is large is summed exactly, and the rest is a sum of small positive long doubles.
void add_log_mass(const Rbm& rbm, State state, double sign, ExactSum& sum) {
  const auto add_row = [&](std::span<const double> weights) {
    for (State rest = state; rest != 0; rest &= rest - 1) sum.add(sign * weights[std::countr_zero(rest)]);
  };
  const Layer hidden{rbm.visible(), rbm.hidden(), rbm.weights, {}, rbm.hidden_biases};
  add_row(rbm.visible_biases);
  for (std::size_t unit = 0; unit < rbm.hidden(); ++unit) {
    long double logit = hidden.biases[unit] + evaluation::weight_of_state(hidden.row(unit), state);
    if (std::abs(logit) < 70) {
      logit = evaluation::exact_logit(hidden, unit, state);
      const long double small = sign * std::log1p(std::exp(-std::abs(logit)));
      sum.add(static_cast<double>(small));
      sum.add(static_cast<double>(small - static_cast<double>(small)));
    }
    if (logit <= 0) continue;
    sum.add(sign * hidden.biases[unit]);
    add_row(hidden.row(unit));
  }
}

struct RbmErrors {
  double found = 0;
  double bound = 0;
};

// The largest relative error of an entry. Where weights cancel, the reference's own bound is too loose to show it.
RbmErrors require_entries_within_bound(const Rbm& rbm) {
  const evaluation::Distribution result = evaluation::rbm_distribution(rbm, true, kNoRbmLimits);
  ExactSum less_heaviest;
  add_log_mass(rbm, std::ranges::max_element(result.mass) - result.mass.begin(), -1, less_heaviest);
  std::vector<long double> exact(result.mass.size());
  long double total = 0;
  for (State state = 0; state < exact.size(); ++state) {
    ExactSum sum = less_heaviest;
    add_log_mass(rbm, state, 1, sum);
    total += exact[state] = std::exp(sum.take());
  }
  RbmErrors errors{0, result.error.relative};
  for (State state = 0; state < exact.size(); ++state) {
    const long double q = exact[state] / total;
    const auto error = static_cast<double>(std::abs(result.mass[state] - q) / (q + 1e-270L));
    if (!(error <= errors.found)) errors.found = error;
  }
  REQUIRE(errors.found <= errors.bound);
  return errors;
}

/// The same distribution, with the bits of `mask` meaning their opposites.
StoredNetwork with_bits_inverted(StoredNetwork network, State mask) {
  Rbm& rbm = *network.edit_rbm();
  for (std::size_t bit = 0; bit < rbm.visible(); ++bit) {
    if (bit_of(mask, static_cast<int>(bit)) == 0) continue;
    rbm.visible_biases[bit] *= -1;
    for (std::size_t unit = 0; unit < rbm.hidden(); ++unit)
      rbm.hidden_biases[unit] -= rbm.weights[unit * rbm.visible() + bit] *= -1;
  }
  return network;
}

constexpr std::size_t kRepeats = 120'000;

Rbm repeated_unit(const std::vector<double>& weights, double bias, const std::vector<double>& visible_biases) {
  Rbm rbm{{}, std::vector(kRepeats, bias), visible_biases};
  for (std::size_t unit = 0; unit < kRepeats; ++unit)
    rbm.weights.insert(rbm.weights.end(), weights.begin(), weights.end());
  return rbm;
}

}  // namespace

TEST_CASE("a sharp RBM is within its bound in every entry, whole, noisy, rounded or damaged") {
  Random random(3);
  for (const char* name : {"rbm-stars", "rbm", "gray"}) {
    for (const char* target : {"dirichlet", "parity", "ising"}) {
      for (const double sharpness : {3.0, 22.0, 60.0}) {
        const StoredNetwork whole = constructed(name, 0, 7, sharpness, target);
        StoredNetwork damaged = whole;
        std::vector<double>& weights = damaged.edit_rbm()->weights;
        for (const double size : {0.01, 3.0, 300.0}) weights[random.below(weights.size())] += size * random.normal();
        const std::array networks{whole,
                                  damaged,
                                  noisy(whole, 1e-9, random),
                                  noisy(whole, 0.3, random),
                                  changed(whole, [](double& value) { value = std::round(value / 4) * 4; }),
                                  with_bits_inverted(whole, random.below(128))};
        for (std::size_t index = 0; index < networks.size(); ++index) {
          CAPTURE(name, target, sharpness, index);
          CHECK(require_entries_within_bound(*networks[index].rbm()).bound < 1e-12);
          require_within_bound(evaluate(networks[index]), evaluate(networks[index], {Method::kReference}), 1e-12);
        }
      }
    }
  }
}

TEST_CASE("an RBM of random steep units with few weights is within its bound in every entry") {
  Random random(4);
  for (int trial = 0; trial < 200; ++trial) {
    const std::size_t bits = 1 + random.below(8);
    Rbm rbm = *random_network(0, static_cast<int>(bits), 1 + random.below(6), {bits}, 1, random).rbm();
    // Few sizes, so that there are ties, and logits of exactly 0.
    constexpr std::array kSizes{0.0, 0.0, 0.0, 1e-300, 0.25, 15.0, 40.0, 40.0, 800.0};
    for (auto* values : {&rbm.weights, &rbm.hidden_biases}) {
      for (double& value : *values) value = std::copysign(kSizes[random.below(kSizes.size())], value);
    }
    CAPTURE(trial);
    require_entries_within_bound(rbm);
  }
}

TEST_CASE("weights that cancel cost an RBM no accuracy") {
  // Its weights reach 2^17, and the work is enough to be split.
  const StoredNetwork network = constructed("rbm-stars", 0, 11, 25, "parity");
  Random random(5);
  CHECK(require_entries_within_bound(*noisy(network, 1e-9, random).rbm()).bound < 1e-13);
  const Kernel target = generate_target("parity", 0, 17, 1);
  const Evaluation result = evaluate(*builtin_constructions().get("rbm-stars")->build(target, {}).network);
  CHECK(result.error_bound < 1e-13);
  CHECK(distance(target, result.kernel).tv < 1e-6);
}

TEST_CASE("each term of an RBM's bound is needed") {
  RbmErrors errors;
  SECTION("factors just under the floor") {
    errors = require_entries_within_bound(repeated_unit({100}, -141.7, {-5}));
  }
  SECTION("the rounding of factors near 2") {
    errors = require_entries_within_bound(repeated_unit({100.3}, -100, {-102'528}));
  }
  SECTION("weights under the grid's step") {
    Rbm rbm = repeated_unit({0x1.fp-58, 1600}, -800, {-5, -800.0 * (kRepeats - 1)});
    rbm.weights[1] = rbm.hidden_biases[0] = -4.5e14;
    errors = require_entries_within_bound(rbm);
  }
  CHECK(errors.found > errors.bound / 500);
}

TEST_CASE("an RBM is right, and has the same bits, in any number of parts") {
  Random random(6);
  // These units are linear on a small subcube, and yet far under the floor at some of its states.
  StoredNetwork few_states = random_network(0, 20, 800, {20}, 1, random);
  Rbm& rbm = *few_states.edit_rbm();
  for (std::size_t unit = 0; unit < rbm.hidden(); ++unit) {
    const std::span<double> row = std::span(rbm.weights).subspan(unit * rbm.visible(), rbm.visible());
    rbm.hidden_biases[unit] = constructions::write_detector(row, random.below(state_count(14)), 1000) - 850;
    for (double& weight : row.last(6)) weight = -100 * random.uniform();
  }
  REQUIRE(evaluation::NarrowUnits(evaluation::RbmView(rbm), true, kNoRbmLimits).are_sparse());
  const int threads = thread_count();
  for (const StoredNetwork& network : {few_states, constructed("rbm-stars", 0, 14, std::nullopt),
                                       with_bits_inverted(constructed("rbm-stars", 0, 13, 12, "ising"), 0x1535),
                                       noisy(constructed("rbm", 0, 13, 5), 0.1, random)}) {
    set_thread_count(1);
    const evaluation::Distribution one = evaluation::rbm_distribution(*network.rbm(), true, kNoRbmLimits);
    // As many as give the most parts.
    set_thread_count(9);
    const double bytes_of_one = 24.0 * one.mass.size() + 48.0 * network.rbm()->hidden();
    CHECK_NOTHROW(evaluation::rbm_distribution(*network.rbm(), true, {bytes_of_one}));
    const evaluation::Distribution many = evaluation::rbm_distribution(*network.rbm(), true, kNoRbmLimits);
    CHECK((one.mass == many.mass));
    CHECK(one.error.relative == many.error.relative);
    // There are too many states to sum them all exactly, so some are held against the heaviest.
    const std::vector<double>& mass = many.mass;
    const State heaviest = std::ranges::max_element(mass) - mass.begin();
    for (int trial = 0; trial < 50; ++trial) {
      const State state = random.below(mass.size());
      ExactSum log_ratio;
      add_log_mass(*network.rbm(), state, 1, log_ratio);
      add_log_mass(*network.rbm(), heaviest, -1, log_ratio);
      const auto q = static_cast<double>(mass[heaviest] * std::exp(log_ratio.take()));
      REQUIRE(std::abs(mass[state] - q) <= 2 * many.error.relative * q + 1e-280);
    }
  }
  set_thread_count(threads);
}

TEST_CASE("an RBM with a weight that is not a number gets a bound of 1") {
  for (const auto values : {&Rbm::weights, &Rbm::hidden_biases, &Rbm::visible_biases}) {
    StoredNetwork network = constructed("rbm", 0, 5, std::nullopt);
    (network.edit_rbm()->*values)[1] = std::nan("");
    CHECK(evaluate(network).error_bound == 1);
  }
  CHECK(evaluation::rbm_distribution({{0, 0}, {std::nan("")}, {0, 0}}, true, kNoRbmLimits).error.relative > 1);
}

TEST_CASE("huge biases cost an RBM no accuracy") {
  Random random(8);
  for (const StoredNetwork& network :
       {constructed("rbm", 0, 6, 20), constructed("rbm-stars", 0, 6, 20), random_network(0, 6, 5, {6}, 1, random)}) {
    for (const auto biases : {&Rbm::hidden_biases, &Rbm::visible_biases}) {
      for (const double huge : {-1e300, -1e30, -2e5, 2e5, 1e14, 1e300}) {
        CAPTURE(huge);
        Rbm rbm = *network.rbm();
        (rbm.*biases)[1] = huge;
        CHECK(require_entries_within_bound(rbm).bound < 1e-13);
      }
    }
  }
  // Weights that outweigh such a bias keep it whole.
  require_entries_within_bound({{0, -1e9, 1, 0, 0, 1}, {1e9 + 1, 0}, {0, 1e9, 0}});
}

TEST_CASE("an RBM that touches few states many times needs no more memory than one that touches all") {
  Random random(9);
  Rbm rbm = *random_network(0, 12, 300, {12}, 1, random).rbm();
  for (std::size_t unit = 0; unit < rbm.hidden(); ++unit)
    rbm.hidden_biases[unit] = constructions::write_detector(std::span(rbm.weights).subspan(unit * 12, 12), unit, 30);
  CHECK_NOTHROW(evaluation::rbm_distribution(rbm, true, {24.0 * state_count(12) + 48.0 * rbm.hidden()}));
}

TEST_CASE("an RBM is refused by the work that its units need") {
  Random random(7);
  const StoredNetwork network = constructed("rbm-stars", 0, 14, std::nullopt);
  const Limits limits{1e9, 3e-3};
  CHECK_NOTHROW(evaluation::rbm_distribution(*network.rbm(), true, limits));
  CHECK_THROWS_WITH(evaluation::rbm_distribution(*noisy(network, 1e-6, random).rbm(), true, limits),
                    HasText("the RBM needs") && HasText("max_seconds"));
  // To count all the work of these would take minutes.
  const StoredNetwork steep = random_network(0, 22, 50'000, {22}, 100, random);
  CHECK_THROWS_WITH(evaluation::rbm_distribution(*steep.rbm(), true, limits), HasText("part of the RBM needs"));
}

}  // namespace beliefbench::testing

#include "beliefbench/results/column_spec.hpp"

#include <cmath>

#include "beliefbench/theory/lower_bounds.hpp"

namespace beliefbench {
namespace {

template <auto kMember>
constexpr decltype(ColumnSpec::number) number_reader() {
  using Value = std::remove_cvref_t<decltype(std::declval<ResultRow>().*kMember)>;
  if constexpr (std::same_as<Value, double>) {
    return [](const ResultRow& row) { return row.*kMember; };
  } else if constexpr (std::same_as<Value, std::int64_t>) {
    return [](const ResultRow& row) { return row.*kMember == -1 ? NAN : static_cast<double>(row.*kMember); };
  } else {
    return nullptr;
  }
}

constexpr Doubt kWaitedForCore{[](const ResultRow& row) { return row.waited_for_core > 0; },
                               "Too long: the case waited for a core, as on a busy machine."};
constexpr Doubt kSharedMachine{[](const ResultRow& row) { return row.jobs > 1; },
                               "Timed while other cases shared the machine."};
constexpr Doubt kErrorUnresolved{[](const ResultRow& row) { return row.error_tv < row.error_bound; },
                                 "No measurement: the error is too small for the evaluation to resolve."};
constexpr std::string_view kRestsOnDropped = "Not exact: it rests on probabilities below the evaluator's resolution.";
constexpr Doubt kKlRestsOnDropped{[](const ResultRow& row) { return row.kl_rests_on_dropped > 0; }, kRestsOnDropped};
constexpr Doubt kTestRestsOnDropped{[](const ResultRow& row) { return row.test_rests_on_dropped > 0; },
                                    kRestsOnDropped};
constexpr std::string_view kNotGiven =
    "Not given where the error bound does not support it; a median is of the others.";
constexpr Doubt kKlNotGiven{[](const ResultRow& row) { return std::isnan(row.error_kl); }, kNotGiven};
constexpr Doubt kTestNotGiven{
    [](const ResultRow& row) { return !row.test_hash.empty() && std::isnan(row.test_log_likelihood); }, kNotGiven};

double parameters_over_least(const ResultRow& row) {
  const double least = std::exp2(column::k.number(row)) * (std::exp2(column::n.number(row)) - 1);
  return least > 0 ? column::parameters.number(row) / least : NAN;
}

bool has_bounds(const ResultRow& row) {
  // A size that fits its 64-bit column has far fewer bits than this.
  constexpr std::int64_t kMostBits = 1000;
  return row.n >= 1 && row.k >= 0 && std::max(row.n, row.k) <= kMostBits;
}

double bits_over_least(const ResultRow& row) {
  if (!has_bounds(row)) return NAN;
  const double least = least_total_bits(static_cast<int>(row.k), static_cast<int>(row.n), row.tolerance);
  return least > 0 ? column::total_bits.number(row) / least : NAN;
}

double size_over_least(const ResultRow& row) {
  const auto* bound = std::get_if<CountingBound>(&row.counting_bound);
  if (bound == nullptr || !has_bounds(row)) return NAN;
  const double least = least_size(*bound, static_cast<int>(row.k), static_cast<int>(row.n), row.max_width).to_double();
  return least > 0 ? find_column(bounded_column(*bound))->number(row) / least : NAN;
}

}  // namespace

namespace column {

using enum Better;
using enum Noise;
using enum ColumnSpec::Compared;

#define BELIEFBENCH_DEFINE(Type, member, ...) \
  constinit const ColumnSpec member{.name = #member, .number = number_reader<&ResultRow::member>(), __VA_ARGS__};
BELIEFBENCH_RESULT_COLUMNS(BELIEFBENCH_DEFINE)
#undef BELIEFBENCH_DEFINE

constinit const ColumnSpec seconds{.name = "seconds",
                                   .number = [](const ResultRow& row) { return row.build_seconds + row.eval_seconds; },
                                   .label = "time",
                                   .unit = kSeconds,
                                   .better = kLower,
                                   .noise = kTiming,
                                   .doubts = {&kWaitedForCore, &kSharedMachine},
                                   .axis = "seconds to build and evaluate",
                                   .meaning = "build and evaluate"};
constinit const ColumnSpec parameters_over_bound{
    .name = "parameters_over_bound",
    .number = parameters_over_least,
    .label = "parameters / lower bound",
    .better = kLower,
    .brief = "params/min",
    .meaning = "parameters over 2^k (2^n - 1), the fewest of any universal network"};
constinit const ColumnSpec size_over_bound{
    .name = "size_over_bound",
    .number = size_over_least,
    .label = "size / lower bound",
    .better = kLower,
    .brief = "size/min",
    .meaning =
        "a shallow network's hidden units, or a deep one's layers, over the fewest that counting parameters allows"};
constinit const ColumnSpec bits_over_bound{
    .name = "bits_over_bound",
    .number = bits_over_least,
    .label = "bits / lower bound",
    .better = kLower,
    .brief = "bits/min",
    .meaning = "total bits over 2^k (2^n - 1) log2(1 / (4 tolerance)), the fewest that can come so near every target"};

}  // namespace column

std::span<const ColumnSpec* const> column_specs() {
#define BELIEFBENCH_ADDRESS(Type, name, ...) &column::name,
  static constexpr std::array kAll{BELIEFBENCH_RESULT_COLUMNS(BELIEFBENCH_ADDRESS)};
#undef BELIEFBENCH_ADDRESS
  return kAll;
}

const ColumnSpec* find_column(std::string_view name) {
  const auto found = std::ranges::find(column_specs(), name, &ColumnSpec::name);
  return found != column_specs().end() ? *found : name == column::seconds.name ? &column::seconds : nullptr;
}

}  // namespace beliefbench

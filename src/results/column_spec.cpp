#include "beliefbench/results/column_spec.hpp"

#include <cmath>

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

}  // namespace column

std::span<const ColumnSpec* const> column_specs() {
#define BELIEFBENCH_ADDRESS(Type, name, ...) &column::name,
  static constexpr std::array kAll{BELIEFBENCH_RESULT_COLUMNS(BELIEFBENCH_ADDRESS)};
#undef BELIEFBENCH_ADDRESS
  return kAll;
}

}  // namespace beliefbench

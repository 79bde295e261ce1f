#include <algorithm>
#include <cmath>

#include "beliefbench/evaluation/evaluate.hpp"
#include "beliefbench/model/errors.hpp"
#include "model/limits.hpp"
#include "study/case.hpp"
#include "study/case_options.hpp"
#include "study/route.hpp"

namespace beliefbench {
namespace {

// Rough figures, good for planning only.
constexpr double kStartSeconds = 0.02;
constexpr double kProcessBytes = 16 << 20;
constexpr double kSecondsAnEntry = 1e-7;     // To make the target, build from it and compare with it.
constexpr double kSecondsAParameter = 3e-9;  // To make the layers, once to evaluate and once to count.
constexpr double kSearchEvaluations = 12;
constexpr double kFitEvaluations = 2000;

void copy_blueprint(const Blueprint& blueprint, bool is_cut_down, ResultRow& row) {
  row.network_kind = network_kind(blueprint.joint);
  // No paper states the size of a network that a budget has cut down.
  row.size_origin = is_cut_down && blueprint.origin != SizeOrigin::kUser ? SizeOrigin::kProject : blueprint.origin;
  row.shape = blueprint.shape;
  if (is_cut_down) return;
  row.credit = blueprint.credit;
  row.size_note = blueprint.note;
  row.parameter_formula = blueprint.parameter_formula;
  if (!blueprint.exact) return;
  row.layers = blueprint.size.layers;
  row.max_width = blueprint.size.max_width;
  row.hidden_units = blueprint.size.hidden_units;
  row.parameters = blueprint.size.parameters;
  row.free_parameters = blueprint.free_parameters;
}

/// A guess at what a budget leaves: fewer layers of a deep network, or fewer hidden units of a shallow one.
Blueprint cut_down(Blueprint blueprint, const ResultRow& row) {
  NetworkSize& size = blueprint.size;
  const double share = size.parameters > 0 ? static_cast<double>(row.budget) / static_cast<double>(size.parameters) : 0;
  const auto shrunk = [&](std::int64_t count, std::int64_t least) {
    return std::max(least, static_cast<std::int64_t>(share * static_cast<double>(count)));
  };
  if (size.layers > 3) {
    size.layers = shrunk(size.layers, 4);
  } else {
    size.max_width = shrunk(size.max_width, row.n + row.k);
  }
  size.hidden_units = shrunk(size.hidden_units, 1);
  size.parameters = row.budget;
  blueprint.build_bytes *= share;
  blueprint.extra_seconds = share > 0 ? share * blueprint.extra_seconds : 0;
  return blueprint;
}

EvaluationCost evaluation_cost(const ResultRow& row, const Blueprint& blueprint) {
  const double units = std::max(static_cast<double>(blueprint.size.hidden_units), 1.0);
  // Conditioning magnifies errors, so a joint is built sharper and evaluated finer.
  const double inputs = blueprint.joint ? std::exp2(static_cast<double>(row.k)) : 1;
  const double sharpness = build_options_of(row).sharpness.value_or(std::log(2 * units * inputs / row.tolerance));
  // The error is about a third of the chance of any fault, and `auto` resolves a thousandth of it.
  const double error = std::min(units * std::exp(-sharpness), 1.0) / 3;
  const bool is_coarse = may_coarsen(row, !row.test_hash.empty());
  return expected_evaluation_cost(static_cast<int>(row.k), static_cast<int>(row.n), blueprint.size,
                                  parse_method(row.asked_method), sharpness,
                                  std::max(row.resolution, is_coarse ? 1e-3 * error : 0) / inputs);
}

/// The sums know their own cost far better, and refuse at once what is over a limit.
void forecast_by_samples(StudyCase& study_case, const Blueprint& blueprint) {
  constexpr double kUsualRows = 1e4;
  constexpr double kSecondsATerm = 1e-9;  // For one hidden state or one sample, and one column.
  const ResultRow& row = study_case.row;
  if (row.target.empty() && row.test_hash.empty() && !blueprint.joint)
    throw Unsupported("the network is too wide for a kernel, so it needs " + field_name("test") + " samples to score");
  const double states = std::exp2(static_cast<double>(std::min(blueprint.size.hidden_units, row.k + row.n)));
  const double once = kSecondsATerm * (states + kUsualRows) * static_cast<double>(row.k + row.n);
  study_case.expected_seconds =
      kStartSeconds + std::min((row.searches == 1 ? kFitEvaluations : 1) * once, kSearchShare * row.max_seconds);
  study_case.expected_bytes = kProcessBytes + blueprint.build_bytes;
  Limits{static_cast<double>(row.max_memory)}.require("it", study_case.expected_bytes);
}

}  // namespace

void forecast(StudyCase& study_case, const Construction& construction) try {
  ResultRow& row = study_case.row;
  const auto k = static_cast<int>(row.k);
  const auto n = static_cast<int>(row.n);
  if (k + n <= 63) row.target_dimension = static_cast<std::int64_t>((state_count(n) - 1) << k);
  if (study_case.data->unsupported) throw Unsupported(study_case.data->unsupported->marked());
  Blueprint blueprint = construction.blueprint(k, n);
  row.counting_bound = blueprint.is_universal() ? BoundOfShape(blueprint.counting_bound) : NotUniversal();
  const bool is_cut_down = row.budget >= 0 && (blueprint.size.parameters < 0 || row.budget < blueprint.size.parameters);
  copy_blueprint(blueprint, is_cut_down, row);
  study_case.goes_by_samples = goes_by_samples(row, blueprint, study_case.data->kind == TargetKind::kSampleFile);
  if (study_case.goes_by_samples) return forecast_by_samples(study_case, blueprint);
  if (is_cut_down) blueprint = cut_down(blueprint, row);
  const EvaluationCost cost = evaluation_cost(row, blueprint);
  const double entries = std::ldexp(1.0, k + n);
  const double once = cost.seconds + kSecondsAnEntry * entries +
                      kSecondsAParameter * static_cast<double>(std::max<std::int64_t>(blueprint.size.parameters, 0));
  const bool searches = row.asked_sharpness == kMinimalSharpness || searches_precision(row.precision) ||
                        row.pseudocount_from_validation == 1;
  study_case.expected_seconds =
      kStartSeconds + (row.searches == 1 ? std::min(kFitEvaluations * once, kSearchShare * row.max_seconds)
                                         : (searches ? kSearchEvaluations : 1) * (once + blueprint.extra_seconds));
  const int held_kernels = 1 + (row.test_hash.empty() ? 0 : 1) + (row.validation_hash.empty() ? 0 : 1);
  const double least_bytes = (held_kernels + 1) * kernel_bytes(k, n);
  study_case.expected_bytes =
      kProcessBytes + std::max(least_bytes, held_kernels * kernel_bytes(k, n) + blueprint.build_bytes + cost.bytes);

  // A guessed size refuses nothing. The evaluator checks the real one before it allocates.
  const Limits limits{static_cast<double>(row.max_memory), row.max_seconds};
  limits.require("it", is_cut_down ? least_bytes : study_case.expected_bytes);
  // The forecast is rough, so a case that it puts anywhere near the limit gets its chance.
  if (!is_cut_down) limits.require_time("it", once / static_cast<double>(row.threads), 4 * row.max_seconds + 10);
} catch (const std::exception&) {
  record_current_error(study_case.row);
}

}  // namespace beliefbench

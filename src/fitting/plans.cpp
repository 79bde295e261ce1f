#include "fitting/plans.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/numerics/parallel.hpp"
#include "fitting/objective.hpp"
#include "fitting/wide/sample_loss.hpp"
#include "model/limits.hpp"
#include "samples/listing.hpp"

namespace beliefbench::fitting {
namespace {

constexpr int kDefaultIterations = 2000;
// Up to this many units, a start takes milliseconds, and 20 of them often miss a fit that exists.
constexpr int kMostUnitsOfTinyNetwork = 12;

// No one kind suits all targets: some optima are reached only from large weights, or only under a weak decay. An RBM
// gains from centring, and from small biases, since a large one leaves its unit always on or always off. A shallow
// network reaches some targets, such as parity, more often without either.
std::vector<StartKind> start_kinds(const Shape& shape) {
  if (shape.rbm_hidden) {
    return {{1, 0.2, 1e-4, true}, {0.5, 0.1, 1e-5, true}, {2, 0.4, 1e-4, true}, {4, 0.8, 1e-3, true},
            {1, 0.2, 1e-5, true}, {2, 0.4, 1e-3, true},   {4, 0.8, 1e-4, true}, {2, 0.4, 1e-5, true}};
  }
  return {{1, 0.2, 1e-4, true}, {1, 1, 1e-4}, {2, 0.4, 1e-3, true}, {2, 2, 1e-4},
          {0.5, 1, 1e-4, true}, {1, 1, 1e-4}, {4, 0.8, 1e-5, true}, {1, 1, 1e-5}};
}

void check_counts(std::string_view what, KernelShape own, std::span<const double> counts, const Shape& shape) {
  if (own.k != shape.k || own.n != shape.n) {
    throw InputError(fmt::format("the {} counts have k = {} and n = {}, but the target has k = {} and n = {}", what,
                                 own.k, own.n, shape.k, shape.n));
  }
  if (std::none_of(counts.begin(), counts.end(), [](double count) { return count > 0; }))
    throw InputError(fmt::format("the {} counts hold no sample", what));
}

void check_samples(std::string_view what, const Samples& samples, const Shape& shape) {
  check_counts(what, {samples.k, samples.n()}, samples.counts, shape);
  const bool are_counts = std::ranges::all_of(samples.counts, [](double count) { return count >= 0; }) &&
                          std::isfinite(std::reduce(samples.counts.begin(), samples.counts.end()));
  if (samples.k < 0 || samples.n() < 1 || samples.packed.size() != samples.counts.size() * samples.row_bytes() ||
      !are_counts)
    throw InputError(fmt::format("the {} samples need an output, and a finite count of 0 or more for each row", what));
}

/// Weights under 1, such as probabilities, are taken as counts in which the least is one sample.
double sample_size(const Samples& samples) {
  double least = 1;
  for (const double count : samples.counts) least = count > 0 ? std::min(least, count) : least;
  return std::min(std::reduce(samples.counts.begin(), samples.counts.end()) / least, 1e12);
}

}  // namespace

SearchPlan default_plan(const Shape& shape, const Kernel& target, const FitOptions& options) {
  const Kernel* validation = options.validation;
  if (options.validation_samples != nullptr) throw InputError("a fit to a kernel is validated by counts, not samples");
  if (validation != nullptr && options.objective == FitObjective::kTv) {
    throw InputError(fmt::format("{} tv cannot go with {}, which chooses weights by their likelihood",
                                 field_name("objective"), field_name("validation")));
  }
  if (validation != nullptr)
    check_counts("validation", {validation->k(), validation->n()}, validation->values(), shape);
  const std::size_t widest = *std::max_element(shape.widths.begin(), shape.widths.end());
  const std::size_t bits = widest + (shape.rbm_hidden ? 0 : static_cast<std::size_t>(shape.k));
  if (bits > kMaxKernelBits) {
    throw TooLarge(
        fmt::format("a fit sums over every state of a layer: 2^{} here, and at most 2^{}", bits, kMaxKernelBits));
  }
  const double bytes = objective_bytes(shape) + descent_bytes(shape);
  Limits{options.max_bytes}.require(fmt::format("a fit over up to 2^{} states a layer", bits), bytes);
  const bool is_tiny = shape.k + shape.n + size_of(shape).hidden_units <= kMostUnitsOfTinyNetwork;

  return {.shape = shape,
          .make_loss =
              [shape, &target, validation](const Checkpoint& checkpoint, double softness) {
                return std::make_unique<Objective>(shape, target, validation, checkpoint, softness);
              },
          .validates = validation != nullptr,
          .side_by_side = static_cast<int>(std::clamp<double>(options.max_bytes / bytes, 1, thread_count())),
          .centre = std::vector<double>(static_cast<std::size_t>(size_of(shape).parameters)),
          // From tiny weights the hidden units hardly differ, and the descent stalls.
          .spread = 1,
          .kinds = start_kinds(shape),
          .restarts = is_tiny && validation == nullptr ? 100 : 20,
          .iterations = kDefaultIterations,
          .stall_share = 1e-5,
          .weight_decays = validation != nullptr ? std::vector<double>{1e-2, 1e-3, 1e-4, 1e-5, 0} : std::vector{0.0}};
}

SearchPlan default_plan(const Shape& shape, const Samples& samples, const FitOptions& options) {
  const Samples* held_out = options.validation_samples;
  if (options.validation != nullptr) throw InputError("a fit to samples is validated by samples, not counts");
  if (options.objective == FitObjective::kTv) {
    throw Unsupported(fmt::format("{} tv needs the whole kernel, but a fit to wide samples sees only their likelihoods",
                                  field_name("objective")));
  }
  check_samples("training", samples, shape);
  if (held_out != nullptr) check_samples("validation", *held_out, shape);
  const std::optional<std::size_t> units = summed_units(shape);
  if (!units) throw Unsupported("only rbm:M and shallow:M can be fitted without the whole kernel");
  if (*units > kMaxKernelBits) {
    throw TooLarge(fmt::format("a fit to wide samples sums over every hidden state: 2^{} here, and at most 2^{}",
                               *units, kMaxKernelBits));
  }
  const std::size_t rows = samples.counts.size() + (held_out != nullptr ? held_out->counts.size() : 0);
  const EvaluationCost cost = SampleLoss::cost(shape, static_cast<double>(rows));
  Limits{options.max_bytes, options.max_seconds}.require(
      fmt::format("one step of a fit over 2^{} hidden states", *units), cost.bytes + descent_bytes(shape),
      cost.seconds / thread_count());

  // Half a sample more for each value of an output, which keeps the weights of a constant one finite.
  const double size = sample_size(samples);
  const auto training = std::make_shared<const SampleRows>(samples, 0.5 / (size + 1));
  const auto validation = held_out != nullptr ? std::make_shared<const SampleRows>(*held_out, 0) : nullptr;
  // Starts lie round the best independent outputs, whose biases are the last parameters.
  std::vector<double> centre(static_cast<std::size_t>(size_of(shape).parameters) - training->means.size());
  for (const double mean : training->means) centre.push_back(std::log(mean / std::max(1 - mean, 1e-13)));
  return {.shape = shape,
          .make_loss =
              [shape, training, validation](const Checkpoint& checkpoint, double) {
                return std::make_unique<SampleLoss>(shape, *training, validation.get(), checkpoint);
              },
          .validates = validation != nullptr,
          .side_by_side = 1,
          .centre = centre,
          // Smaller weights end in poorer optima, and larger ones saturate the hidden units.
          .spread = 10 / std::sqrt(100.0 + shape.k + shape.n),
          .restarts = 4,
          .iterations = kDefaultIterations,
          .stall_share = 1e-3,
          .weight_decays =
              validation != nullptr ? std::vector{1 / size, 0.1 / size, 0.01 / size} : std::vector{0.1 / size}};
}

double trial_bytes(const Shape& shape) {
  const std::optional<std::size_t> units = summed_units(shape);
  if (!units || !prefers_samples(std::int64_t{shape.k} + shape.n, static_cast<std::int64_t>(*units)))
    return objective_bytes(shape) + descent_bytes(shape);
  // Too many units are refused by the plan, which names that limit.
  return *units > kMaxKernelBits ? 0 : SampleLoss::cost(shape, 1).bytes + descent_bytes(shape);
}

}  // namespace beliefbench::fitting

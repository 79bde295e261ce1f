#include "beliefbench/fitting/fit.hpp"

#include <fmt/format.h>

#include <utility>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/samples/samples.hpp"
#include "fitting/architecture.hpp"
#include "fitting/plans.hpp"

namespace beliefbench {
namespace {

KernelShape bits_of_target(const Kernel& target) {
  return {target.k(), target.n()};
}

KernelShape bits_of_target(const Samples& samples) {
  return {samples.k, samples.n()};
}

int choose_effort(std::string_view what, std::optional<int> named, std::optional<int> given, int fallback) {
  if (named && given && *named != *given) {
    throw InputError(
        fmt::format("the architecture's name asks for {} {}, but the option for {}", *named, what, *given));
  }
  return named.value_or(given.value_or(fallback));
}

FitResult search_under(fitting::SearchPlan plan, const FitOptions& options) {
  if (plan.restarts < 1 || plan.restarts > fitting::kMaxRestarts || plan.iterations < 1) {
    throw InputError(fmt::format("a fit takes 1 to {} restarts and at least 1 iteration, not {} and {}",
                                 fitting::kMaxRestarts, plan.restarts, plan.iterations));
  }
  for (const double decay : options.weight_decays) {
    if (!(decay >= 0 && decay <= 1e6)) throw InputError(fmt::format("a weight decay is from 0 to 1e6, not {}", decay));
  }
  if (options.weight_decays.size() > 1 && !plan.validates) {
    throw InputError(
        fmt::format("choosing among {} weight decays takes validation data", options.weight_decays.size()));
  }
  if (!options.weight_decays.empty()) plan.weight_decays = options.weight_decays;
  return fitting::search(plan, options);
}

template <class Target>
FitResult fit_architecture(std::string_view architecture, const Target& target, FitOptions options) {
  const fitting::Architecture parsed = fitting::parse_architecture(architecture);
  if (parsed.objective == FitObjective::kKl && options.objective != FitObjective::kKl)
    throw InputError("the architecture's name asks for the objective kl, but the option for tv");
  options.objective = parsed.objective.value_or(options.objective);
  const auto [k, n] = bits_of_target(target);
  fitting::SearchPlan plan = fitting::default_plan(parsed.shape(k, n), target, options);
  plan.restarts = choose_effort("restarts", parsed.restarts, options.restarts, plan.restarts);
  plan.iterations = choose_effort("iterations", parsed.iterations, options.iterations, plan.iterations);
  FitResult result = search_under(std::move(plan), options);
  result.architecture = parsed.name();
  return result;
}

template <class Target>
FitResult fit_further(const Network& start, const Target& target, const FitOptions& options) {
  check_shape(start);
  if (const auto [k, n] = bits_of_target(target); start.k() != k || start.n() != n) {
    throw InputError(fmt::format("the network has k = {} and n = {}, but the target has k = {} and n = {}", start.k(),
                                 start.n(), k, n));
  }
  const fitting::Shape shape = fitting::shape_of(start);
  fitting::SearchPlan plan = fitting::default_plan(shape, target, options);
  plan.restarts = options.restarts.value_or(1);
  plan.iterations = options.iterations.value_or(plan.iterations);
  plan.centre = fitting::parameters_of(start);
  plan.centre_was_given = true;
  // Centring would round the weights, and a start's small biases would be lost beside its large weights.
  plan.kinds = {fitting::StartKind()};
  FitResult result = search_under(std::move(plan), options);
  if (const auto architecture = fitting::architecture_of(shape)) result.architecture = architecture->name();
  return result;
}

}  // namespace

FitResult fit(std::string_view architecture, const Kernel& target, const FitOptions& options) {
  return fit_architecture(architecture, target, options);
}

FitResult fit(std::string_view architecture, const Samples& samples, const FitOptions& options) {
  return fit_architecture(architecture, samples, options);
}

FitResult fit(const Network& start, const Kernel& target, const FitOptions& options) {
  return fit_further(start, target, options);
}

FitResult fit(const Network& start, const Samples& samples, const FitOptions& options) {
  return fit_further(start, samples, options);
}

}  // namespace beliefbench

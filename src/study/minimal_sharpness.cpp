#include "beliefbench/study/minimal_sharpness.hpp"

#include "beliefbench/study/auto_resolution.hpp"

namespace beliefbench {

std::optional<double> minimal_sharpness(const Builder& builder, const Kernel& target, BuildOptions build,
                                        const EvaluationOptions& evaluation, bool may_coarsen) {
  constexpr double kPrecision = 1e-3;
  // Some targets, such as the uniform one, need no sharpness at all.
  constexpr double kLeastSharpness = 1e-3;

  const auto is_sharp_enough = [&](const BuiltNetwork& built) {
    return meets_tolerance(*built.network, target, build.tolerance, evaluation, may_coarsen);
  };
  const auto build_at = [&](std::optional<double> sharpness) {
    build.sharpness = sharpness;
    return builder(target, build);
  };

  BuiltNetwork built = build_at(std::nullopt);
  double enough = built.sharpness;
  if (!(enough > 0)) return std::nullopt;
  double too_blunt = 0;
  for (int doublings = 0; !is_sharp_enough(built); ++doublings) {
    if (doublings == 2) return std::nullopt;
    too_blunt = enough;
    enough *= 2;
    built = build_at(enough);
  }
  built = {};

  // Blunt networks cost far more to evaluate than sharp ones, so come down in steps before bisecting.
  while (too_blunt == 0 && enough > kLeastSharpness) {
    const double lower = enough * (enough > 4 ? 0.8 : 0.25);
    (is_sharp_enough(build_at(lower)) ? enough : too_blunt) = lower;
  }
  while (too_blunt > 0 && enough - too_blunt > kPrecision * enough) {
    const double middle = (too_blunt + enough) / 2;
    (is_sharp_enough(build_at(middle)) ? enough : too_blunt) = middle;
  }
  return enough;
}

}  // namespace beliefbench

#include "constructions/gray/gray_schedule.hpp"

#include <bit>
#include <cmath>
#include <memory>

#include "constructions/allocation.hpp"
#include "constructions/joint.hpp"
#include "constructions/narrow_network.hpp"

namespace beliefbench::constructions {

namespace {

/// Where shortened sequences should start: the one of a few heavy states from which they miss the least mass.
State best_origin(const Kernel& target, int label_bits, std::size_t depth) {
  constexpr std::size_t kCandidates = 32;
  const std::vector<double> mass = joint_mass(target);
  State best = 0;
  double least_error = 2;
  for (const State origin : heaviest(mass, kCandidates)) {
    const double error =
        missed_mass(target, reached_states(GraySchedule(target.k() + target.n(), label_bits, depth, origin)));
    if (error < least_error) {
      least_error = error;
      best = origin;
    }
  }
  return best;
}

}  // namespace

int gray_label_bits(int width) {
  int bits = 0;
  while ((std::int64_t{1} << bits) <= width - bits - 1) ++bits;
  return bits;
}

GraySchedule::GraySchedule(int width, int label_bits, std::size_t depth, State origin)
    : width_(width),
      code_bits_(width - label_bits),
      rotations_(label_bits == 0 ? 1 : state_count(label_bits - 1)),
      depth_(depth),
      origin_(label_bits == 0 ? origin : origin & ~unit_mask(width - 1)) {}

State GraySchedule::state(std::size_t sequence, std::size_t step) const {
  const State code = step ^ (step >> 1U);
  const std::size_t shift = sequence & (rotations_ - 1);
  const State rotated = (code >> shift | code << (code_bits_ - shift)) & (unit_mask(code_bits_) - 1);
  return (sequence << code_bits_ | rotated) ^ origin_;
}

std::vector<State> GraySchedule::roots() const {
  std::vector<State> starts(rotations_);
  for (std::size_t sequence = 0; sequence < rotations_; ++sequence) starts[sequence] = state(sequence, 0);
  return starts;
}

std::span<const Move> GraySchedule::moves(std::size_t layer, MoveBuffer& buffer) const {
  int unit = std::countr_zero(layer + 1);
  for (std::size_t sequence = 0; sequence < rotations_; ++sequence) {
    buffer[sequence] = {state(sequence, layer), unit};
    unit = (unit == 0 ? code_bits_ : unit) - 1;
  }
  return std::span(buffer).first(rotations_);
}

Blueprint gray_blueprint(int k, int n, int label_bits) {
  Blueprint blueprint =
      blueprint_of(belief_outline(k, n, Count::power_of_two(k + n - label_bits) - 1), NetworkShape::kDeepNarrow);
  blueprint.origin = SizeOrigin::kPaper;
  blueprint.build_bytes = std::ldexp(2.0 * sizeof(double), k + n);
  return blueprint;
}

BuiltNetwork build_gray(std::string_view name, const Kernel& target, int label_bits, const BuildOptions& options) {
  const int k = target.k();
  const int width = k + target.n();
  const Sizing sizing = [&](std::size_t depth) { return belief_outline(k, target.n(), depth); };
  const std::size_t all = state_count(width - label_bits) - 1;
  // The code's low bits are y, so it has met every input after 2^k - 1 steps.
  const std::size_t depth = affordable_steps(name, options, target.rows() - 1, all, sizing);
  const double w = choose_sharpness(sizing(all), options);
  const State origin = depth == all ? 0 : best_origin(target, label_bits, depth);
  auto schedule = std::make_unique<GraySchedule>(width, label_bits, depth, origin);
  std::vector<double> mass = depth == all ? joint_mass(target) : joint_mass_on(target, reached_states(*schedule));
  return built_from(belief_network(k, std::move(schedule), std::move(mass), w), sizing(depth), w);
}

}  // namespace beliefbench::constructions

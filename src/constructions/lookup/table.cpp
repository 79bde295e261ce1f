#include "constructions/lookup/table.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "beliefbench/numerics/parallel.hpp"
#include "constructions/joint.hpp"
#include "constructions/units.hpp"

namespace beliefbench::constructions {

LookupTable::LookupTable(const Kernel& target, const Outline& outline, const BuildOptions& options)
    : k_(target.k()), n_(target.n()), w_(sharpness_for_units(n_, options)), logits_(joint_mass(target)) {
  constexpr double kTotalLeak = 1e-16;
  const double units = closed_form_of(outline).hidden_units.to_double() + n_;
  gain_ = std::exp2(std::ceil(std::log2(std::max(w_, std::log(units / kTotalLeak)))));
  // From the last bit back: the lower half becomes the masses without it, and the upper half its logits.
  for (std::size_t half = logits_.size() / 2; half >= target.rows(); half /= 2) {
    parallel_blocks(half, 1 << 14, [&](std::size_t begin, std::size_t end) {
      for (std::size_t state = begin; state < end; ++state) {
        const double on = logits_[half + state];
        logits_[half + state] = clipped_log(on / logits_[state], w_);
        logits_[state] += on;
      }
    });
  }
}

void LookupTable::write_copies(const MutableLayer& layer, std::size_t first, std::size_t count) const {
  for (std::size_t unit = 0; unit < count; ++unit)
    layer.biases[unit] = write_copy(layer.row(unit), first + unit, gain_);
}

void LookupTable::write_any(const MutableLayer& layer, std::size_t unit, std::size_t first) const {
  std::ranges::fill(layer.row(unit).subspan(first), 2 * gain_);
  layer.biases[unit] = -gain_;
}

void LookupTable::write_idle(const MutableLayer& layer, std::size_t first) const {
  std::ranges::fill(layer.biases.subspan(first), -gain_);
}

void LookupTable::write_decoder(const MutableLayer& layer, std::size_t unit, int low, State a) const {
  layer.biases[unit] = write_detector(layer.row(unit).first(low), a, gain_);
}

void LookupTable::write_draw(const MutableLayer& layer, std::size_t unit, int m, int low, State b,
                             std::size_t decoders) const {
  const std::span<double> row = layer.row(unit);
  layer.biases[unit] = write_gate(row.subspan(low, m - low), b, kNoPairBit, {0, 0}, 2 * gain_);
  std::ranges::copy(std::span(logits_).subspan(state_count(m) + (b << low), state_count(low)),
                    row.subspan(decoders).begin());
}

Blueprint lookup_blueprint(int k, int n, const Outline& outline) {
  Blueprint result = blueprint_of(outline, NetworkShape::kAnyWidth);
  result.free_parameters = (Count::power_of_two(k + n) - Count::power_of_two(k)).narrow();
  result.build_bytes = std::ldexp(sizeof(double), k + n);
  return result;
}

BuiltNetwork built_lookup(std::unique_ptr<Network> network, double sharpness) {
  const auto entries = static_cast<std::int64_t>((state_count(network->n()) - 1) << network->k());
  return {std::move(network), sharpness, entries};
}

}  // namespace beliefbench::constructions

#include "fitting/objective.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace beliefbench::fitting {
namespace {

std::vector<State> all_states(int bits) {
  std::vector<State> states(state_count(bits));
  std::iota(states.begin(), states.end(), State{0});
  return states;
}

}  // namespace

Objective::Objective(const Shape& shape, const Kernel& target, const Kernel* validation, const Checkpoint& checkpoint,
                     double softness)
    : softness_(softness),
      conditions_on_y_(shape.rbm_hidden && shape.k > 0),
      validates_(validation != nullptr),
      masses_(1),
      flows_(1),
      row_masses_(target.rows(), 1.0),
      row_errors_(target.rows()),
      row_flows_(target.rows()) {
  const std::vector<State> last_states = observe(shape, target, validation);
  const auto width = [&](std::size_t level) { return static_cast<int>(shape.widths[level]); };
  const int row_bits = shape.rbm_hidden ? 0 : shape.k;
  if (shape.rbm_hidden) {
    add_stage(make_rbm_stage(width(0), *shape.rbm_hidden, checkpoint), state_count(width(0)));
  } else {
    add_stage(make_input_stage(shape.k, width(1)), state_count(row_bits + width(1)));
  }
  for (std::size_t layer = shape.rbm_hidden ? 0 : 1; layer < shape.depth(); ++layer) {
    const std::vector<State> states =
        layer + 1 == shape.depth() ? last_states : all_states(row_bits + width(layer + 1));
    add_stage(make_layer_stage(row_bits, width(layer), width(layer + 1), states, checkpoint), states.size());
  }
}

std::vector<State> Objective::observe(const Shape& shape, const Kernel& target, const Kernel* validation) {
  const bool joint = shape.rbm_hidden.has_value();
  // Conditioning needs the mass of every state, and a top stage makes them all anyway.
  const bool needs_all = conditions_on_y_ || shape.depth() == (joint ? 0 : 1);
  const double samples = validates_ ? std::reduce(validation->values().begin(), validation->values().end()) : 0;
  std::vector<State> states;
  for (State state = 0; state < target.values().size(); ++state) {
    const State y = joint ? state % target.rows() : state >> shape.n;
    const State x = joint ? state >> shape.k : state % target.columns();
    const double share = validates_ ? (*validation)(y, x) / samples : 0;
    const bool observed = target(y, x) > 0 || share > 0;
    if (observed) observations_.push_back({states.size(), y, target(y, x), share});
    if (observed || needs_all) states.push_back(state);
  }
  return states;
}

void Objective::add_stage(std::unique_ptr<Stage> stage, std::size_t states) {
  stages_.push_back(std::move(stage));
  masses_.emplace_back(states);
  flows_.emplace_back(states);
}

Figures Objective::evaluate(std::span<const double> parameters, std::span<double> gradient) {
  std::size_t offset = 0;
  for (std::size_t index = 0; index < stages_.size(); ++index) {
    const std::size_t count = stages_[index]->parameter_count();
    stages_[index]->forward(parameters.subspan(offset, count), level(index), level(index + 1));
    offset += count;
  }
  const Level last = level(stages_.size());
  Figures figures = compare(last);
  std::fill(last.flow.begin(), last.flow.end(), 0.0);
  if (softness_ > 0) {
    figures.value = write_tv_flows(last);
  } else {
    write_kl_flows(last);
  }
  // Conditioning divides by a row's mass, to which every state of the row adds.
  for (State state = 0; conditions_on_y_ && state < last.mass.size(); ++state) {
    const State y = state & (row_masses_.size() - 1);
    last.flow[state] -= row_flows_[y] * last.mass[state] / row_masses_[y];
  }
  for (std::size_t index = stages_.size(); index-- > 0;) {
    const std::size_t count = stages_[index]->parameter_count();
    offset -= count;
    stages_[index]->backward(level(index), level(index + 1), gradient.subspan(offset, count));
  }
  return figures;
}

double Objective::modelled(const Observation& seen, Level last) const {
  return std::max(last.mass[seen.place] / row_masses_[seen.y], kLeastMass);
}

Figures Objective::compare(Level last) {
  if (conditions_on_y_) {
    // An input whose mass underflows must look badly fitted, not uniform.
    std::fill(row_masses_.begin(), row_masses_.end(), std::sqrt(kLeastMass));
    for (State state = 0; state < last.mass.size(); ++state)
      row_masses_[state & (row_masses_.size() - 1)] += last.mass[state];
  }
  std::fill(row_errors_.begin(), row_errors_.end(), 0.0);
  double kl = 0;
  double log_likelihood = 0;
  for (const Observation& seen : observations_) {
    const double q = modelled(seen, last);
    if (seen.probability > 0) kl += seen.probability * std::log(seen.probability / q);
    if (seen.validation_share > 0) log_likelihood += seen.validation_share * std::log(q);
    // Both rows sum to 1, so the total variation is what the target has in excess.
    row_errors_[seen.y] += std::max(seen.probability - q, 0.0);
  }
  Figures figures{kl / static_cast<double>(row_errors_.size()),
                  *std::max_element(row_errors_.begin(), row_errors_.end())};
  if (validates_) figures.validation_log_likelihood = log_likelihood;
  return figures;
}

void Objective::write_kl_flows(Level last) {
  const double row_flow = -1 / static_cast<double>(row_flows_.size());
  std::fill(row_flows_.begin(), row_flows_.end(), row_flow);
  for (const Observation& seen : observations_) last.flow[seen.place] = row_flow * seen.probability;
}

// An excess max(d, 0) of d = p - q becomes (d + sqrt(d^2 + e^2) - e) / 2, with e = softness p, and the largest of the
// rows' sums t becomes softness log(mean(exp(t / softness))).
double Objective::write_tv_flows(Level last) {
  std::fill(row_errors_.begin(), row_errors_.end(), 0.0);
  for (const Observation& seen : observations_) {
    const double q = modelled(seen, last);
    const double excess = seen.probability - q;
    const double rounding = softness_ * seen.probability;
    const double size = std::sqrt(excess * excess + rounding * rounding + kLeastMass);
    row_errors_[seen.y] += (excess + size - rounding) / 2;
    last.flow[seen.place] = -q * (1 + excess / size) / 2;
  }
  const double worst = *std::max_element(row_errors_.begin(), row_errors_.end());
  for (double& share : row_errors_) share = std::exp((share - worst) / softness_);
  const double total = std::reduce(row_errors_.begin(), row_errors_.end());
  std::fill(row_flows_.begin(), row_flows_.end(), 0.0);
  for (const Observation& seen : observations_) {
    last.flow[seen.place] *= row_errors_[seen.y] / total;
    row_flows_[seen.y] += last.flow[seen.place];
  }
  return worst + softness_ * std::log(total / static_cast<double>(row_errors_.size()));
}

double objective_bytes(const Shape& shape) {
  // Masses, flows and both sparse patterns; the observations; the tables of both halves; a unit's lanes.
  constexpr double kPerState = 64;
  constexpr double kPerObservation = 64;
  constexpr double kPerHalfState = 1536;
  constexpr double kPerLayerUnit = 1536;
  constexpr double kPerRbmUnit = 8192;
  const double row_bits = shape.rbm_hidden ? 0 : shape.k;
  double bytes = kPerObservation * std::exp2(shape.k + shape.n);
  bytes += kPerRbmUnit * static_cast<double>(shape.rbm_hidden.value_or(0));
  for (std::size_t level = shape.rbm_hidden ? 0 : 1; level <= shape.depth(); ++level) {
    const auto width = static_cast<double>(shape.widths[level]);
    const double half_bits = std::max(row_bits, (row_bits + width) / 2);
    bytes += kPerState * std::exp2(row_bits + width) + kPerHalfState * std::exp2(half_bits) + kPerLayerUnit * width;
  }
  return bytes;
}

}  // namespace beliefbench::fitting

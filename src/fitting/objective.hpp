#pragma once

#include <memory>
#include <span>
#include <vector>

#include "beliefbench/model/kernel.hpp"
#include "fitting/loss.hpp"
#include "fitting/shape.hpp"
#include "fitting/stage.hpp"

namespace beliefbench::fitting {

/// The KL of a network from a target and its exact gradient, by summing over the states of each layer in turn. Under an
/// RBM the network's kernel is its joint conditioned on y, and the distribution of y is left free.
class Objective final : public Loss {
 public:
  /// `validation` may be null. With a `softness` above 0 the gradient is not the KL's, but that of a smooth function
  /// which is at most softness (1 / 2 + k log 2) under the largest total variation in a row.
  Objective(const Shape& shape, const Kernel& target, const Kernel* validation, const Checkpoint& checkpoint,
            double softness = 0);

  Figures evaluate(std::span<const double> parameters, std::span<double> gradient) override;

 private:
  /// A state that the target or the validation counts hold.
  struct Observation {
    /// Its index in the last level.
    std::size_t place;
    State y;
    double probability;
    double validation_share;
  };

  /// Lists the observations, and returns the states that the last level needs.
  std::vector<State> observe(const Shape& shape, const Kernel& target, const Kernel* validation);
  void add_stage(std::unique_ptr<Stage> stage, std::size_t states);
  Level level(std::size_t index) { return {masses_[index], flows_[index]}; }
  /// The network's probability of an observation given its input, once compare() has summed the rows.
  double modelled(const Observation& seen, Level last) const;
  Figures compare(Level last);
  /// These write the flow of the last level as if its rows' masses were fixed, and in row_flows_ each row's sum of it.
  void write_kl_flows(Level last);
  /// Returns the smooth function's value.
  double write_tv_flows(Level last);

  double softness_;
  bool conditions_on_y_;
  bool validates_;
  std::vector<Observation> observations_;
  std::vector<std::unique_ptr<Stage>> stages_;
  /// Stage i leads from level i, of which the first is empty, to level i + 1.
  std::vector<std::vector<double>> masses_;
  std::vector<std::vector<double>> flows_;
  std::vector<double> row_masses_;
  std::vector<double> row_errors_;
  std::vector<double> row_flows_;
};

/// The most memory that an Objective for this shape takes, at any size.
double objective_bytes(const Shape& shape);

}  // namespace beliefbench::fitting

#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "beliefbench/model/kernel.hpp"
#include "fitting/loss.hpp"

namespace beliefbench::fitting {

/// The probability of each state of one level of a network, and its flow: the derivative of the loss by the logarithm
/// of that probability. A level of w units holds row r at r 2^w. There is a row for each input of a feed-forward
/// network, and just one under an RBM.
struct Level {
  std::span<double> mass;
  std::span<double> flow;
};

/// One step from a level to the next, differentiated in reverse.
class Stage {
 public:
  virtual ~Stage() = default;

  virtual std::size_t parameter_count() const = 0;
  /// Writes the mass below from the mass above. The top stage has nothing above.
  virtual void forward(std::span<const double> parameters, Level above, Level below) = 0;
  /// After forward(), writes the gradient and the flow above from the flow below.
  virtual void backward(Level above, Level below, std::span<double> gradient) = 0;
};

/// The first layer of a feed-forward network: a product distribution for each input.
std::unique_ptr<Stage> make_input_stage(int inputs, int units);

std::unique_ptr<Stage> make_rbm_stage(int visible, std::size_t hidden, Checkpoint checkpoint);

/// A directed layer that sums over all states above, for 2^row_bits rows. The level below holds only `states`, which
/// are its full indices in rising order.
std::unique_ptr<Stage> make_layer_stage(int row_bits, int inputs, int units, std::span<const State> states,
                                        Checkpoint checkpoint);

/// Stands in for a probability that underflows, so that its logarithm and its reciprocal stay finite.
inline constexpr double kLeastMass = 1e-300;

}  // namespace beliefbench::fitting

#pragma once

#include <functional>
#include <limits>
#include <span>

namespace beliefbench::fitting {

/// Called now and then during a long sum, which it may end by throwing.
using Checkpoint = std::function<void()>;

/// NaN where a loss does not know them.
struct Figures {
  /// The mean over inputs of KL(target || network).
  double kl = std::numeric_limits<double>::quiet_NaN();
  /// The largest total variation in a row.
  double tv = std::numeric_limits<double>::quiet_NaN();
  /// In nats a sample.
  double validation_log_likelihood = std::numeric_limits<double>::quiet_NaN();
  /// What the gradient is of: the KL, or a smooth stand-in for `tv`.
  double value = kl;
};

/// What a search minimises. It holds its own working memory, so each trial needs its own.
class Loss {
 public:
  virtual ~Loss() = default;

  /// Writes the gradient by the parameters, which are laid out as Shape says.
  virtual Figures evaluate(std::span<const double> parameters, std::span<double> gradient) = 0;
};

}  // namespace beliefbench::fitting

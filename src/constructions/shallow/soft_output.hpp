#pragma once

#include <optional>
#include <vector>

namespace beliefbench::constructions {

/// The probability that a unit is on whose logit is X = bias + a weighted sum of independent bits, as bits are added.
///
/// For 0 < a < 1, sigma(-x) is the integral of exp(-s x) / (2i sin(pi s)) along the line s = a + it. So the mean needs
/// only E[exp(-s X)] on that line, which each new bit multiplies by one factor. The midpoint rule with step 2 pi / T
/// errs by at most exp(-a T) + exp(-(1 - a) T - X). Unlike on the line a = 0, that holds however large X gets, so the
/// nodes are fixed in advance; the price is that rounding grows by exp(-a X) where X is negative.
class SoftOutput {
 public:
  struct Response {
    double on = 0;
    double slope = 0;  ///< The derivative of `on` by the shift.
  };

  /// X plus a shift must never fall below -reach.
  explicit SoftOutput(double reach);

  /// Starts again from X = bias.
  void reset(double bias);
  void add_bit(double weight, double probability);
  /// E[sigma(X + shift)], to about 1e-13.
  Response at(double shift);

 private:
  /// A complex number for each node, with the parts apart so that loops over them are vectorised.
  struct Nodes {
    std::vector<double> real;
    std::vector<double> imag;
  };

  /// exp(-s x) for the s of each node. The last are kept, as a solver ends on the weight that is then added.
  const Nodes& waves_of(double x);

  double damping_;
  double step_;
  Nodes rule_;
  /// The rule's weights times E[exp(-s X)].
  Nodes terms_;
  Nodes waves_;
  std::optional<double> x_of_waves_;
  /// At that x, if no bit has been added since.
  std::optional<Response> response_;
};

}  // namespace beliefbench::constructions

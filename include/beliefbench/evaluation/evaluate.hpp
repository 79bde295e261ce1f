#pragma once

#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/model/kernel.hpp"
#include "beliefbench/model/network.hpp"
#include "beliefbench/model/network_size.hpp"

namespace beliefbench {

enum class Method { kAuto, kReference, kDense, kButterfly, kLazy, kShallow, kSupport };

/// In the order of the enumeration.
const std::vector<std::string>& method_names();
std::string_view method_name(Method method);
/// Throws InputError, listing the names, if there is no such method.
Method parse_method(std::string_view name);

struct EvaluationOptions {
  Method method = Method::kAuto;
  /// The most mass that may be dropped from a row.
  double resolution = 1e-12;
  /// A step that would need more memory, or is expected to need far more time, throws TooLarge instead of starting.
  double max_bytes = std::numeric_limits<double>::infinity();
  double max_seconds = std::numeric_limits<double>::infinity();
  /// The most work to spend where the resolution rules out the cheapest way, or Costly is thrown. It is counted, not
  /// timed, in seconds of a nominal core, so the outcome is the same on every machine.
  double max_extra_work = std::numeric_limits<double>::infinity();
};

/// The evaluation would need more than `max_extra_work`. A coarser resolution may not.
class Costly : public TooLarge {
 public:
  Costly() : TooLarge("the evaluation needs more than " + field_name("max_extra_work")) {}
};

/// Past this `error_bound` a computed kernel says too little of the true one to be kept, or to take logarithms of.
inline constexpr double kLoosestBound = 0.01;

struct Evaluation {
  Kernel kernel;
  /// A proven bound on the total variation between `kernel` and the network's true kernel, in the worst row.
  double error_bound = 0;
  /// A bound on the sum, over a row, of the errors that are not relative: chiefly mass that was left out. It may be up
  /// to twice `error_bound`. An entry that is not far above it may be far off in ratio, and so may its logarithm.
  double dropped_mass = 0;
  /// The methods that did the work, such as "lazy" or "dense+butterfly".
  std::string method;
  /// Wall time, split into waiting for the network to make its layers (which counts as building) and the rest.
  double fill_seconds = 0;
  double eval_seconds = 0;
  /// The one that it was computed at.
  double resolution = 0;
};

/// Computes a network's kernel from its weights alone, on thread_count() threads, with the same bits on any number.
/// Throws Unsupported if a forced method does not apply, and TooLarge if a limit stands in the way.
/// The weights must be finite, which it does not check; files are checked as they are read, and studies refuse a NaN.
Evaluation evaluate(const Network& network, const EvaluationOptions& options = {});

struct EvaluationCost {
  double seconds = 0;  ///< A rough figure for one core, good for planning only.
  double bytes = 0;
};

/// What evaluate() is expected to need on a sharp network of this size, before it is built.
EvaluationCost expected_evaluation_cost(int k, int n, const NetworkSize& size, Method method);
/// The same, if a unit that should be certain errs with probability exp(-sharpness).
EvaluationCost expected_evaluation_cost(int k, int n, const NetworkSize& size, Method method, double sharpness,
                                        double resolution);

/// The instruction set that the kernels use on this machine, such as "AVX2".
std::string simd_target();

}  // namespace beliefbench

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/model/kernel.hpp"
#include "beliefbench/model/network.hpp"
#include "beliefbench/model/network_size.hpp"
#include "beliefbench/numerics/count.hpp"

namespace beliefbench {

struct Samples;

/// Far beyond any use, and small enough that no weight made from it overflows.
inline constexpr double kMaxSharpness = 1e100;

struct BuildOptions {
  /// The total variation to build for.
  double tolerance = 1e-6;
  /// w itself; otherwise it follows from the tolerance.
  std::optional<double> sharpness;
  /// The most parameters allowed.
  std::optional<std::int64_t> budget;
  /// For constructions that draw random numbers.
  std::uint64_t seed = 1;
  /// For constructions that optimise: held-out counts in the target's shape, and when to settle for the best so far.
  const Kernel* validation = nullptr;
  std::optional<double> max_seconds;
  /// For those too: the memory that they may use.
  std::optional<double> max_bytes = std::nullopt;
  /// In place of `validation`, for build_from_samples().
  const Samples* validation_samples = nullptr;
};

/// What made a search settle for the best that it had found so far.
enum class SearchLimit { kNone, kTime, kIterations, kRequest };

struct BuiltNetwork {
  /// Owns all that it needs: it may outlive the target.
  std::unique_ptr<Network> network;
  /// The w that was used.
  double sharpness = 0;
  /// The parameters that the theorem lets vary.
  std::int64_t free_parameters = -1;
  /// One line for the row's message, or nothing.
  std::string remark = {};
  /// Tables mark a search that was cut short, and `run` tries it again if time did it and the limit has risen.
  SearchLimit cut_short_by = SearchLimit::kNone;
};

/// Whose claim a network's size is.
enum class SizeOrigin {
  kPaper,      ///< Stated by a paper.
  kExtension,  ///< This project's extension of a paper to sizes that it does not treat.
  kProject,    ///< A construction that no paper states.
  kRefuted,    ///< Stated by a paper, but not enough for every target.
  kUser,       ///< From outside this library, so that nothing is known of it.
};

/// The kinds of network within which constructions compete.
enum class NetworkShape {
  kOther,
  kOneHiddenLayer,  ///< Feed-forward.
  kRbm,
  kDeepNarrow,  ///< No wider than n + k + 1.
  kAnyWidth,    ///< Deep, with layers as wide as is best.
};

/// The counts of NetworkSize, however large.
struct ClosedForm {
  Count layers;
  Count max_width;
  Count hidden_units;
  Count parameters;
};

/// What is known of a construction at one (k, n) without building it.
struct Blueprint {
  NetworkSize size;
  std::int64_t free_parameters = -1;
  /// False if the built size depends on the target or on a search, and `size` only guides planning.
  bool exact = true;
  /// True for a belief network under an RBM, whose kernel is read by conditioning; false for a feed-forward one.
  bool joint = false;
  SizeOrigin origin = SizeOrigin::kUser;
  /// One line that a table should show beside this size, or nothing.
  std::string note;
  /// The number of parameters as a formula in n and k, or nothing.
  std::string parameter_formula;
  /// The memory that build() needs beyond the target.
  double build_bytes = 0;
  /// `size` in integers that do not overflow, if the construction has them.
  std::optional<ClosedForm> closed_form = std::nullopt;
  /// How the built size stands to `size`, if that is not exact.
  enum Estimate { kNear, kAtLeast, kAtMost } estimate = kNear;
  /// Whether it searches for its weights, and so takes a time limit and validation counts.
  bool searches = false;
  /// False if some kernel is out of its reach, so that no lower bound applies.
  bool universal = true;
  CountingBound counting_bound = CountingBound::kLayers;
  /// A core's time to build and evaluate it beyond what its size suggests. It only informs forecasts.
  double extra_seconds = 0;
  NetworkShape shape = NetworkShape::kOther;
  /// Whose result this size is, as a table would cite it, or nothing.
  std::string credit = {};
  /// Whether build_from_samples() can make it, so that it needs no kernel, and n + k may pass kMaxKernelBits.
  bool takes_samples = false;

  bool is_universal() const { return universal && origin != SizeOrigin::kRefuted; }
};

/// A recipe that turns a target kernel into the weights of a network.
class Construction {
 public:
  virtual ~Construction() = default;

  virtual std::string name() const = 0;
  /// One line, with the source.
  virtual std::string summary() const = 0;
  /// Cheap at any k >= 0 and n >= 1. Throws Unsupported if there is no such network.
  virtual Blueprint blueprint(int k, int n) const = 0;
  /// Throws Unsupported if there is no such network for this target or budget.
  virtual BuiltNetwork build(const Kernel& target, const BuildOptions& options) const = 0;
  /// For one whose blueprint takes samples. They hold no rows if the case has no target.
  virtual BuiltNetwork build_from_samples(const Samples& /*samples*/, const BuildOptions& /*options*/) const {
    throw Unsupported(name() + " is built from a whole kernel, and not from samples");
  }

  /// A text that changes whenever its networks would and the program does not, as with a file that it reads. A study
  /// trusts earlier rows only if they have the same text, and never if that ends in '?'.
  virtual std::string content_hash() const { return "?"; }
  /// For one that exists at a single size, which is then a study's default.
  virtual std::optional<KernelShape> only_shape() const { return std::nullopt; }
  /// For one whose network was made from samples: other samples are matched to their columns.
  virtual BitColumns columns() const { return {}; }
};

/// One whose networks depend on nothing but the program and the arguments of build().
class PureConstruction : public Construction {
 public:
  std::string content_hash() const final { return {}; }
};

}  // namespace beliefbench

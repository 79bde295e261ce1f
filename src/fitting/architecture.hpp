#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "beliefbench/fitting/fit.hpp"
#include "fitting/shape.hpp"

namespace beliefbench::fitting {

inline constexpr int kMaxRestarts = 1'000'000;
inline constexpr int kMaxIterations = 1'000'000'000;

/// A name such as "rbm:32" or "dbn:4:restarts=3:iterations=500:objective=tv".
struct Architecture {
  enum Family {
    kShallow,  ///< Feed-forward, with `size` hidden units in one layer.
    kRbm,      ///< An RBM over (y, x) with `size` hidden units.
    kDbn,      ///< `size` layers of k + n units, of which the top two are an RBM.
  };

  Family family = kShallow;
  std::size_t size = 0;
  /// The search, for `run` and `build`, where only the name tells one fit from another.
  std::optional<int> restarts = std::nullopt;
  std::optional<int> iterations = std::nullopt;
  std::optional<FitObjective> objective = std::nullopt;

  std::string name() const;
  Shape shape(int k, int n) const;
};

/// "kl" or "tv".
std::string objective_name(FitObjective objective);
FitObjective parse_objective(std::string_view name, std::string_view what);

/// Throws InputError, naming the part that is wrong.
Architecture parse_architecture(std::string_view name);

/// The architecture that has this shape, if any has.
std::optional<Architecture> architecture_of(const Shape& shape);

}  // namespace beliefbench::fitting

#pragma once

#include <functional>
#include <memory>
#include <string>

#include "beliefbench/results/results.hpp"
#include "beliefbench/study/minimal_sharpness.hpp"
#include "study/case_data.hpp"

namespace beliefbench {

/// How far to go. To time a short case takes several passes.
enum class Goal { kBuild, kEvaluate, kTime };

struct Measured {
  std::unique_ptr<Network> network;  ///< With the case's noise and precision.
  Evaluation evaluation;
};

/// The one way from settings to figures, for studies and single networks: builds, evaluates and scores, in this
/// process. A case may have no target, if the builder needs none. `found` keeps what it has got if this throws, and
/// `on_built` is called once it has the network's size, in case evaluation never ends.
Measured measure(const Case& asked, Outcome& found, CaseKernels kernels, const Builder& builder, Goal goal,
                 const std::function<void()>& on_built = {});

/// A figure of logarithms, which the error bound does not cover.
struct LogFigure {
  /// `least_supported` is the least probability whose logarithm it took.
  LogFigure(double computed, double least_supported, const Evaluation& evaluation);

  double value;     ///< NaN if the bound is too loose to support any.
  bool may_be_off;  ///< By a thousandth or more.
};

}  // namespace beliefbench

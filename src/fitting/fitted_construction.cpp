#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <memory>
#include <utility>

#include "beliefbench/fitting/fit.hpp"
#include "beliefbench/model/errors.hpp"
#include "fitting/architecture.hpp"
#include "fitting/plans.hpp"
#include "fitting/wide/sample_loss.hpp"

namespace beliefbench {
namespace {

class FittedConstruction final : public PureConstruction {
 public:
  explicit FittedConstruction(fitting::Architecture architecture) : architecture_(architecture) {}

  std::string name() const override { return architecture_.name(); }
  std::string summary() const override { return "a network of a given size, fitted to the target by L-BFGS"; }

  Blueprint blueprint(int k, int n) const override {
    const fitting::Shape shape = architecture_.shape(k, n);
    Blueprint blueprint;
    blueprint.size = fitting::size_of(shape);
    blueprint.free_parameters = blueprint.size.parameters;
    blueprint.joint = shape.rbm_hidden.has_value();
    blueprint.searches = true;
    blueprint.origin = SizeOrigin::kProject;
    blueprint.universal = false;
    blueprint.note = "fitted, not universal: its error is the least that a local search found";
    blueprint.build_bytes = fitting::trial_bytes(shape);
    blueprint.takes_samples = fitting::summed_units(shape).has_value();
    return blueprint;
  }

  BuiltNetwork build(const Kernel& target, const BuildOptions& options) const override {
    return fitted(target, blueprint(target.k(), target.n()), options);
  }

  BuiltNetwork build_from_samples(const Samples& samples, const BuildOptions& options) const override {
    return fitted(samples, blueprint(samples.k, samples.n()), options);
  }

 private:
  template <class Target>
  BuiltNetwork fitted(const Target& target, const Blueprint& planned, const BuildOptions& options) const {
    const std::int64_t parameters = planned.size.parameters;
    if (options.budget && parameters > *options.budget) {
      throw Unsupported(
          fmt::format("{} has {} parameters, over the budget of {}", name(), parameters, *options.budget));
    }
    FitOptions settings;
    settings.seed = options.seed;
    settings.tolerance = options.tolerance;
    settings.validation = options.validation;
    settings.validation_samples = options.validation_samples;
    settings.max_seconds = options.max_seconds.value_or(settings.max_seconds);
    settings.max_bytes = options.max_bytes.value_or(settings.max_bytes);
    FitResult result = fit(name(), target, settings);
    std::string remark = result.remark;
    if (!std::isnan(result.validation_log_likelihood)) {
      remark += fmt::format("{}validation chose weight decay {:g} and step {} (log-likelihood {:.5f})",
                            remark.empty() ? "" : "; ", result.weight_decay, result.iteration,
                            result.validation_log_likelihood);
    }
    const double no_sharpness = std::numeric_limits<double>::quiet_NaN();
    return {std::make_unique<StoredNetwork>(std::move(result.network)), no_sharpness, parameters, remark,
            result.cut_short_by};
  }

  fitting::Architecture architecture_;
};

}  // namespace

std::vector<std::string> architecture_forms() {
  return {"shallow:M", "rbm:M", "dbn:LAYERS"};
}

void add_fitted_architectures(Registry& registry) {
  for (const std::string& form : architecture_forms()) {
    const std::string prefix = form.substr(0, form.find(':') + 1);
    registry.add_family(form, [prefix](std::string_view rest) {
      return std::make_shared<FittedConstruction>(fitting::parse_architecture(prefix + std::string(rest)));
    });
  }
}

}  // namespace beliefbench

#include "function_construction.hpp"

#include <cmath>
#include <utility>
#include <variant>

#include "beliefbench/fitting/fit.hpp"
#include "beliefbench/study/file_construction.hpp"

namespace beliefbench::python {

namespace {

class FunctionConstruction final : public Construction {
 public:
  FunctionConstruction(const NamedFunction& function, Call& call) : function_(function), call_(call) {}

  std::string name() const override { return std::get<0>(function_); }
  std::string summary() const override { return "A Python function"; }
  std::string content_hash() const override { return std::get<1>(function_); }

  // Nothing is known of its networks until they are built, but that they have their inputs and outputs.
  Blueprint blueprint(int k, int n) const override {
    Blueprint blueprint;
    blueprint.size = {.layers = k > 0 ? 2 : 1, .max_width = std::max(k, n), .hidden_units = 0, .parameters = n};
    blueprint.exact = false;
    blueprint.estimate = Blueprint::kAtLeast;
    blueprint.universal = false;
    return blueprint;
  }

  BuiltNetwork build(const Kernel& target, const BuildOptions& options) const override {
    // Enough for one unit an output to spend half the tolerance between them.
    const double sharpness = options.sharpness.value_or(std::log(2 * target.n() / options.tolerance));
    std::variant<HeldNetwork, std::pair<bool, std::string>> outcome;
    call_.ask([&] {
      const py::tuple arguments =
          py::make_tuple(to_array(target), options.tolerance, sharpness, options.budget, options.seed);
      outcome = call_python(std::get<2>(function_), arguments).cast<decltype(outcome)>();
    });
    if (const auto* refusal = std::get_if<1>(&outcome)) {
      const auto& [is_unsupported, message] = *refusal;
      if (is_unsupported) throw Unsupported(message);
      throw InputError(message);
    }
    const std::shared_ptr<const Network>& network = std::get<HeldNetwork>(outcome).network;
    require_fit(*network, target, options);
    return {.network = shared_view(network), .sharpness = sharpness};
  }

 private:
  const NamedFunction& function_;
  Call& call_;
};

}  // namespace

Registry registry_with(const std::vector<NamedFunction>& functions, Call& call) {
  Registry registry = builtin_constructions();
  add_fitted_architectures(registry);
  add_network_files(registry);
  for (const NamedFunction& function : functions) registry.add(std::make_shared<FunctionConstruction>(function, call));
  return registry;
}

}  // namespace beliefbench::python

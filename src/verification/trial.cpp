#include "verification/trial.hpp"

#include "beliefbench/evaluation/distance.hpp"
#include "beliefbench/evaluation/evaluate.hpp"
#include "beliefbench/targets/generators.hpp"

namespace beliefbench::verification {

BuildOptions Trial::build_options() const {
  BuildOptions result;
  result.tolerance = kVerifyTolerance;
  result.sharpness = options.sharpness;
  return result;
}

BuiltNetwork Trial::build(const std::string& name, const Kernel& target) const {
  return registry.get(name)->build(target, build_options());
}

StoredNetwork Trial::stored(const std::string& name, const Kernel& target) const {
  return StoredNetwork::copy_of(*build(name, target).network);
}

NetworkSize Trial::built_size(const std::string& name, int k, int n) const {
  return size_of(*build(name, generate_target("uniform", k, n, 1)).network);
}

Evidence Trial::universality(const std::string& name, const Sizes& sizes, std::string described,
                             const std::function<bool(int k, int n, const NetworkSize&)>& size_allowed) const {
  Worst worst;
  bool allowed = true;
  for (const auto& [k, n] : sizes) {
    for (const std::string& generator : generator_names()) {
      const Kernel target = generate_target(generator, k, n, 1);
      const BuiltNetwork built = build(name, target);
      worst.note(proven_error(*built.network, target));
      allowed = allowed && size_allowed(k, n, size_of(*built.network));
    }
  }
  Evidence evidence = by_error(worst, std::move(described));
  if (!allowed) {
    evidence.verdict = Verdict::kFailed;
    evidence.witness = name + " does not have the size that is claimed";
  }
  return evidence;
}

Evidence by_error(const Worst& worst, std::string sizes, std::string figure) {
  return {verdict_if(worst.small()), std::move(sizes), std::move(figure), worst.value()};
}

Evidence by_violations(std::int64_t violations, std::string sizes) {
  return {verdict_if(violations == 0), std::move(sizes), "violations", static_cast<double>(violations)};
}

double proven_error(const Network& network, const Kernel& target) {
  const Evaluation evaluation = evaluate(network);
  return distance(target, evaluation.kernel).tv + evaluation.error_bound;
}

StoredNetwork single_layer(int inputs, int units) {
  return {inputs, units, std::nullopt, {static_cast<std::size_t>(inputs), static_cast<std::size_t>(units)}};
}

Kernel kernel_of_layer(const Layer& layer) {
  StoredNetwork network = single_layer(static_cast<int>(layer.inputs), static_cast<int>(layer.units));
  std::ranges::copy(layer.weights, network.layers().weights().begin());
  std::ranges::copy(layer.biases, network.layers().biases().begin());
  return evaluate(network).kernel;
}

double unit_error(std::span<const double> weights, double bias, const std::function<double(State)>& wished) {
  const Kernel kernel = kernel_of_layer({weights.size(), 1, weights, {}, {&bias, 1}});
  Worst worst;
  for (State input = 0; input < kernel.rows(); ++input) worst.note(std::abs(kernel(input, 1) - wished(input)));
  return worst.value();
}

}  // namespace beliefbench::verification

#include "fitting/architecture.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <vector>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/text/parse.hpp"

namespace beliefbench::fitting {
namespace {

constexpr std::array<std::string_view, 3> kFamilyNames{"shallow", "rbm", "dbn"};
constexpr std::int64_t kMaxArchitectureSize = 1'000'000;

void parse_setting(std::string_view setting, std::string_view name, Architecture& architecture) {
  const std::vector<std::string> parts = split(setting, '=');
  const std::string key = parts.size() == 2 ? parts[0] : "";
  const std::string what = fmt::format("{} in '{}'", key, name);
  const auto set = [&](auto& field, auto value) {
    if (field) throw InputError(fmt::format("'{}' sets {} twice", name, key));
    field = value;
  };
  if (key == "restarts")
    return set(architecture.restarts, static_cast<int>(parse_integer(parts[1], what, 1, kMaxRestarts)));
  if (key == "iterations")
    return set(architecture.iterations, static_cast<int>(parse_integer(parts[1], what, 1, kMaxIterations)));
  if (key == "objective") return set(architecture.objective, parse_objective(parts[1], what));
  throw InputError(
      fmt::format("'{}' in '{}' is none of restarts=COUNT, iterations=COUNT and objective=kl|tv", setting, name));
}

}  // namespace

std::string objective_name(FitObjective objective) {
  return objective == FitObjective::kTv ? "tv" : "kl";
}

FitObjective parse_objective(std::string_view name, std::string_view what) {
  return static_cast<FitObjective>(parse_choice(name, what, {"kl", "tv"}));
}

std::string Architecture::name() const {
  std::string text = fmt::format("{}:{}", kFamilyNames[family], size);
  if (restarts) text += fmt::format(":restarts={}", *restarts);
  if (iterations) text += fmt::format(":iterations={}", *iterations);
  if (objective) text += ":objective=" + objective_name(*objective);
  return text;
}

Shape Architecture::shape(int k, int n) const {
  const auto inputs = static_cast<std::size_t>(k);
  const auto outputs = static_cast<std::size_t>(n);
  const std::size_t joint = inputs + outputs;
  if (family == kRbm) return {k, n, size, {joint}};
  if (family == kDbn) return {k, n, joint, std::vector<std::size_t>(size - 1, joint)};
  if (k == 0 && size == 0) return {k, n, std::nullopt, {0, outputs}};
  return {k, n, std::nullopt, {inputs, size, outputs}};
}

Architecture parse_architecture(std::string_view name) {
  const std::vector<std::string> parts = split(name, ':');
  const auto* family = std::find(kFamilyNames.begin(), kFamilyNames.end(), parts.empty() ? "" : parts[0]);
  if (family == kFamilyNames.end() || parts.size() < 2) {
    throw InputError(unknown_name_message("architecture", name, architecture_forms()));
  }
  Architecture architecture{static_cast<Architecture::Family>(family - kFamilyNames.begin())};
  const bool deep = architecture.family == Architecture::kDbn;
  const std::string what = fmt::format("the number of {} in '{}'", deep ? "layers" : "hidden units", name);
  architecture.size = static_cast<std::size_t>(parse_integer(parts[1], what, deep ? 2 : 0, kMaxArchitectureSize));
  for (std::size_t index = 2; index < parts.size(); ++index) parse_setting(parts[index], name, architecture);
  return architecture;
}

std::optional<Architecture> architecture_of(const Shape& shape) {
  Architecture candidate{Architecture::kShallow, shape.depth() == 2 ? shape.widths[1] : 0};
  if (shape.rbm_hidden && shape.depth() == 0) candidate = {Architecture::kRbm, *shape.rbm_hidden};
  if (shape.rbm_hidden && shape.depth() > 0) candidate = {Architecture::kDbn, shape.depth() + 2};
  if (candidate.shape(shape.k, shape.n) != shape) return std::nullopt;
  return candidate;
}

}  // namespace beliefbench::fitting

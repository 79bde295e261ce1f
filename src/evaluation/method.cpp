#include <hwy/targets.h>

#include <array>

#include "beliefbench/evaluation/evaluate.hpp"
#include "beliefbench/model/errors.hpp"
#include "beliefbench/model/text.hpp"
#include "numerics/simd_target.hpp"

namespace beliefbench {
namespace {

// In the order of the enumeration.
constexpr std::array<std::string_view, 6> kMethodNames{"auto", "reference", "dense", "butterfly", "lazy", "shallow"};

}  // namespace

std::string_view method_name(Method method) {
  return kMethodNames.at(static_cast<std::size_t>(method));
}

Method parse_method(std::string_view name) {
  for (std::size_t index = 0; index < kMethodNames.size(); ++index) {
    if (kMethodNames[index] == name) return static_cast<Method>(index);
  }
  throw InputError(
      unknown_name_message("method", name, std::vector<std::string>(kMethodNames.begin(), kMethodNames.end())));
}

std::string simd_target() {
  return hwy::TargetName(chosen_simd_target());
}

}  // namespace beliefbench

#include <hwy/targets.h>

#include <algorithm>

#include "beliefbench/evaluation/evaluate.hpp"
#include "beliefbench/model/errors.hpp"
#include "beliefbench/text/parse.hpp"
#include "numerics/simd_target.hpp"

namespace beliefbench {

const std::vector<std::string>& method_names() {
  static const std::vector<std::string> names{"auto", "reference", "dense", "butterfly", "lazy", "shallow", "support"};
  return names;
}

std::string_view method_name(Method method) {
  return method_names().at(static_cast<std::size_t>(method));
}

Method parse_method(std::string_view name) {
  const auto found = std::find(method_names().begin(), method_names().end(), name);
  if (found == method_names().end()) throw InputError(unknown_name_message("method", name, method_names()));
  return static_cast<Method>(found - method_names().begin());
}

std::string simd_target() {
  return hwy::TargetName(chosen_simd_target());
}

}  // namespace beliefbench

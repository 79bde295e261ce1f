#include "beliefbench/constructions/registry.hpp"

#include <algorithm>
#include <utility>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/text/parse.hpp"
#include "constructions/builtin.hpp"

namespace beliefbench {

void Registry::add(std::shared_ptr<const Construction> construction) {
  const std::string name = construction->name();
  if (lists(name)) throw InputError("there is already a construction named '" + name + "'");
  constructions_.push_back(std::move(construction));
}

void Registry::add_family(const std::string& form, Factory factory) {
  families_[form] = std::move(factory);
}

std::shared_ptr<const Construction> Registry::get(std::string_view name) const {
  for (const auto& construction : constructions_) {
    if (construction->name() == name) return construction;
  }
  std::vector<std::string> allowed = names();
  for (const auto& [form, factory] : families_) {
    const std::string prefix = form.substr(0, form.find(':')) + ':';
    if (name.starts_with(prefix)) return factory(name.substr(prefix.size()));
    allowed.push_back(form);
  }
  throw InputError(unknown_name_message("construction", name, allowed));
}

bool Registry::lists(std::string_view name) const {
  return std::ranges::any_of(constructions_, [&](const auto& construction) { return construction->name() == name; });
}

std::vector<std::string> Registry::names() const {
  std::vector<std::string> result;
  result.reserve(constructions_.size());
  for (const auto& construction : constructions_) result.push_back(construction->name());
  return result;
}

Registry builtin_constructions() {
  Registry registry;
  registry.add(constructions::montufar_fixed());
  registry.add(constructions::montufar_trainable());
  registry.add(constructions::gray());
  registry.add(constructions::gray_single());
  registry.add(constructions::sutskever_hinton());
  registry.add(constructions::rbm());
  registry.add(constructions::tree());
  registry.add(constructions::tree_wide());
  registry.add(constructions::discriminator());
  registry.add(constructions::lookup());
  registry.add(constructions::rbm_stars());
  registry.add(constructions::tree_stars());
  registry.add(constructions::shallow_stars());
  registry.add_family("lookup:W", [](std::string_view width) {
    constexpr std::int64_t kMostWidth = 1'000'000'000;
    return constructions::lookup_of_width(parse_integer(width, "the W of lookup:W", 2, kMostWidth));
  });
  return registry;
}

std::vector<std::string> paper_constructions() {
  return {"montufar-fixed", "montufar-trainable", "gray", "gray-single", "sutskever-hinton"};
}

}  // namespace beliefbench

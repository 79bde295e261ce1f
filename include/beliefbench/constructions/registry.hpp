#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "beliefbench/constructions/construction.hpp"

namespace beliefbench {

/// The constructions that a program offers, by name.
class Registry {
 public:
  /// Throws InputError if the name is taken.
  void add(std::shared_ptr<const Construction> construction);
  /// Makes a construction from the text after the colon of a name, or throws InputError.
  using Factory = std::function<std::shared_ptr<const Construction>(std::string_view parameter)>;
  /// Offers every name of a form such as "rbm:M". These are not among names().
  void add_family(const std::string& form, Factory factory);
  /// Throws InputError, listing the names and suggesting the nearest, if there is none.
  std::shared_ptr<const Construction> get(std::string_view name) const;
  /// Whether it is among names(), and not of a family.
  bool lists(std::string_view name) const;
  /// In the order in which they were added.
  std::vector<std::string> names() const;

 private:
  std::vector<std::shared_ptr<const Construction>> constructions_;
  std::map<std::string, Factory> families_;
};

/// Every construction of this library.
Registry builtin_constructions();

/// The five constructions of the two papers, which are the default of a study.
std::vector<std::string> paper_constructions();

}  // namespace beliefbench

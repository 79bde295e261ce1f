#include "beliefbench/constructions/registry.hpp"

#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "beliefbench/model/errors.hpp"
#include "support/catch.hpp"

namespace beliefbench {
namespace {

class Own final : public Construction {
 public:
  explicit Own(std::string name) : name_(std::move(name)) {}

  std::string name() const override { return name_; }
  std::string summary() const override { return "a program's own"; }
  Blueprint blueprint(int /*k*/, int /*n*/) const override { return {}; }
  BuiltNetwork build(const Kernel& /*target*/, const BuildOptions& /*options*/) const override {
    throw Unsupported("it has no network");
  }

 private:
  std::string name_;
};

}  // namespace

TEST_CASE("a program keeps a name of its own that a later built-in has too") {
  const std::vector<std::string> first_release{"montufar-fixed", "montufar-trainable", "gray",
                                               "gray-single",    "sutskever-hinton",   "rbm",
                                               "tree",           "tree-wide",          "discriminator"};
  Registry registry = builtin_constructions();
  for (const std::string& name : registry.names()) {
    CAPTURE(name);
    if (std::ranges::count(first_release, name) == 0) {
      registry.add(std::make_shared<Own>(name));
      CHECK(registry.get(name)->summary() == "a program's own");
    }
    CHECK_THROWS_AS(registry.add(std::make_shared<Own>(name)), InputError);
  }
  CHECK(registry.names().size() == builtin_constructions().names().size());
}

}  // namespace beliefbench

#include "beliefbench/constructions/registry.hpp"

#include "beliefbench/model/errors.hpp"
#include "support/catch.hpp"

namespace beliefbench {

TEST_CASE("a built-in keeps its name, and its rows stand from run to run") {
  Registry registry = builtin_constructions();
  for (const std::string& name : registry.names()) {
    CAPTURE(name);
    CHECK_THROWS_AS(registry.add(registry.get(name)), InputError);
    CHECK(registry.get(name)->content_hash().empty());
  }
}

}  // namespace beliefbench

#include "beliefbench/text/parse.hpp"

#include "support/catch.hpp"

namespace beliefbench {

TEST_CASE("integer lists take ranges and drop repeats") {
  CHECK(parse_integer_list("2..4, 12,3,1e2", "--n", 1, 100) == std::vector<std::int64_t>{2, 3, 4, 12, 100});
}

TEST_CASE("a bad number names the option, the value and the cause") {
  CHECK_THROWS_WITH(parse_integer_list("8..2", "--n", 1, 64), HasText("--n: the range '8..2' is reversed"));
  CHECK_THROWS_WITH(parse_integer_list("0", "--n", 1, 64), "--n: '0' is not a whole number from 1 to 64");
  CHECK_THROWS_WITH(parse_integer_list("0..99999999", "--seed", 0, 1 << 30), HasText("limit"));
  for (const char* text : {"", "2,", "3x", "1.5", "2...4", "0x10"}) {
    CHECK_THROWS_WITH(parse_integer_list(text, "--n", 1, 64), HasText("not a whole number"));
  }
  for (const char* text : {"nan", "inf", "1e999", "1,5", ""}) {
    CHECK_THROWS_WITH(parse_real(text, "--tolerance"), HasText("not a finite number"));
  }
}

TEST_CASE("an unknown name gets a suggestion only if one is close") {
  const std::vector<std::string> allowed{"gray", "tree"};
  CHECK(unknown_name_message("construction", "grey", allowed) ==
        "unknown construction 'grey' (did you mean 'gray'?); allowed: gray, tree");
  CHECK(unknown_name_message("construction", "zzzz", allowed) == "unknown construction 'zzzz'; allowed: gray, tree");
}

}  // namespace beliefbench

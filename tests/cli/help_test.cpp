#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace beliefbench::testing {

TEST_CASE("--help puts commands and flags under headings") {
  const auto [arguments, heading, name] = GENERATE(table<std::string, std::string, std::string>({
      {"", "Studies", "merge"},
      {"", "Regressions", "history"},
      {"", "Regressions", "count"},
      {"run", "Options", "--out"},
      {"run", "Target", "--seed"},
      {"run", "Limits", "--max-memory"},
      {"fit", "Search", "--restarts"},
      {"eval", "Reading a file of samples", "--header"},
      {"table", "Choosing rows", "--seed"},
      {"compare", "Running two programs", "--args"},
      {"history check", "Judging", "--alpha"},
  }));
  const std::string help = Sandbox().run(arguments + " --help").out;
  const std::size_t start = help.find('\n' + heading + ":\n");
  REQUIRE(start != std::string::npos);
  CHECK_THAT(help.substr(start, help.find("\n\n", start) - start), HasText(' ' + name + ' '));
  CHECK_THAT(help, !HasText("internal-case"));
}

TEST_CASE("a mistake on the command line is named") {
  const auto [arguments, cause] = GENERATE(table<std::string, std::string>({
      {"", "required"},
      {"tabel --n 3", "unknown command 'tabel' (did you mean 'table'?)"},
      {"history chek h.h5", "unknown command 'chek' (did you mean 'check'?)"},
      {"history check h.h5 --strikt", "unknown option '--strikt' (did you mean '--strict'?)"},
      {"build --constructon=gray", "unknown option '--constructon' (did you mean '--construction'?)"},
      {"bounds --n 2 --n 3", "--n"},
      {"bounds 3", "not expected: 3"},
      {"run --dry-run=no", "dry-run"},
  }));
  const CommandResult outcome = Sandbox().run(arguments);
  CHECK(outcome.exit_code == 2);
  CHECK_THAT(outcome.err, HasText(cause));
}

}  // namespace beliefbench::testing

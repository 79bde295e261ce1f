// What scripts/fuzz.sh runs under libFuzzer. A reader may accept an input or throw InputError; all else is a fault.

#include <cstdlib>
#include <fstream>
#include <map>

#include "beliefbench/samples/samples.hpp"
#include "beliefbench/text/parse.hpp"
#include "results/record.hpp"
#include "results/results_log.hpp"
#include "study/grid.hpp"

namespace beliefbench {
namespace {

void write(const char* path, std::string_view text) {
  std::ofstream(path, std::ios::binary) << text;
}

// The options come from the length, so that any sample file is a seed.
void fuzz_samples(std::string_view text) {
  const auto pick = [&](const std::vector<const char*>& choices) { return choices[text.size() % choices.size()]; };
  const SampleOptions options{"", pick({"", "", "", "1..2", "a,b"}), pick({"error", "drop"}),
                              pick({"auto", "auto", "auto", "auto", "auto", "yes", "no"}), pick({"", "", "none"})};
  write("samples.csv", text);
  const Samples samples = read_samples({"samples.csv"}, options);
  // Held against its own columns, a file must read the same.
  const int n = static_cast<int>(samples.columns.size());
  const Samples again = read_samples({"samples.csv"}, options, {0, n, samples.columns, true});
  if (again.packed != samples.packed || again.counts != samples.counts) std::abort();
}

// Each line gets a true checksum, or nothing past that check would be reached.
void fuzz_journal(std::string_view text) {
  std::string journal(kJournalHeader);
  for (const std::string& line : split(text, '\n')) journal += line + ' ' + text_id(line + ' ') + '\n';
  write("results.h5.journal", journal);
  newest_measurements(read_results_log("results.h5", [](const std::string&) {}).tables());
}

void fuzz_settings(std::string_view text) {
  static const Registry registry = builtin_constructions();
  for (const Settings& settings : parse_study(text, "study.toml")) {
    const Grid grid(Task::kRun, settings, registry);
    if (grid.combination_count() < 1000) grid.combinations();
  }
}

}  // namespace
}  // namespace beliefbench

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace beliefbench;
  static const char* const name = std::getenv("FUZZED_READER");
  static const auto reader = std::map<std::string, void (*)(std::string_view)>{
      {"samples", fuzz_samples},
      {"journal", fuzz_journal},
      {"settings",
       fuzz_settings}}.at(name != nullptr ? name : "samples");
  try {
    reader({data, size});
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}

#include <array>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/numerics/random.hpp"
#include "beliefbench/samples/samples.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace beliefbench::samples {
namespace {

using Spelling = std::array<const char*, 2>;

/// Writes random samples in a random one of the ways in which people write them.
class RandomFile {
 public:
  RandomFile(Random& random, std::size_t rows) : counts(0, 1 + static_cast<int>(random.below(6))), random_(random) {
    for (int column = 0; column < counts.n(); ++column) {
      spellings_.push_back(pick<Spelling>({{"0", "1"},
                                           {"0", "1"},
                                           {"0.0", "1.0"},
                                           {"-1", "+1"},
                                           {"FALSE", "TRUE"},
                                           {"n", "Y"},
                                           {"No", "yes"},
                                           {"absent", "present"}}));
    }
    if (chance(3)) text += "# a comment, with; all\tdelimiters" + line_end_;
    if (has_header_ && chance(3)) text += "Results of the second survey that we made in 1984" + line_end_;
    if (has_header_) add_header();
    // Both words of each column come twice, or a file without a header would be ambiguous.
    for (std::size_t row = 0; row < rows; ++row) {
      add_sample(row, row < 4 ? (row % 2) * (counts.columns() - 1) : random.below(counts.columns()));
      if (chance(10)) text += line_end_;
    }
    if (chance(2)) text.resize(text.size() - line_end_.size());
    encode();
  }

  Kernel counts;
  std::string text;

 private:
  bool chance(std::uint64_t one_in) { return random_.below(one_in) == 0; }
  template <class Choice>
  Choice pick(const std::vector<Choice>& choices) {
    return choices[random_.below(choices.size())];
  }

  void add_row(const std::vector<std::string>& cells) {
    for (std::size_t index = 0; index < cells.size(); ++index) {
      text += (index > 0 ? delimiter_ : "") + quote_ + cells[index] + quote_;
    }
    text += line_end_;
  }

  void add_header() {
    std::vector<std::string> cells(has_index_ ? 1 : 0);
    for (int column = 0; column < (as_strings_ ? 1 : counts.n()); ++column)
      cells.push_back("item" + std::to_string(column));
    if (has_counts_) cells.emplace_back("count");
    add_row(cells);
  }

  void add_sample(std::size_t row, State x) {
    std::vector<std::string> cells;
    if (has_index_) cells.push_back(std::to_string(row));
    if (as_strings_) cells.emplace_back();
    for (int column = 0; column < counts.n(); ++column) {
      if (as_strings_) {
        cells.back() += std::to_string(bit_of(x, column));
      } else {
        cells.emplace_back(spellings_[column][bit_of(x, column)]);
      }
    }
    const std::uint64_t count = has_counts_ ? 1 + random_.below(12) : 1;
    if (has_counts_) cells.push_back(std::to_string(count));
    counts(0, x) += static_cast<double>(count);
    add_row(cells);
  }

  void encode() {
    const bool marked = chance(2);
    if (!chance(3)) {
      if (marked) text.insert(0, "\xEF\xBB\xBF");
      return;
    }
    const bool little = chance(2);
    std::string wide = little ? "\xFF\xFE" : "\xFE\xFF";
    for (const char letter : text) wide += little ? std::string{letter, '\0'} : std::string{'\0', letter};
    text = wide;
  }

  Random& random_;
  std::string delimiter_ = pick<std::string>({",", ", ", ";", "\t", " ", "   ", "|"});
  std::string line_end_ = pick<std::string>({"\n", "\r\n", "\r"});
  std::string quote_ = chance(4) ? "\"" : "";
  bool has_header_ = chance(2);
  bool has_index_ = chance(3);
  bool has_counts_ = has_header_ && chance(3);
  bool as_strings_ = chance(5);
  std::vector<Spelling> spellings_;
};

Kernel counts_of_file(const std::filesystem::path& path) {
  return count_patterns(read_samples({path}, {}));
}

}  // namespace

TEST_CASE("every way of writing the same samples gives the same counts") {
  const testing::Sandbox box;
  for (std::uint64_t seed = 0; seed < 1500; ++seed) {
    Random random(seed);
    // A few files outgrow the preview and the read buffer.
    const RandomFile file(random, seed % 100 == 0 ? 20'000 : 4 + random.below(20));
    CAPTURE(seed, file.text.substr(0, 300));
    Kernel read;
    REQUIRE_NOTHROW(read = counts_of_file(box.write("data.csv", file.text)));
    REQUIRE(read == file.counts);
  }
}

TEST_CASE("a damaged file is read or refused, and nothing worse") {
  const testing::Sandbox box;
  int refusals = 0;
  for (std::uint64_t seed = 0; seed < 1500; ++seed) {
    Random random(seed);
    std::string text = RandomFile(random, 1 + random.below(8)).text;
    for (std::uint64_t edits = 1 + random.below(4); edits > 0; --edits) {
      constexpr std::string_view kTroublesome = "\",;\t \n\r#'?2x-.\xFF\xC2";
      text.replace(random.below(text.size() + 1), random.below(4), random.below(3),
                   kTroublesome[random.below(kTroublesome.size())]);
    }
    CAPTURE(seed, text);
    try {
      counts_of_file(box.write("data.csv", text));
    } catch (const InputError& error) {
      ++refusals;
      REQUIRE_THAT(error.what(), HasText("data.csv"));
    }
  }
  CHECK(refusals > 500);
}

TEST_CASE("one bad cell anywhere in a clean file is reported on its line") {
  const testing::Sandbox box;
  Random random(1);
  for (int trial = 0; trial < 500; ++trial) {
    const std::size_t columns = 2 + random.below(4);
    const std::size_t rows = 2 + random.below(10);
    const std::size_t bad = random.below(rows * columns);
    const bool has_header = random.below(2) == 0;
    std::string text = has_header ? std::string("a,b,c,d,e").substr(0, 2 * columns - 1) + "\n" : "";
    for (std::size_t cell = 0; cell < rows * columns; ++cell) {
      text += cell == bad ? std::array{"7", "0.5", "x", "?"}[random.below(4)] : std::to_string(random.below(2));
      text += cell % columns + 1 == columns ? '\n' : ',';
    }
    CAPTURE(text);
    REQUIRE_THROWS_WITH(counts_of_file(box.write("data.csv", text)),
                        HasText("line " + std::to_string(bad / columns + (has_header ? 2 : 1)) + ":"));
  }
}

}  // namespace beliefbench::samples

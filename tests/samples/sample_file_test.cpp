#include <utility>

#include "beliefbench/samples/samples.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace beliefbench::samples {
namespace {

using Values = std::vector<double>;

Samples read_text(const std::string& text, const SampleOptions& options = {}, const SampleChoice& choice = {}) {
  const testing::Sandbox box;
  return read_samples({box.write("data.csv", text)}, options, choice);
}

Values values_of(const Samples& read) {
  const Kernel counts = count_patterns(read);
  return {counts.values().begin(), counts.values().end()};
}

Values counts_in(const std::string& text, const SampleOptions& options = {}) {
  return values_of(read_text(text, options));
}

SampleOptions picking(const std::string& inputs, const std::string& outputs, const std::string& missing = "error") {
  return {inputs, outputs, missing, "auto"};
}

}  // namespace

TEST_CASE("many spellings of one small file give the same counts") {
  for (const char* text : {
           "1,0\n1,0\n0,1\n1,1\n",
           "x,y\n1,0\n1,0\n0,1\n1,1",
           "x,y\nTrue,False\nTrue,False\nFalse,True\nTrue,True\n",
           "10\n10\n01\n11\n",
           "bits\n'10\n'10\n=\"01\"\n11\n",
           "pattern,count\n10,2\n01,1\n11,1\n",
           ",count\n10,2\n01,1\n11,1\n",
           "Count;a;b\n1,5;1;0\n0,500;1;0\n1;0;1\n1;1;1\n0;0;0\n",
           "# a,b,count\n1,0,2\n0,1,1\n1,1,1\n",
           "\"a\" \"b\"\n\"1\" 1 0\n\"2\" 1 0\n\"3\" 0 1\n\"4\" 1 1\n",
           "\"\",\"a\",\"b\"\n\"Ann\",TRUE,FALSE\n\"Bo\",TRUE,FALSE\n\"Cy\",FALSE,TRUE\n\"Di\",TRUE,TRUE\n",
           ",0,1\n0,1,0\n1,1,0\n2,0,1\n3,1,1\n",
           "id,a,b\n17,1,0\n4,1,0\n9,0,1\n10,1,1\n",
           "sep=;\nSurvey of 1984, wave 1;;\n;;\na;b;\n1;0;\n1;0;\n0;1;\n1;1;\n",
           ",,\n,a,b\n,1,0\n,1,0\n,0,1\n,1,1\n",
           "\"first\nitem\",\"say \"\"b\"\", twice\"\n1,0\n1,0\n0,1\n1,1\n",
           "a,b\n1,0\n1,0\na,b\n0,1\n# the last\n1,1\n",
           "pet,sex\ndog,f\nDog,F\ncat,m\ndog,m\n",
           "#sex,b\nm,0\n#Bob,1\nm,0\nf,1\nm,1\n",
           "@attribute a {n,y}\n@attribute b {n,y}\n@data\ny,n\ny,n\nn,y\ny,y\n",
           "a,b,count\n1,0,200%\n0,1,100 %\n1,1,1\n",
           "{\"10\": 2, \"01\": 1, \"11\": 1.0}",
           "dog,left\ndog,left\ncat,right\ndog,right\n",
           "pet,side,count\ndog,left,2\ncat,right,1\ndog,right,1\n",
           "1\t\t0\n1 0\n 0   1\n1\t1 \n",
           "a,b\r1,\u22121\r1,-1.0\r-1,+1\r\u00A01,yes\r\x1A",
       }) {
    CAPTURE(text);
    CHECK(counts_in(text) == Values{0, 2, 1, 1});
  }
}

TEST_CASE("columns are picked by name or number, the first being bit 0") {
  const std::string text =
      "a,Gr\xF6\xDF"
      "e,note,c\n1,0,anything,0\n1,1,else,0\n1,1,at all,0\n";
  CHECK(counts_in(text, picking("", "c,A")) == Values{0, 0, 3, 0});
  CHECK(counts_in(text, picking("Größe", "4")) == Values{1, 0, 2, 0});
  CHECK(counts_in(text, picking("", "1..2")) == Values{0, 1, 0, 2});
  CHECK(counts_in("y x\n1 01\n1 01\n", picking("y", "x")) == Values{0, 0, 0, 0, 0, 0, 2, 0});
  CHECK_THROWS_WITH(read_text(text, picking("", "not")), HasText("did you mean 'note'"));
  CHECK_THROWS_WITH(read_text(text, picking("", "5")), HasText("`outputs`: '5' is not a whole number from 1 to 4"));
  CHECK_THROWS_WITH(read_text(text, picking("a", "1")), HasText("column 1 ('a') is picked twice"));
  CHECK_THROWS_WITH(read_text("0,1\n", picking("a", "")), HasText("no header"));
  CHECK_THROWS_WITH(read_text("a,a\n0,1\n", picking("a", "")), HasText("both named 'a'"));
  CHECK_THROWS_WITH(read_text("a,count\n0,1\n", picking("count", "")), HasText("holds no bits"));
}

TEST_CASE("only a gap in a chosen column drops a row, and the coding of words is shown") {
  const std::string text = "party,a,b\nrepublican,y,?\ndemocrat,n,y\nNA,y,y\n#N/A,y,y\ndemocrat,n\n";
  const Samples read = read_text(text, picking("party", "a", "drop"));
  CHECK(values_of(read) == Values{1, 0, 0, 1});
  REQUIRE(read.warnings.size() == 2);
  CHECK_THAT(read.warnings[0], HasText("column 1 ('party') is coded democrat = 0, republican = 1"));
  CHECK_THAT(read.warnings[1], HasText("dropped 3 incomplete row(s) of 5"));
}

TEST_CASE("what is wrong or ambiguous is refused with its line and cause") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"0,1\n1,2\n1,0\n", "line 2: column 2: '2' is not a bit"},
      {"0,x\n1,0\n1,0\n", "line 1: the row that starts with '0' is partly unlike"},
      {"0,1\n1,0\n2,1\n", "line 3: column 1: '2' is not a bit"},
      {"0,1,2\n1,0,1\n0,1,0\n", "line 1: column 3: '2' is not a bit"},
      {"a,b\n4,3\n0,1\n1,1\n", "line 2: column 1 ('a'): '4' is not a bit"},
      {"a,b\n0,0.5\n", "line 2: column 2 ('b'): '0.5' is not a bit"},
      {"1,0,10\n0,1,11\n", "line 1: column 3: '10' is not a bit"},
      {"a\n0\n1\n-1\n", "line 4: column 1 ('a'): '-1' is ambiguous"},
      {"pet,b\ncat,0\ndog,1\nfox,1\n", "line 4: column 1 ('pet'): 'fox' is not a bit: it is a third value"},
      {"pet,b\ncat,0\ncat,1\n", "line 2: column 1 ('pet'): 'cat' is the column's only value"},
      {"x,y\nn,y\nn,n\n", "could be a header or a sample"},
      {"a,b,count\n0,1\n1,1\n", "line 1: the header has 3 names, but the rows have 2 cells"},
      {"a,b\n0,1,1\n1,1,0\n0,0,0\n", "line 1: the header has 2 names"},
      {"y,n\n0,1\n1,1\n", "could be a header or a sample; give `header`"},
      {"a,b\n0,1\n?,1\n", "line 3: column 1 ('a') has a missing value; `missing` drop"},
      {"0,1\n0,1,1\n1,1,0\n", "line 1: the row has 2 cell(s), but the table has 3"},
      {"0,1\n1,1\n0,1,1\n", "line 3: the row has 3 cells"},
      {"010\n11\n011\n", "line 2: '11' is not a string of 3 bits"},
      {"s,count\n0 1,5\n011,7\n", "line 3: '011' is not a string of 2 bits"},
      {"a,count\n0,-1\n", "line 2: the count '-1' is not a number of 0 or more"},
      {"a,count\n0,1.250\n1,7\n", "line 2: the count '1.250' is ambiguous"},
      {"a,count\n0,0\n", "every count is 0"},
      {"a,count\n0,1e308\n1,1e308\n", "line 3: the counts add up"},
      {"0,1\n\"0,1\n", "line 2: a quote is never closed"},
      {"a,b\n", "no samples"},
      {"# nothing\n\n", "no samples"},
      {"\x1F\x8B\x08", "gzip"},
      {"\xFF\xFE"
       "0",
       "cut short"},
      {"0\n" + std::string(2'000'000, '1'), "line 2: the line is longer than the limit"},
      {std::string(20'000, '1'), "limit of 10000 columns"},
      {std::string(20'000, ',') + "1", "limit of 10000 columns"},
      {"{\"00\": 1, \"01\": [2]}", "'01' has no number"},
      {"{\"00\": 1,", "starts as JSON, but is not"},
      {"{\"0\": 1, \"3\": 2}", "'3' is not a bit"},
      {"state,b\nN,1\nF,0\n", "line 3: column 1 ('state'): 'N' and 'F' could be one bit or two words"},
      {"0,1\n-1,1\n1,-1\n", "If the first row is a header, give `header` yes"},
      {"{}", "no samples"},
  };
  for (const auto& each : cases) {
    CAPTURE(each.first.substr(0, 80));
    CHECK_THROWS_WITH(read_text(each.first), HasText(each.second));
  }
}

TEST_CASE("a first sample of m above f is not taken for a header") {
  CHECK(counts_in("m\nm\nf\nf\nf\n") == Values{3, 2});
  CHECK(counts_in("sex\nm\nf\nf\nf\n") == Values{3, 1});
}

TEST_CASE("the option header settles what the file cannot") {
  CHECK(counts_in("c,d,e,f\nt,t,f,f\nf,f,t,t\n")[3] == 1);
  CHECK(counts_in("0,1\n1,1\n", {"", "", "error", "yes"}) == Values{0, 0, 0, 1});
  CHECK(counts_in("y,n\n1,1\n", {"", "", "error", "yes"}) == Values{0, 0, 0, 1});
  CHECK(counts_in("y,n\n1,1\n", {"", "", "error", "no"}) == Values{0, 1, 0, 1});
}

TEST_CASE("counts may group their digits where that is not ambiguous") {
  CHECK(counts_in("a;count\n0;1 234\n1;1.234.567\n") == Values{1234, 1234567});
  CHECK(counts_in("a;count\n0;1.234\n1;0,5\n") == Values{1234, 0.5});
  CHECK(counts_in("a;count\n0;1.250\n1;0.5\n") == Values{1.25, 0.5});
}

TEST_CASE("held-out samples take the columns and the coding of the training file") {
  const BitColumns columns = read_text("pet,a,b\ndog,0,1\ncat,1,1\n", picking("pet", ""), {1, 1}).columns;
  const auto held_out = [&](const std::string& text) {
    return values_of(read_text(text, picking("pet", ""), {1, 1, columns, true}));
  };
  CHECK(held_out("x0,y0\n0,1\n") == Values{0, 0, 1, 0});
  CHECK(held_out("a,b,pet\nno,yes,dog\nno,no,dog\n") == Values{0, 0, 2, 0});
  CHECK(held_out("dog,1,0\n") == Values{0, 0, 0, 1});
  CHECK_THROWS_WITH(held_out("pet,a,b\nfox,0,0\n"), HasText("line 2: column 1 ('pet'): 'fox' is not a bit"));
  CHECK_THROWS_WITH(held_out("pet,b\ndog,0\n"), HasText("lacks the column 'a'"));
  CHECK_THROWS_WITH(held_out("dog,0,1,1\n"), HasText("has 4 columns of bits"));
}

TEST_CASE("Windows-1252 is read, beside UTF-8 too, and UTF-16 needs its mark") {
  CHECK(counts_in("a;count\n\xA0"
                  "0;1\xA0"
                  "234\n1\xA0;5\n") == Values{1234, 5});
  CHECK(counts_in("site\ncaf\xE9\nbar\ncaf\xC3\xA9\n") == Values{1, 2});
  CHECK_THROWS_WITH(read_text(std::string("0\0\n\0"
                                          "1\0\n\0",
                                          8)),
                    HasText("UTF-16 without a byte-order mark"));
}

TEST_CASE("a character that straddles two reads is whole") {
  for (const std::size_t padding : {0, 1, 2, 3, 4, 5, 6, 7}) {
    std::string text = "site" + std::string(padding, ' ') + "\nbar\n";
    for (int row = 0; row < 20'000; ++row) text += "\u4E2D\U0001F600\n";
    CHECK(counts_in(text) == Values{1, 20'000});
  }
}

TEST_CASE("counts are found by their usual names, or by the option") {
  const auto with_counts = [](const std::string& counts, const std::string& outputs = "") {
    return SampleOptions{"", outputs, "error", "auto", counts};
  };
  for (const std::string name : {"Counts", "FREQ", "frequency"})
    CHECK(counts_in("a," + name + "\n0,7\n1,2\n") == Values{7, 2});
  CHECK(counts_in("a,count,freq\n0,3,0.75\n1,1,0.25\n", picking("", "a")) == Values{3, 1});
  CHECK(counts_in("a,freq\n0,1\n0,1\n1,0\n") == Values{0, 1, 2, 0});
  CHECK(counts_in("a,dept,Freq\n0,A,5\n1,A,6\n0,B,7\n1,B,8\n0,C,9\n1,C,10\n", picking("", "a")) == Values{21, 24});
  CHECK(counts_in("n,a\n70,0\n10,1\n", with_counts("N")) == Values{70, 10});
  CHECK(counts_in("00,70\n10,11\n", with_counts("2")) == Values{70, 11, 0, 0});
  CHECK(counts_in("a,count\n0,7\n1,2\n", with_counts("none", "a")) == Values{1, 1});
  CHECK_THROWS_WITH(read_text("a,freq,counts\n0,7,7\n1,2,2\n"), HasText("could both be the counts"));
  CHECK_THROWS_WITH(read_text("a,Obs\n0,7\n1,2\n", with_counts("Ob")), HasText("did you mean 'Obs'"));
}

TEST_CASE("a table of counts that does not say so is never taken for samples") {
  for (const char* text :
       {"0,0,70\n1,0,20\n0,1,7\n1,1,3\n", "0 0 0.7\n1 0 0.2\n0 1 0.1\n", "a,b,x\n0,0,2\n1,0,1\n0,1,1\n1,1,2\n",
        "a,b,N,Percent\n0,0,140,70\n1,0,40,20\n0,1,14,7\n1,1,6,3\n",
        "a,b,c,d,weight\n0,0,0,0,9\n1,1,1,0,4\n1,0,1,1,5\n", "a,b,share\n0,0,70%\n1,0,10%\n0,1,20%\n",
        "a,b,freq\n0,0,1\n1,0,0\n0,1,1\n1,1,1\n"}) {
    CAPTURE(text);
    CHECK_THROWS_WITH(read_text(text, picking("", "1,2")), HasText("looks like a table") && HasText("`counts` none"));
    CHECK_THROWS_WITH(read_text(text), HasText("`counts`"));
  }
  // Samples repeat patterns, or have too many to expect that.
  CHECK(counts_in("a,age\n0,31\n1,45\n1,27\n", picking("", "a")) == Values{1, 2});
  std::string wide = "a,b,c,d,e,f,g,h,i,j,k,l,age\n";
  for (unsigned row = 0; row < 32; ++row) {
    for (unsigned bit = 0; bit < 12; ++bit) wide += ((row * 1237 >> bit) & 1U) != 0 ? "1," : "0,";
    wide += std::to_string(20 + row) + "\n";
  }
  CHECK(counts_in(wide, picking("", "a")) == Values{16, 16});
}

TEST_CASE("columns coded 1 and 2 are read, constant ones too") {
  CHECK(counts_in("2,2\n1,2\n2,1\n2,2\n") == Values{0, 1, 1, 2});
  CHECK(counts_in("a,b,c\n1,1,2\n2,1,2\n2,1,2\n") == Values{0, 0, 0, 0, 1, 2, 0, 0});
  CHECK(counts_in("sex,ill\n1,0\n2,1\n2,1\n") == Values{1, 0, 0, 2});
  CHECK_THROWS_WITH(read_text("a,b,c\n1,0,1\n2,1,1\n2,1,1\n"), HasText("could be either bit"));
  CHECK_THROWS_WITH(read_text("a\n1\n2\n0\n"), HasText("line 3: column 1 ('a'): '2' is not a bit"));
  CHECK(values_of(read_text("a\n1\n1\n", {}, {0, 1, read_text("a\n2\n1\n2\n").columns})) == Values{2, 0});
}

TEST_CASE("the names of units do not mix with columns that happen to have such names") {
  const BitColumns columns = read_text("x0,x1,x2\n0,1,0\n1,0,1\n", {}, {1}).columns;
  CHECK(values_of(read_text("y0,x0,x1\n1,0,0\n", {}, {1, 2, columns})) == Values{0, 0, 0, 0, 1, 0, 0, 0});
}

TEST_CASE("rows may be wider than any kernel, and keep their counts and names") {
  std::string header;
  std::string row;
  for (int column = 0; column < 1000; ++column) {
    header += "v" + std::to_string(column) + ",";
    row += column % 7 == 0 ? "1," : "0,";
  }
  const Samples read = read_text(header + "count\n" + row + "3\n" + row + "4\n");
  REQUIRE(read.columns.size() == 1000);
  CHECK(read.columns[999].name == "v999");
  CHECK(read.counts == Values{7});
  for (std::size_t column = 0; column < 1000; ++column) REQUIRE(read.bit(0, column) == (column % 7 == 0));
  CHECK_THROWS_WITH(count_patterns(read), HasText("n + k may be at most 30"));
}

TEST_CASE("columns in memory read like a file") {
  const auto held = std::make_shared<const std::vector<HeldColumn>>(
      std::vector<HeldColumn>{{"pet", {"dog", "cat"}, {0, 1, 0, -1}}, {"count", {"1.250", "2"}, {0, 1, 1, 1}}});
  CHECK(values_of(read_samples({"frame", held}, picking("", "", "drop"))) == Values{2, 3.25});
  CHECK_THROWS_WITH(read_samples({"frame", held}, {}), HasText("frame, row 4: column 1 ('pet') has a missing value"));
}

}  // namespace beliefbench::samples

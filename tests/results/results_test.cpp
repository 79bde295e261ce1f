#include "beliefbench/results/results.hpp"

#include <cmath>
#include <fstream>

#include "beliefbench/study/merge.hpp"
#include "results/columns.hpp"
#include "results/results_writer.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"

using namespace beliefbench;

namespace {

RunRow made_up_run(const std::string& time, const std::string& build = "b", const std::string& machine = "m") {
  RunRow run;
  run.time = run.run_id = time;
  run.build_id = build;
  run.machine_id = machine;
  return run;
}

/// `message` tells rows apart.
ResultRow made_up_row(const std::string& message, std::int64_t run, const std::string& case_id,
                      std::int64_t repetition = 0, Status row_status = Status::kOk) {
  ResultRow row;
  row.message = message;
  row.run = run;
  row.case_id = case_id;
  row.repetition = repetition;
  row.status = row_status;
  return row;
}

Results made_up_results(const std::vector<RunRow>& runs, const std::vector<ResultRow>& rows) {
  return {to_table(rows), to_table(runs)};
}

std::string messages_of(const Results& results) {
  std::string messages;
  for (const ResultRow& row : result_rows(results.results)) messages += row.message;
  return messages;
}

Results made_up_shard(const std::string& time, int index, int missing_rows = 0, const std::string& split = "s") {
  RunRow run = made_up_run(time);
  run.study_id = "id";
  run.split_id = split;
  run.shard = index;
  run.shards = 3;
  run.planned_rows = 5;
  run.missing_rows = missing_rows;
  return made_up_results({run}, {});
}

}  // namespace

TEST_CASE("tables see the newest build on each machine") {
  const Results all = made_up_results(
      {made_up_run("1", "old"), made_up_run("2", "old", "other"), made_up_run("3", "new")},
      {made_up_row("a", 0, "x", 0), made_up_row("b", 0, "x", 1), made_up_row("c", 0, "y"), made_up_row("d", 1, "x"),
       made_up_row("e", 1, "z", 0, Status::kTimeout), made_up_row("f", 2, "x"), made_up_row("g", 2, "z")});
  CHECK(messages_of(newest_measurements(all)) == "cdfg");
}

TEST_CASE("a table that lacks a column, or holds it in another type of number, is read") {
  const Table table{{{"n", Column::Reals{3, std::nan("")}}, {"error_tv", Column::Integers{0, 1}}}};
  const std::vector<ResultRow> rows = result_rows(table);
  CHECK(rows.at(0).n == 3);
  CHECK(rows.at(1).n == -1);
  CHECK(rows.at(1).error_tv == 1);
  CHECK(rows.at(1).k == -1);
  CHECK_THROWS_WITH(result_rows({{{"n", Column::Texts{"3"}}}}), HasText("'n' must hold numbers"));
}

TEST_CASE("a journal cut at any byte gives its whole rows, once each") {
  const testing::Sandbox sandbox;
  const std::filesystem::path path = sandbox.path("r.h5");
  std::string file_before;
  {
    ResultsWriter writer(path);
    RunRow run = made_up_run("1");
    run.missing_rows = 3;
    writer.begin(run);
    file_before = sandbox.read("r.h5");
    writer.add(made_up_row("a", 0, "x"), true);
    writer.add(made_up_row("b", 0, "y"), false);
  }
  const std::string journal = sandbox.read("r.h5.journal");
  sandbox.write("r.h5", file_before);
  const std::size_t end_of_first = journal.rfind('\n', journal.size() - 2);
  for (std::size_t size = 0; size < journal.size() - 1; size += size < 3 ? 1 : 53) {
    sandbox.write("r.h5.journal", journal.substr(0, size));
    CHECK(messages_of(read_results(path)) == (size < end_of_first ? "" : "a"));
  }

  // As after a kill between replacing the file and removing the journal.
  sandbox.write("r.h5.journal", journal);
  write_results(path, read_results(path));
  const Results results = read_results(path);
  CHECK(messages_of(results) == "ab");
  REQUIRE(results.runs.rows() == 1);
  CHECK(run_rows(results.runs)[0].missing_rows == 1);
}

TEST_CASE("a writer stops when another, which saw no lock, has replaced the file") {
  const testing::Sandbox sandbox;
  ResultsWriter first(sandbox.path("r.h5"));
  first.begin(made_up_run("1"));
  first.add(made_up_row("a", 0, "x"), false);
  // As on another node of a file system whose locks stay within one.
  std::filesystem::remove(sandbox.path("r.h5.beliefbench-lock"));
  ResultsWriter second(sandbox.path("r.h5"));
  second.begin(made_up_run("2"));
  second.add(made_up_row("b", 0, "y"), false);
  second.finish();
  CHECK_THROWS_WITH(first.add(made_up_row("c", 0, "z"), false), HasText("another process has replaced it"));
  CHECK_THROWS_WITH(first.finish(), HasText("another process has replaced it"));
  CHECK(messages_of(read_results(sandbox.path("r.h5"))) == "ab");
}

TEST_CASE("the first release's rows get the columns that they lack") {
  const ResultRow row = result_rows(read_results(testing::source_path("tests/data/results-v1.h5")).results).at(0);
  CHECK(row.searches == 0);
  CHECK(name_of(row.counting_bound) == "layers");
}

TEST_CASE("rows that name no case are repetitions of what they asked for") {
  const std::vector<ResultRow> rows = result_rows({{{"n", Column::Integers{2, 3, 2}}}});
  CHECK(rows[0].case_id == rows[2].case_id);
  CHECK(rows[0].case_id != rows[1].case_id);
  CHECK(rows[2].repetition == 1);
}

TEST_CASE("a user's own column survives another run and a merge") {
  const testing::Sandbox sandbox;
  Results results = made_up_results({made_up_run("2")}, {made_up_row("a", 0, "x")});
  results.results.columns.push_back({"mine", Column::Texts{"kept"}});
  write_results(sandbox.path("r.h5"), results);
  ResultsWriter writer(sandbox.path("r.h5"));
  writer.begin(made_up_run("3"));
  writer.add(made_up_row("b", 0, "y"), false);
  writer.finish();

  const Results other = made_up_results({made_up_run("1")}, {made_up_row("c", 0, "z")});
  const Results merged = merge_results({other, read_results(sandbox.path("r.h5"))}).results;
  CHECK(std::get<Column::Texts>(merged.results.at("mine").values) == Column::Texts{"", "kept", ""});
}

TEST_CASE("merging keeps the newest of duplicates, and what other builds and machines measured") {
  const Results early = made_up_results({made_up_run("1")}, {made_up_row("a", 0, "x"), made_up_row("b", 0, "y")});
  const Results late = made_up_results({made_up_run("2"), made_up_run("3", "other"), made_up_run("4", "b", "other")},
                                       {made_up_row("c", 0, "x"), made_up_row("d", 0, "y", 0, Status::kTimeout),
                                        made_up_row("e", 1, "x"), made_up_row("f", 2, "x")});
  const Merged merged = merge_results({late, early, early});
  CHECK(messages_of(merged.results) == "cbef");
  CHECK(merged.duplicates == 4);
  CHECK(std::get<Column::Texts>(merged.results.runs.at("time").values) == Column::Texts{"1", "2", "3", "4"});
  CHECK(std::get<Column::Integers>(merged.results.results.at("run").values) == Column::Integers{1, 0, 2, 3});
}

TEST_CASE("merging notices shards that are missing, unfinished or dealt differently") {
  const auto gaps_of = [](const std::vector<Results>& parts) {
    std::string text;
    for (const std::string& gap : merge_results(parts).gaps) text += gap + '\n';
    return text;
  };
  const Results first = made_up_shard("1", 0);
  const Results second = made_up_shard("2", 1);
  CHECK(gaps_of({first, second, made_up_shard("3", 2)}).empty());
  CHECK(gaps_of({first, made_up_shard("3", 2)}) == "study id: shard 1/3 is missing\n");
  CHECK(gaps_of({first}) == "study id: shards 1 to 2 of 3 are missing\n");
  CHECK_THAT(gaps_of({first, second, made_up_shard("3", 2, 4)}), HasText("2/3 is unfinished: 4 of its 5"));
  CHECK(gaps_of({first, second, made_up_shard("3", 2, 4), made_up_shard("4", 2)}).empty());
  CHECK_THAT(gaps_of({first, second, made_up_shard("3", 2, 0, "t")}), HasText("dealt differently"));
}

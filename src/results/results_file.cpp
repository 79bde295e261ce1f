#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <utility>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/results/results.hpp"
#include "io/file_formats.hpp"
#include "io/table_file.hpp"
#include "results/gaps.hpp"
#include "results/record.hpp"
#include "results/results_log.hpp"
#include "system/input_file.hpp"
#include "text/unicode.hpp"

namespace beliefbench {
namespace {

/// A kill or a full disk may have cut off its end, even within the header. That is no damage: nothing there was
/// reported as done. A writer replaces the results file before it removes the journal, so no row is missed if this is
/// read first.
std::vector<Record> read_journal(const std::filesystem::path& results, const WarningHandler& on_warning) {
  const std::filesystem::path path = journal_path(results);
  std::ifstream file(path, std::ios::binary);
  if (!file && (errno == ENOENT || errno == ENOTDIR)) return {};
  std::string header(kJournalHeader.size(), '\0');
  header.resize(file.read(header.data(), std::ssize(header)).gcount());
  if (!file && !file.eof()) throw InputError(fmt::format("cannot read the journal '{}'", path.string()));
  // After a power cut, blocks that were never written read as zeros.
  const auto written = [](const std::string& text) { return text.substr(0, text.find_last_not_of('\0') + 1); };
  bool has_header = kJournalHeader.starts_with(written(header));
  std::vector<Record> records;
  std::vector<std::size_t> damaged_lines;
  std::size_t number = 2;
  for (std::string line; std::getline(file, line); ++number) {
    if (header != kJournalHeader && !(file.eof() && written(line).empty())) has_header = false;
    if (std::optional<Record> record = Record::parse(line)) {
      records.push_back(std::move(*record));
    } else if (!file.eof()) {
      damaged_lines.push_back(number);
    }
  }
  const std::size_t version = kJournalHeader.size() - 2;
  const bool is_newer =
      header.starts_with(kJournalHeader.substr(0, version)) && header[version] > '1' && header[version] <= '9';
  if (!has_header && (is_newer || records.empty())) {
    throw InputError(fmt::format("'{}' is not a journal that this version can read; move it away", path.string()));
  }
  if (!has_header) damaged_lines.insert(damaged_lines.begin(), 1);
  if (!damaged_lines.empty() && on_warning) {
    on_warning(fmt::format("{}: {} damaged line(s) left out, from line {} on; `run` measures any missing row again",
                           path.string(), damaged_lines.size(), damaged_lines.front()));
  }
  return records;
}

void replay(const std::vector<Record>& journal, ResultsLog& log) {
  const bool has_run = !journal.empty() && journal.front().has("run_id");
  const auto rows = std::span(journal).subspan(has_run ? 1 : 0);
  std::optional<std::int64_t> run_index;
  if (has_run) {
    auto run = row_of<RunRow>(journal.front());
    run.missing_rows -= std::ssize(rows);
    run_index = log.add_run(run);
  }
  for (const Record& record : rows) {
    auto row = row_of<ResultRow>(record);
    // The file was saved with the run in it before the journal began, so a row's own number serves too.
    row.run = run_index.value_or(row.run < std::ssize(log.runs()) ? row.run : -1);
    log.add_row(row);
  }
}

Results read_without_journal(const std::filesystem::path& path) {
  const TableGroups ours{{"results", to_table(std::span<const ResultRow>())},
                         {"runs", to_table(std::span<const RunRow>())}};
  TableGroups groups = read_table_file(path, results_format(), {"results", "runs"}, ours);
  try {
    for (const char* name : {"construction", "n", "k", "status"}) {
      if (groups.at("results").find(name) == nullptr)
        throw InputError(fmt::format("/results has no column '{}'", name));
    }
    Results results{with_columns_of(ours.at("results"), std::move(groups.at("results"))),
                    with_columns_of(ours.at("runs"), std::move(groups.at("runs")))};
    for (const std::int64_t run : std::get<Column::Integers>(results.results.at("run").values)) {
      if (std::cmp_greater_equal(run, results.runs.rows())) {
        throw InputError(fmt::format("a row refers to run {}, but /runs has {} rows", run, results.runs.rows()));
      }
    }
    return results;
  } catch (const InputError& error) {
    refuse_file(path, error.marked());
  }
}

/// File names and a crash's last words may be any bytes, and h5py refuses a whole column for one that is not UTF-8.
Table with_valid_text(Table table) {
  for (Column& column : table.columns) {
    if (auto* texts = std::get_if<Column::Texts>(&column.values)) {
      for (std::string& text : *texts) text = as_utf8(text);
    }
  }
  return table;
}

/// Filters, exports and DataFrames read the table itself, and must not take an earlier release's `minimal` for today's.
Results with_todays_precisions(Results results) {
  const auto texts = [&](const char* name) -> Column::Texts& {
    return std::get<Column::Texts>(std::ranges::find(results.results.columns, name, &Column::name)->values);
  };
  Column::Texts& asked = texts("precision");
  Column::Texts& used = texts("used_precision");
  if (std::ranges::count(asked, kMinimalPrecision) == 0) return results;
  const std::vector<ResultRow> rows = result_rows(results.results);
  std::ranges::transform(rows, asked.begin(), &ResultRow::precision);
  std::ranges::transform(rows, used.begin(), &ResultRow::used_precision);
  return results;
}

}  // namespace

std::filesystem::path journal_path(const std::filesystem::path& results) {
  std::error_code error;
  const bool is_link = std::filesystem::is_symlink(results, error);
  const std::filesystem::path resolved = is_link ? std::filesystem::weakly_canonical(results, error) : results;
  return (resolved.empty() ? results : resolved).string() + ".journal";
}

ResultsLog read_results_log(const std::filesystem::path& path, const WarningHandler& on_warning) {
  const std::vector<Record> journal = read_journal(path, on_warning);
  ResultsLog log = has_content(path) ? ResultsLog(read_without_journal(path)) : ResultsLog();
  replay(journal, log);
  return log;
}

Results read_stored_results(const std::filesystem::path& path, const WarningHandler& on_warning) {
  const std::vector<Record> journal = read_journal(path, on_warning);
  if (journal.empty()) return read_without_journal(path);
  ResultsLog log(read_without_journal(path));
  replay(journal, log);
  return log.tables();
}

Results read_results(const std::filesystem::path& path, const WarningHandler& on_warning) {
  Results results = with_todays_precisions(read_stored_results(path, on_warning));
  for (const std::string& gap : gaps_in(run_rows(results.runs))) {
    if (on_warning) on_warning(fmt::format("{}: {}", path.string(), gap));
  }
  return results;
}

void write_results(const std::filesystem::path& path, const Results& results) {
  write_table_file(path, results_format(),
                   {{"results", with_valid_text(results.results)}, {"runs", with_valid_text(results.runs)}});
}

}  // namespace beliefbench

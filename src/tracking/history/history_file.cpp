#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "beliefbench/text/parse.hpp"
#include "beliefbench/tracking/history.hpp"
#include "io/file_formats.hpp"
#include "io/table_file.hpp"
#include "system/input_file.hpp"

namespace beliefbench::tracking {
namespace {

/// A word for a kind of noise, with the unit and the direction that it implied before those had columns.
struct Kind {
  std::string_view name;
  Noise noise;
  std::string_view unit = {};
  Better better = Better::kLower;
};

/// The more special come first.
constexpr std::array kKinds{Kind{"time", Noise::kTiming, kSeconds},
                            Kind{"rate", Noise::kTiming, "", Better::kHigher},
                            Kind{"amount", Noise::kTiming},
                            Kind{"memory", Noise::kMemory, kBytes},
                            Kind{"exact", Noise::kMemory},
                            Kind{"work", Noise::kWork},
                            Kind{"status", Noise::kNone, kStatusUnit},
                            Kind{"count", Noise::kNone},
                            Kind{"error", Noise::kRounding}};
/// In the order of Better.
constexpr std::array<std::string_view, 3> kDirections{"lower", "higher", "neither"};
/// Those that a file of version 1 may lack.
constexpr std::array<std::string_view, 7> kLaterColumns{"unit",       "better",  "format",   "stands_in_for",
                                                        "on_request", "context", "megahertz"};

/// Calls visit(group, column, rows, member) for each column of the file, in order.
void for_each_column(auto& history, const auto& visit) {
  using Entry = History::Entry;
  using Series = History::Series;
  using Value = History::Value;
  visit("entries", "commit", history.entries, &Entry::commit);
  visit("entries", "machine", history.entries, &Entry::machine);
  visit("entries", "time", history.entries, &Entry::time);
  visit("entries", "source", history.entries, &Entry::source);
  visit("entries", "toolchain", history.entries, &Entry::toolchain);
  visit("entries", "context", history.entries, &Entry::context);
  visit("entries", "megahertz", history.entries, &Entry::megahertz);
  visit("series", "case_id", history.series, &Series::case_id);
  visit("series", "case", history.series, &Series::case_name);
  visit("series", "metric", history.series, &Series::metric);
  visit("series", "kind", history.series, &Series::kind);
  visit("series", "unit", history.series, &Series::unit);
  visit("series", "better", history.series, &Series::better);
  visit("series", "format", history.series, &Series::format);
  visit("series", "stands_in_for", history.series, &Series::stands_in_for);
  visit("series", "on_request", history.series, &Series::on_request);
  visit("values", "entry", history.values, &Value::entry);
  visit("values", "series", history.values, &Value::series);
  visit("values", "value", history.values, &Value::value);
  visit("values", "bound", history.values, &Value::bound);
  visit("values", "text", history.values, &Value::text);
}

TableGroups tables_of(const History& history) {
  TableGroups groups;
  for_each_column(history, [&]<class Row, class Field>(const char* group, const char* name,
                                                       const std::vector<Row>& rows, Field Row::*member) {
    std::vector<Field> cells(rows.size());
    std::ranges::transform(rows, cells.begin(), member);
    groups[group].columns.push_back({name, std::move(cells)});
  });
  return groups;
}

/// The first two releases wrote no unit, direction or format. They had two formats, and only a study's cases have ids.
void migrate(History::Series& series) {
  if (!series.format.empty()) return;
  series.format = series.case_id == series.case_name ? "google-benchmark" : "results";
  const auto* kind = std::ranges::find(kKinds, series.kind, &Kind::name);
  if (kind != kKinds.end()) series.describe({"", std::string(kind->unit), kind->better, kind->noise});
}

}  // namespace

Quantity History::Series::quantity() const {
  const auto* known = std::ranges::find(kKinds, kind, &Kind::name);
  const auto direction = static_cast<Better>(std::ranges::find(kDirections, better) - kDirections.begin());
  if (known == kKinds.end() || direction >= Better::kNeither) return {"", unit};
  return {"", unit, direction, known->noise};
}

void History::Series::describe(const Quantity& quantity) {
  const auto fits = [&](const Kind& each) {
    return each.noise == quantity.noise && (each.unit.empty() || each.unit == quantity.unit) &&
           (each.better == Better::kLower || each.better == quantity.better);
  };
  kind = std::ranges::find_if(kKinds, fits)->name;
  unit = quantity.unit;
  better = kDirections.at(static_cast<std::size_t>(quantity.better));
}

std::vector<std::string> History::Series::wall_times() const {
  return stands_in_for.empty() ? std::vector<std::string>() : split(stands_in_for, ',');
}

bool is_history_file(const std::filesystem::path& path) try {
  return std::filesystem::is_regular_file(path) && is_hdf5_file(path) &&
         file_format_name(path) == history_format().name;
} catch (const InputError&) {
  // Whoever reads the file names the fault.
  return false;
}

History read_history(const std::filesystem::path& path) {
  const TableGroups groups = read_table_file(path, history_format(), {"entries", "series", "values"}, tables_of({}));
  History history;
  for_each_column(history, [&]<class Row, class Field>(const char* group, std::string_view name, std::vector<Row>& rows,
                                                       Field Row::*member) {
    const Column* column = groups.at(group).find(name);
    if (column == nullptr && std::ranges::count(kLaterColumns, name) > 0) return;
    const auto* cells = column == nullptr ? nullptr : std::get_if<std::vector<Field>>(&column->values);
    if (cells == nullptr) refuse_file(path, fmt::format("/{}/{} is missing or has the wrong type", group, name));
    rows.resize(cells->size());
    for (std::size_t row = 0; row < rows.size(); ++row) rows[row].*member = (*cells)[row];
  });
  std::ranges::for_each(history.series, migrate);
  for (const History::Value& value : history.values) {
    if (value.entry < 0 || value.entry >= std::ssize(history.entries) || value.series < 0 ||
        value.series >= std::ssize(history.series))
      refuse_file(path, fmt::format("/values refers to entry {} and series {}, one of which is not there", value.entry,
                                    value.series));
  }
  return history;
}

void write_history(const std::filesystem::path& path, const History& history) {
  if (history.values.size() > kMaxTableRows)
    refuse_file(path, fmt::format("a history holds at most {} values; start another", kMaxTableRows));
  write_table_file(path, history_format(), tables_of(history));
}

}  // namespace beliefbench::tracking

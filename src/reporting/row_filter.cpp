#include "reporting/row_filter.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "beliefbench/targets/generators.hpp"
#include "reporting/cells.hpp"
#include "reporting/keys.hpp"
#include "reporting/lists.hpp"

namespace beliefbench::reporting {
namespace {

using RowTest = std::function<bool(std::size_t)>;

struct Condition {
  std::string column;
  std::string relation;
  std::string value;
};

Condition parse_condition(const std::string& text) {
  const std::size_t start = text.find_first_of("=!<>");
  for (const std::string relation : {"==", "!=", "<=", ">=", "=", "<", ">"}) {
    if (start == std::string::npos || text.compare(start, relation.size(), relation) != 0) continue;
    return {std::string(trim(text.substr(0, start))), relation == "==" ? "=" : relation,
            std::string(trim(text.substr(start + relation.size())))};
  }
  throw InputError(
      fmt::format("{}: '{}' is not COLUMN=VALUES, nor the same with !=, <, <=, > or >=", field_name("filters"), text));
}

RowTest comparison_test(const Column& column, const Condition& condition) {
  if (std::holds_alternative<Column::Texts>(column.values)) {
    throw InputError(fmt::format("{}: '{}' holds text, so it takes = or !=, not {}", field_name("filters"), column.name,
                                 condition.relation));
  }
  const double limit = parse_real(condition.value, "the filter on " + column.name);
  return [&column, limit, relation = condition.relation](std::size_t row) {
    const double value = number_in(column.cell(row));
    return (relation.ends_with('=') && value == limit) || (relation.starts_with('<') ? value < limit : value > limit);
  };
}

// Whole numbers are compared as such, since a seed can have more digits than a double.
RowTest number_test(const Column& column, const std::string& list) {
  const std::string what = "the filter on " + column.name;
  std::set<Cell> wanted;
  bool wants_none = false;
  for (const std::string& part : split(list, ',')) {
    if (part == "none") {
      wants_none = true;
    } else if (std::holds_alternative<Column::Reals>(column.values)) {
      wanted.insert(parse_real(part, what));
    } else {
      for (const std::int64_t value : parse_integer_list(part, what, 0, INT64_MAX)) wanted.insert(value);
    }
  }
  return [=, &column](std::size_t row) {
    return std::isnan(number_in(column.cell(row))) ? wants_none : wanted.contains(column.cell(row));
  };
}

RowTest text_test(const Column& column, const std::string& list) {
  const auto& texts = std::get<Column::Texts>(column.values);
  std::set<std::string> present(texts.begin(), texts.end());
  const bool by_family = column.name == column::construction.name;
  const bool is_target = column.name == column::target.name;
  if (by_family) {
    for (const std::string& text : texts) present.insert(family_of(text));
  }
  // A file's name may have a comma in it.
  std::set<std::string> wanted;
  for (std::string part : present.contains(list) ? std::vector{list} : split(list, ',')) {
    if (is_target && !present.contains(part) && is_generator(part)) part = canonical_generator(part);
    if ((by_family || is_target) && !present.contains(part) && !present.empty()) {
      const std::vector<std::string> names(present.begin(), present.end());
      throw InputError("in this file: " + unknown_name_message(column.name, part, names));
    }
    wanted.insert(part);
  }
  return [&texts, wanted, by_family](std::size_t row) {
    return wanted.contains(texts[row]) || (by_family && wanted.contains(family_of(texts[row])));
  };
}

RowTest row_test(RowColumns& table, const std::string& filter) {
  const Condition condition = parse_condition(filter);
  const Column& column = table.at(condition.column, field_name("filters"));
  if (condition.relation != "=" && condition.relation != "!=") return comparison_test(column, condition);
  const RowTest listed = std::holds_alternative<Column::Texts>(column.values) ? text_test(column, condition.value)
                                                                              : number_test(column, condition.value);
  return [listed, wanted = condition.relation == "="](std::size_t row) { return listed(row) == wanted; };
}

}  // namespace

const Column& RowColumns::at(const std::string& name, const std::string& what) {
  if (const Column* own = results_.results.find(name)) return *own;
  if (const auto made = of_runs_.find(name); made != of_runs_.end()) return made->second;
  // A row whose run is not in the file gets a blank one.
  std::vector<RunRow> runs = run_rows(results_.runs);
  runs.emplace_back();
  Table all_names = to_table(runs);
  if (all_names.find(name) == nullptr) {
    for (const Column& column : results_.results.columns) all_names.columns.push_back({column.name, {}});
  }
  const Table wanted{{all_names.at(name, what)}};
  std::vector<std::size_t> run_of_row(results_.results.rows(), runs.size() - 1);
  if (const Column* run = results_.results.find(column::run.name)) {
    for (std::size_t row = 0; row < run_of_row.size(); ++row) {
      const double number = number_in(run->cell(row));
      if (number >= 0 && number < static_cast<double>(runs.size())) run_of_row[row] = static_cast<std::size_t>(number);
    }
  }
  return of_runs_[name] = std::move(select_rows(wanted, run_of_row).columns.front());
}

std::vector<std::size_t> matching_rows(const Results& results, const RowFilters& filters) {
  RowColumns columns(results);
  std::vector<std::size_t> rows(results.results.rows());
  std::iota(rows.begin(), rows.end(), 0);
  for (const std::string& filter : filters) std::erase_if(rows, std::not_fn(row_test(columns, filter)));
  return rows;
}

Results newest_filtered(const Results& results, const RowFilters& filters) {
  const auto is_on_runs = [&](const std::string& filter) {
    const std::string name = parse_condition(filter).column;
    return name == column::run.name || results.results.find(name) == nullptr;
  };
  const auto filtered = [](const Results& all, const RowFilters& some) {
    return Results{select_rows(all.results, matching_rows(all, some)), all.runs};
  };
  return filtered(newest_measurements(filtered(results, those_that(filters, is_on_runs))), filters);
}

}  // namespace beliefbench::reporting

#include "reporting/digest.hpp"

#include <cmath>
#include <tuple>

#include "beliefbench/constructions/registry.hpp"
#include "beliefbench/targets/generators.hpp"
#include "numerics/median.hpp"
#include "reporting/row_filter.hpp"

namespace beliefbench::reporting {
namespace {

using Places = std::map<std::string, std::size_t>;

/// Numbers names from 0 as they first appear.
std::size_t place_in(Places& places, const std::string& name) {
  return places.try_emplace(name, places.size()).first->second;
}

// The library's own in their usual order, then the others by name and by the number after a colon.
std::vector<std::string> constructions_in_order(const std::vector<ResultRow>& rows) {
  std::set<std::tuple<std::string, long, std::string>> sorted;
  for (const ResultRow& row : rows) {
    const std::string family = family_of(row.construction);
    sorted.emplace(family, std::strtol(row.construction.c_str() + family.size(), nullptr, 10), row.construction);
  }
  std::vector<std::string> names = builtin_constructions().names();
  for (const auto& entry : sorted) names.push_back(std::get<2>(entry));
  return names;
}

// Contents are numbered from 1 within each target and size, since their hashes change with the size. A generator's
// content goes with the seed; a file's does not, so any second content under its name is another target.
std::map<KeyValues, Rows> rows_by_keys(std::vector<ResultRow>& rows, const std::vector<RunRow>& runs, Places order) {
  std::map<std::string, std::string> name_of_content;
  std::map<std::tuple<Key, std::string, std::int64_t, std::int64_t, std::int64_t>, Places> contents;
  std::map<KeyValues, Rows> sorted;
  for (ResultRow& row : rows) {
    const bool is_generated = is_generator(row.target);
    // A file that was renamed between runs is still one target, under its first name.
    if (!is_generated && !row.target_hash.empty())
      row.target = name_of_content.try_emplace(row.target_hash, row.target).first->second;
    KeyValues keys = key_values(row, run_of(row, runs));
    const auto number = [&](Key key, const std::string& hash, std::int64_t seed, std::int64_t without_hash) {
      Places& seen = contents[{key, row.target, row.k, row.n, seed}];
      keys[key] = key_value(hash.empty() ? without_hash : static_cast<std::int64_t>(place_in(seen, hash)) + 1);
    };
    number(kTargetVersion, row.target_hash, is_generated ? row.seed : -1, 1);
    number(kTest, row.test_hash, -1, -1);
    // Validation that chose neither weights nor a pseudocount had no part in the result.
    const bool is_unused = row.searches == 0 && row.pseudocount_from_validation == 0;
    number(kValidation, is_unused ? "" : row.validation_hash, -1, -1);
    keys[kConstruction].order = static_cast<double>(order[row.construction]);
    sorted[std::move(keys)].push_back(&row);
  }
  return sorted;
}

const ResultRow& newest_among(const Rows& rows) {
  return *std::ranges::max(rows, [](const ResultRow* held, const ResultRow* row) { return replaces(*row, *held); });
}

}  // namespace

Spread spread_of(std::vector<double> values) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  if (values.empty()) return {NAN, NAN, NAN, NAN};
  Spread spread{median(values), std::ranges::min(values), std::ranges::max(values), NAN};
  if (!std::isfinite(spread.median)) return spread;
  for (double& value : values) value = std::abs(value - spread.median);
  spread.mad = median(values);
  return spread;
}

const RunRow& Summary::run() const {
  return run_of(worst, digest.runs);
}

const Summary* Summary::with(Key key, const KeyValue& value) const {
  KeyValues wanted = keys;
  wanted[key] = value;
  const auto found = std::ranges::lower_bound(digest.summaries, wanted, std::less(), &Summary::keys);
  return found != digest.summaries.end() && (*found)->keys == wanted ? *found : nullptr;
}

Spread Summary::spread(const ColumnSpec& column) const {
  // The time of a case that was stopped is its limit, and no measurement.
  if (!measured() && subject_of(column) == Subject::kCost) return spread_of({});
  return spread_of(mapped(rows, [&](const ResultRow* row) {
    return column.number ? column.number(*row) : number_in(digest.stored(*row, column));
  }));
}

double Summary::safe_median(const ColumnSpec& column) const {
  if (!is_under_bound(column)) return median(column);
  const auto limit = [&](const ResultRow* row) { return column.number(*row) + column.bound->number(*row); };
  return spread_of(mapped(rows, limit)).median;
}

std::vector<std::string> Summary::doubts(const ColumnSpec& column) const {
  std::vector<std::string> notes;
  for (const Doubt* doubt : column.doubts) {
    if (doubt && std::ranges::any_of(rows, [&](const ResultRow* row) { return doubt->applies(*row); }))
      notes.emplace_back(doubt->note);
  }
  return notes;
}

Digest::Digest(const Results& results, const RowFilters& filters)
    : runs(run_rows(results.runs)),
      older_rows(matching_rows(results, filters).size()),
      table_(newest_filtered(results, filters).results) {
  rows = result_rows(table_);
  Places constructions;
  for (const std::string& name : constructions_in_order(rows)) {
    place_in(constructions, name);
    place_in(families_, family_of(name));
  }
  const ConstructionVersions versions(result_rows(results.results));
  std::map<KeyValues, Rows> sorted = rows_by_keys(rows, runs, std::move(constructions));
  storage_.reserve(sorted.size());
  while (!sorted.empty()) {
    auto entry = sorted.extract(sorted.begin());
    Summary& summary = storage_.emplace_back(summarise(std::move(entry.key()), std::move(entry.mapped())));
    summary.is_outdated = !versions.is_last(summary.worst);
    older_rows -= summary.unmeasured_rows.size() + (summary.measured() ? summary.rows.size() : 0);
    summaries.push_back(&summary);
  }
  exact = those_that(summaries, std::not_fn(&Summary::trades_off));
  varying = varying_keys(summaries);
}

Summary Digest::summarise(KeyValues keys, Rows alike) const {
  const ResultRow& last = newest_among(alike);
  std::erase_if(alike, [&](const ResultRow* row) { return was_measured(*row) && !is_as_new_as(*row, last, runs); });
  // Two cases with one seed differ in something that no key shows, so they must not be pooled either.
  std::map<std::int64_t, const ResultRow*> newest;
  for (const ResultRow* row : alike)
    newest[row->seed] = &newest_among({newest.emplace(row->seed, row).first->second, row});
  Rows measured;
  Rows unmeasured;
  for (const ResultRow* row : alike) {
    if (was_measured(*newest[row->seed]) && newest[row->seed]->case_id != row->case_id) continue;
    (was_measured(*row) ? measured : unmeasured).push_back(row);
  }
  if (measured.empty()) measured = unmeasured;
  const ResultRow& worst = *std::ranges::max(measured, {}, &ResultRow::status);
  return {*this, std::move(keys), std::move(measured), std::move(unmeasured), worst};
}

ColumnSpec Digest::column_named(const std::string& name) const {
  if (const ColumnSpec* declared = find_column(name)) return *declared;
  if (const Column* added = table_.find(name)) return {.name = added->name};
  std::vector<std::string> names = mapped(table_.columns, &Column::name);
  names.emplace_back(column::seconds.name);
  throw InputError(field_name("columns") + ": " + unknown_name_message("column", name, names));
}

bool Digest::holds_text(const ColumnSpec& column) const {
  return !column.number && std::holds_alternative<Column::Texts>(table_.at(column.name).values);
}

Cell Digest::stored(const ResultRow& row, const ColumnSpec& column) const {
  const Column* found = table_.find(column.name);
  return found != nullptr ? found->cell(&row - rows.data()) : Cell(double{NAN});
}

std::vector<Group> group_by(Group summaries, Keys keys) {
  std::ranges::sort(keys);
  const auto comes_first = [&](const Summary* left, const Summary* right) {
    const auto key = std::ranges::find_if(keys, [&](Key each) { return left->keys[each] != right->keys[each]; });
    return key != keys.end() && left->keys[*key] < right->keys[*key];
  };
  std::ranges::stable_sort(summaries, comes_first);
  std::vector<Group> groups;
  for (const Summary* summary : summaries) {
    if (groups.empty() || comes_first(groups.back().front(), summary)) groups.emplace_back();
    groups.back().push_back(summary);
  }
  return groups;
}

Keys varying_keys(const Group& summaries) {
  return those_that(all_keys_but({}), [&](Key key) {
    return std::ranges::any_of(summaries, [&](auto* each) { return each->keys[key] != summaries.front()->keys[key]; });
  });
}

std::vector<std::string> names_of(const Group& summaries) {
  return mapped(group_by(summaries, {kConstruction}), [](const Group& own) { return own.front()->worst.construction; });
}

std::vector<const ColumnSpec*> featured_columns(const Group& summaries) {
  return those_that(std::vector(column_specs().begin(), column_specs().end()), [&](const ColumnSpec* column) {
    return column->featured && std::ranges::any_of(summaries, [&](const Summary* each) {
             return !std::isnan(each->median(*column)) || !each->doubts(*column).empty();
           });
  });
}

}  // namespace beliefbench::reporting

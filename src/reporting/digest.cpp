#include "reporting/digest.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>
#include <set>
#include <tuple>
#include <utility>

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

// A file that was renamed between runs is still one target, under its first name.
void unify_target_names(std::vector<ResultRow>& rows) {
  std::map<std::string, std::string> name_of_content;
  for (ResultRow& row : rows) {
    if (row.target_hash.empty() || is_generator(row.target)) continue;
    row.target = name_of_content.try_emplace(row.target_hash, row.target).first->second;
  }
}

// A generator's content goes with the seed; a file's does not, so any second content under its name is another target.
std::vector<ContentVersions> content_versions(const std::vector<ResultRow>& rows) {
  using Place = std::tuple<std::string, std::int64_t, std::int64_t, std::int64_t>;
  std::map<Place, Places> targets;
  std::map<Place, Places> tests;
  std::map<Place, Places> validations;
  const auto version = [](Places& seen, const std::string& hash) {
    return hash.empty() ? -1 : static_cast<std::int64_t>(place_in(seen, hash)) + 1;
  };
  std::vector<ContentVersions> versions;
  for (const ResultRow& row : rows) {
    const Place size{row.target, row.k, row.n, -1};
    const Place draw{row.target, row.k, row.n, is_generator(row.target) ? row.seed : -1};
    versions.push_back({std::max<std::int64_t>(version(targets[draw], row.target_hash), 1),
                        version(tests[size], row.test_hash), version(validations[size], row.validation_hash)});
  }
  return versions;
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

Digest::Digest(const Results& results, const RowFilters& filters)
    : table_(newest_filtered(results, filters).results), rows_(result_rows(table_)), runs_(run_rows(results.runs)) {
  Column::Reals seconds;
  for (const ResultRow& row : rows_) seconds.push_back(row.build_seconds + row.eval_seconds);
  table_.columns.insert(table_.columns.begin(), {"seconds", std::move(seconds)});

  Places constructions;
  for (const std::string& name : constructions_in_order(rows_)) {
    place_in(constructions, name);
    place_in(families_, family_of(name));
  }
  unify_target_names(rows_);
  const std::vector<ContentVersions> versions = content_versions(rows_);
  std::map<Setting, std::vector<std::size_t>> rows_by_setting;
  for (std::size_t index = 0; index < rows_.size(); ++index) {
    const ResultRow& row = rows_[index];
    const std::size_t order = place_in(constructions, row.construction);
    rows_by_setting[setting_of(row, run_of(row), versions[index], order)].push_back(index);
  }
  summaries_.reserve(rows_by_setting.size());
  while (!rows_by_setting.empty()) {
    auto entry = rows_by_setting.extract(rows_by_setting.begin());
    summaries_.push_back(summarise(std::move(entry.key()), std::move(entry.mapped())));
  }
  varying_ = varying_keys(summaries());
}

Summary Digest::summarise(Setting setting, std::vector<std::size_t> rows) {
  const std::string& build_id = run_of(rows_[newest_of(rows_, rows)]).build_id;
  older_rows_ += std::erase_if(
      rows, [&](std::size_t index) { return was_measured(rows_[index]) && run_of(rows_[index]).build_id != build_id; });
  // Two cases with one seed differ in something that no key shows, so they must not be pooled either.
  std::map<std::int64_t, std::vector<std::size_t>> rows_of_seed;
  for (const std::size_t index : rows) rows_of_seed[rows_[index].seed].push_back(index);
  for (auto& entry : rows_of_seed) entry.second = {newest_of(rows_, entry.second)};
  older_rows_ += std::erase_if(rows, [&](std::size_t index) {
    const ResultRow& newest = rows_[rows_of_seed[rows_[index].seed].front()];
    return was_measured(newest) && newest.case_id != rows_[index].case_id;
  });
  std::vector<std::size_t> measured;
  std::vector<std::size_t> unmeasured;
  for (const std::size_t index : rows) (was_measured(rows_[index]) ? measured : unmeasured).push_back(index);
  if (measured.empty()) measured = unmeasured;
  const std::size_t worst = std::ranges::max(measured, {}, [&](std::size_t index) { return rows_[index].status; });
  return {std::move(setting), std::move(measured), std::move(unmeasured), rows_[worst], build_id};
}

Group Digest::summaries() const {
  Group all;
  for (const Summary& summary : summaries_) all.push_back(&summary);
  return all;
}

const Summary* Digest::find(const Setting& setting) const {
  const auto found = std::partition_point(summaries_.begin(), summaries_.end(),
                                          [&](const Summary& summary) { return summary.setting < setting; });
  return found != summaries_.end() && found->setting == setting ? &*found : nullptr;
}

double Digest::value(std::size_t row, const std::string& column) const {
  const Column* found = table_.find(column);
  return found == nullptr ? NAN : stored_number(*found, row);
}

Spread Digest::spread(const Summary& summary, const std::string& column) const {
  std::vector<double> values;
  values.reserve(summary.rows.size());
  for (const std::size_t row : summary.rows) values.push_back(value(row, column));
  return spread_of(std::move(values));
}

bool Digest::is_under_bound(const Summary& summary, const std::string& column) const {
  const bool is_bounded = column == "error_tv" || column == "error_tv_mean" || column == "error_max_abs";
  return is_bounded && spread(summary, column).median < spread(summary, "error_bound").median;
}

double Digest::safe_median(const Summary& summary, const std::string& column) const {
  if (!is_under_bound(summary, column)) return spread(summary, column).median;
  std::vector<double> limits;
  limits.reserve(summary.rows.size());
  for (const std::size_t row : summary.rows) limits.push_back(value(row, column) + rows_[row].error_bound);
  return spread_of(std::move(limits)).median;
}

std::size_t Digest::colour_of(const std::string& construction) const {
  return families_.at(family_of(construction));
}

std::vector<Group> group_by(const Group& summaries, const Keys& keys) {
  Keys in_order = keys;
  std::ranges::sort(in_order);
  const auto comes_first = [&](const Summary* left, const Summary* right) {
    for (const Key key : in_order) {
      if (left->setting[key] != right->setting[key]) return left->setting[key] < right->setting[key];
    }
    return false;
  };
  Group sorted = summaries;
  std::ranges::stable_sort(sorted, comes_first);
  std::vector<Group> groups;
  for (const Summary* summary : sorted) {
    if (groups.empty() || comes_first(groups.back().front(), summary)) groups.emplace_back();
    groups.back().push_back(summary);
  }
  return groups;
}

Keys varying_keys(const Group& summaries) {
  Keys keys = all_keys();
  std::erase_if(keys, [&](Key key) {
    return std::all_of(summaries.begin(), summaries.end(), [&](const Summary* summary) {
      return summary->setting[key] == summaries.front()->setting[key];
    });
  });
  return keys;
}

}  // namespace beliefbench::reporting

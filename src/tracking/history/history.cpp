#include "beliefbench/tracking/history.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/text/parse.hpp"
#include "io/file_formats.hpp"
#include "io/output_check.hpp"
#include "system/atomic_file.hpp"
#include "system/input_file.hpp"

namespace beliefbench::tracking {
namespace {

/// Whether one is an abbreviation of the other, as Git abbreviates hashes.
bool are_same_hash(const std::string& first, const std::string& second) {
  constexpr std::size_t kShortestHash = 7;
  const bool are_hashes = (first + second).find_first_not_of("0123456789abcdef") == std::string::npos &&
                          std::min(first.size(), second.size()) >= kShortestHash;
  return are_hashes && (first.starts_with(second) || second.starts_with(first));
}

std::int64_t default_time(const History& history, const std::string& commit) {
  std::int64_t latest = std::time(nullptr);
  for (auto entry = history.entries.rbegin(); entry != history.entries.rend(); ++entry) {
    if (entry->commit == commit) return entry->time;
    latest = std::max(latest, entry->time);
  }
  return latest;
}

/// What the placement gives overrides what the file says.
Measurements placed(Measurements measured, const Placement& placement) {
  if (!placement.commit.empty()) measured.commit = placement.commit;
  if (measured.commit.empty())
    throw InputError(measured.source + " does not name one commit; give " + field_name("commit"));
  for (MeasuredCase& each : measured.cases) {
    if (!placement.machine.empty()) each.machine = placement.machine;
    if (each.machine.empty())
      throw InputError(measured.source + " does not name its machine; give " + field_name("machine"));
  }
  return measured;
}

Measurements pool_files(const std::vector<Measurements>& files) {
  Measurements all = files.front();
  for (const Measurements& more : std::span(files).subspan(1)) {
    if (more.format != all.format || more.commit != all.commit)
      throw InputError(
          fmt::format("{} and {} cannot be pooled: their formats or commits differ", all.source, more.source));
    all.cases.insert(all.cases.end(), more.cases.begin(), more.cases.end());
    all.warnings.insert(all.warnings.end(), more.warnings.begin(), more.warnings.end());
  }
  all.cases = pooled(std::move(all.cases));
  all.source += fmt::format(" and {} more", files.size() - 1);
  return all;
}

}  // namespace

std::optional<std::string> find_commit(const History& history, const std::string& name) {
  std::set<std::string> matches;
  for (const History::Entry& entry : history.entries) {
    if (entry.commit == name) return name;
    if (are_same_hash(entry.commit, name)) matches.insert(entry.commit);
  }
  return matches.size() == 1 ? std::optional(*matches.begin()) : std::nullopt;
}

std::size_t add_measurements(History& history, const Measurements& measurements, const Placement& placement,
                             const Criteria& criteria) {
  const Measurements all = placed(measurements, placement);
  const std::string commit = find_commit(history, all.commit).value_or(all.commit);
  const std::int64_t time = placement.time.value_or(default_time(history, commit));
  std::map<History::Series::Key, std::int64_t> rows;
  for (std::size_t row = 0; row < history.series.size(); ++row) rows[history.series[row].key()] = row;
  std::map<std::string, std::int64_t> entries;
  std::set<std::string> available;
  const std::size_t values_before = history.values.size();
  const std::string context =
      nlohmann::json(all.context).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  for (const MeasuredCase& each : all.cases) {
    const auto is_chosen = [&](const std::string& name) {
      const Metric* metric = each.find(name);
      return metric != nullptr && criteria.selects(name, metric->quantity, metric->use == Metric::kEverywhere);
    };
    for (const Metric& metric : each.metrics) {
      available.insert(metric.name);
      if (!criteria.filter.matches(each.name) || metric.repetitions() == 0) continue;
      if (!is_chosen(metric.name) && std::ranges::none_of(metric.stands_in_for, is_chosen)) continue;
      if (entries.try_emplace(each.machine, history.entries.size()).second)
        history.entries.push_back({commit, each.machine, time, all.source, all.toolchain, context, all.megahertz});
      History::Series series{each.id, each.name, metric.name, all.format};
      series.describe(metric.quantity);
      const auto [row, is_new] = rows.try_emplace(series.key(), history.series.size());
      if (is_new) history.series.push_back(series);
      history.series[row->second].stands_in_for = joined(metric.stands_in_for, ",");
      history.series[row->second].on_request = is_chosen(metric.name) ? 0 : 1;
      history.values.push_back({entries.at(each.machine), row->second, metric.typical(), metric.bound, metric.text});
    }
  }
  criteria.check(available);
  if (history.values.size() == values_before) throw InputError(all.source + " has no figure to add");
  return history.values.size() - values_before;
}

std::vector<Addition> add_to_history(const std::filesystem::path& path, const std::vector<std::filesystem::path>& files,
                                     const Placement& placement, const Criteria& criteria) {
  std::vector<Measurements> sets(files.size());
  std::ranges::transform(files, sets.begin(),
                         [&](const auto& file) { return placed(read_measurements(file), placement); });
  if (placement.pool && sets.size() > 1) sets = {pool_files(sets)};
  check_output(path, history_format());
  const WriterLock lock(path);
  History history = has_content(path) ? read_history(path) : History();
  std::vector<Addition> additions;
  for (const Measurements& measured : sets) {
    const std::size_t figures = add_measurements(history, measured, placement, criteria);
    additions.push_back({history.entries.back(), figures, measured.warnings});
  }
  write_history(path, history);
  return additions;
}

std::int64_t parse_time(const std::string& text, const std::string& option) {
  constexpr std::int64_t kEndOfYear9999 = 253'402'300'799;
  if (text.find_first_not_of("0123456789") == std::string::npos) return parse_integer(text, option, 0, kEndOfYear9999);
  for (const char* form :
       {"%Y-%m-%dT%H:%M:%S%z", "%Y-%m-%d %H:%M:%S %z", "%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M:%S", "%Y-%m-%d"}) {
    std::tm parts{};
    const char* end = strptime(text.c_str(), form, &parts);
    if (end == nullptr || *end != '\0') continue;
    const std::tm given = parts;
    const std::int64_t time = timegm(&parts) - given.tm_gmtoff;
    if (parts.tm_mday == given.tm_mday) return time;
  }
  throw InputError(fmt::format("{}: '{}' is no time; write it as 2024-05-17T09:30:00+02:00, or in seconds since 1970",
                               option, text));
}

std::string format_time(std::int64_t time) {
  const std::time_t seconds = time;
  std::tm parts{};
  std::array<char, 40> text{};
  if (gmtime_r(&seconds, &parts) != nullptr) std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%SZ", &parts);
  return text.data();
}

std::string format_date(std::int64_t time) {
  const std::string whole = format_time(time);
  return whole.substr(0, whole.find('T'));
}

}  // namespace beliefbench::tracking

#include "beliefbench/tracking/history.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ctime>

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

std::vector<Addition> add_all(const std::filesystem::path& path, const std::vector<Measurements>& sets,
                              const Placement& placement, const Criteria& criteria) {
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
  const std::string given = placement.commit.empty() ? measurements.commit : placement.commit;
  if (given.empty()) throw InputError(measurements.source + " does not name one commit; give " + field_name("commit"));
  const std::string commit = find_commit(history, given).value_or(given);
  const std::int64_t time = placement.time.value_or(default_time(history, commit));

  std::map<std::pair<std::string, std::string>, std::size_t> series;
  std::map<std::string, std::string> whole_ids;
  for (std::size_t index = 0; index < history.series.size(); ++index) {
    const std::string& id = history.series[index].case_id;
    series[{id, history.series[index].metric}] = index;
    if (!lacks_target(id, measurements.origin)) whole_ids[id.substr(0, id.rfind('/') + 1)] = id;
  }
  std::map<std::string, std::size_t> entries;
  std::set<std::string> available;
  const std::size_t values_before = history.values.size();
  for (const MeasuredCase& each : measurements.cases) {
    const std::string& machine = placement.machine.empty() ? each.machine : placement.machine;
    if (machine.empty())
      throw InputError(measurements.source + " does not name its machine; give " + field_name("machine"));
    const std::string& id =
        lacks_target(each.id, measurements.origin) && whole_ids.contains(each.id) ? whole_ids.at(each.id) : each.id;
    for (const Metric& metric : each.metrics) {
      available.insert(metric.name);
      // A rate mostly repeats the time, and would double every alarm.
      const bool by_default = metric.by_default && metric.kind != MetricKind::kRate;
      if (!criteria.filter.matches(each.name) || !criteria.selects(metric.name, metric.kind, by_default)) continue;
      if (metric.repetitions() == 0) continue;
      if (entries.try_emplace(machine, history.entries.size()).second) {
        history.entries.push_back({commit, machine, time, measurements.source, toolchain_of(measurements)});
      }
      const auto [place, is_new] = series.try_emplace({id, metric.name}, history.series.size());
      if (is_new) history.series.push_back({id, each.name, metric.name, metric.kind});
      history.values.push_back({entries.at(machine), place->second, metric.typical(), metric.bound, metric.text});
    }
  }
  criteria.check(available);
  if (history.values.size() == values_before) throw InputError(measurements.source + " has no figure to add");
  return history.values.size() - values_before;
}

std::vector<Addition> add_to_history(const std::filesystem::path& path, const std::vector<std::filesystem::path>& files,
                                     const Placement& placement, const Criteria& criteria) {
  std::vector<Measurements> sets(files.size());
  std::ranges::transform(files, sets.begin(), read_measurements);
  return add_all(path, sets, placement, criteria);
}

Addition add_pooled_to_history(const std::filesystem::path& path, const std::vector<std::filesystem::path>& files,
                               const Placement& placement, const Criteria& criteria) {
  if (files.empty()) throw InputError("there is no file to add");
  const auto read = [&](const std::filesystem::path& file) {
    Measurements measured = read_measurements(file);
    if (!placement.commit.empty()) measured.commit = placement.commit;
    for (MeasuredCase& each : measured.cases) {
      if (!placement.machine.empty()) each.machine = placement.machine;
    }
    return measured;
  };
  Measurements all = read(files.front());
  for (const std::filesystem::path& file : std::span(files).subspan(1)) pool_measurements(all, read(file));
  if (files.size() > 1) all.source += fmt::format(" and {} more", files.size() - 1);
  return add_all(path, {all}, placement, criteria).front();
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

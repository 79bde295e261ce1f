#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstdio>
#include <nlohmann/json.hpp>
#include <set>
#include <utility>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/text/parse.hpp"
#include "beliefbench/tracking/measurements.hpp"
#include "tracking/json_repair.hpp"

namespace beliefbench::tracking {
namespace {

using Json = nlohmann::json;

/// The rows of one benchmark.
struct BenchmarkRows {
  std::string name;
  std::vector<const Json*> repetitions = {};
  std::map<std::string, const Json*> aggregates = {};
};

const Json& field(const Json& object, std::string_view key) {
  static const Json kAbsent;
  const auto found = object.find(std::string(key));
  return found == object.end() ? kAbsent : *found;
}

std::string text_field(const Json& object, const std::string& key) {
  const Json& value = field(object, key);
  if (value.is_string()) return value.get<std::string>();
  return value.is_number() ? value.dump() : "";
}

double number_field(const Json& object, const std::string& key) {
  const Json& value = field(object, key);
  return value.is_number() ? value.get<double>() : kUnknown;
}

/// Why a line of the file, as it stands there, is no JSON.
std::string fault_in(const std::string& line, std::size_t column, std::string_view complaint) {
  constexpr std::size_t kAround = 50;
  const std::size_t start = std::min(line.size(), column - std::min(column, kAround));
  const std::string shown = "'" + line.substr(start, 2 * kAround) + "'";
  if (complaint.find("after backslash") != std::string_view::npos ||
      complaint.find("must be followed by 4 hex") != std::string_view::npos) {
    return shown +
           " has a bare backslash, as old versions of Google Benchmark wrote in Windows paths; turn each into a slash, "
           "or write the file again with a newer version and --benchmark_out=FILE";
  }
  return shown +
         " has something out of place; if the program printed text among its results, have them written to a file of "
         "their own "
         "with --benchmark_out=FILE";
}

Json parse_document(std::string_view printed) {
  const std::string text = repair_json(printed);
  if (trim(text).empty()) throw InputError("the file is empty; the benchmark may have crashed or matched nothing");
  if (!trim(text).starts_with('{')) {
    throw InputError("neither a results file nor Google Benchmark's JSON, which --benchmark_out=FILE writes");
  }
  try {
    return Json::parse(text);
  } catch (const Json::parse_error& error) {
    const auto line = 1 + std::count(text.begin(), text.begin() + std::min(error.byte - 1, text.size()), '\n');
    if (error.byte > trim(text).size() + text.find('{')) {
      throw InputError(fmt::format("the JSON is truncated at line {}; the benchmark may not have finished", line));
    }
    throw InputError(fmt::format("line {}: invalid JSON: {}", line,
                                 fault_in(split(printed, '\n').at(line - 1),
                                          error.byte - 1 - (text.rfind('\n', error.byte - 2) + 1), error.what())));
  } catch (const Json::out_of_range&) {
    throw InputError("a number is too large");
  }
}

/// The benchmark's name and the row's aggregate, if it is one. Before version 1.5 only the name's ending told.
std::pair<std::string, std::string> identify_row(const Json& row) {
  const std::string name = text_field(row, "name");
  const std::string run_name = text_field(row, "run_name");
  const std::string run_type = text_field(row, "run_type");
  const std::string aggregate = text_field(row, "aggregate_name");
  if (!aggregate.empty() && !run_name.empty()) return {run_name, aggregate};
  const std::size_t cut = name.rfind('_');
  if (run_type != "iteration" && cut != std::string::npos) {
    static const std::set<std::string> kAggregates{"mean", "median", "stddev", "cv", "BigO", "RMS"};
    const std::string ending = name.substr(cut + 1);
    if (run_type == "aggregate" || kAggregates.contains(ending)) return {name.substr(0, cut), ending};
  }
  return {name.empty() ? run_name : name, ""};
}

/// Old versions give no index, so a second benchmark of one name shows only by counting its repetitions from 0 again.
bool starts_anew(const BenchmarkRows& so_far, const Json& row, const std::string& aggregate) {
  if (!aggregate.empty()) return so_far.aggregates.contains(aggregate);
  return !so_far.aggregates.empty() || number_field(row, "repetition_index") == 0;
}

std::vector<BenchmarkRows> group_rows(const Json& rows) {
  std::vector<BenchmarkRows> groups;
  // Two benchmarks may share a name; their indices tell them apart.
  std::map<std::vector<std::string>, std::size_t> places;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const Json& row = rows[index];
    const auto [name, aggregate] = identify_row(row);
    if (name.empty()) throw InputError(fmt::format("entry {} of \"benchmarks\" has no name", index + 1));
    if (aggregate == "BigO" || aggregate == "RMS") continue;
    const std::string family = text_field(row, "family_index");
    const auto [place, is_new] = places.try_emplace({name, family, text_field(row, "per_family_instance_index")});
    if (is_new || (family.empty() && starts_anew(groups[place->second], row, aggregate))) {
      place->second = groups.size();
      groups.push_back({name});
    }
    if (aggregate.empty()) {
      groups[place->second].repetitions.push_back(&row);
    } else {
      groups[place->second].aggregates[aggregate] = &row;
    }
  }
  return groups;
}

/// The file does not say which counters are rates, so their names must.
bool is_rate_name(std::string name) {
  for (char& letter : name) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  if (name.ends_with("invrate") || name.ends_with("inv_rate")) return false;
  const auto endings = {"per_second", "persecond", "per_sec", "/s", "/sec", "rate", "flops", "throughput", "bandwidth"};
  return std::any_of(endings.begin(), endings.end(), [&](const char* ending) { return name.ends_with(ending); });
}

Metric metric_named(const std::string& name) {
  if (name == "real_time" || name == "cpu_time") return {name, MetricKind::kTime, name == "real_time"};
  if (name == "parameters" || name == "layers") return {name, MetricKind::kCount};
  if (name == "max_bytes_used" || name == "peak_bytes") return {name, MetricKind::kMemory};
  if (!is_rate_name(name)) return {name, MetricKind::kAmount, false};
  // A "miss_rate" may well be better when it falls, so it is judged only on request.
  return {name, MetricKind::kRate, !name.ends_with("ate")};
}

double value_in_row(const Json& row, const Metric& metric) {
  const Json& value = field(row, metric.name);
  if (!value.is_number() && !value.is_null()) {
    throw InputError(
        fmt::format("{} of '{}' is a JSON {}, not a number", metric.name, text_field(row, "name"), value.type_name()));
  }
  if (metric.kind != MetricKind::kTime) return number_field(row, metric.name);
  static const std::map<std::string, double> kSeconds{{"", 1e-9}, {"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1}};
  const auto unit = kSeconds.find(text_field(row, "time_unit"));
  if (unit == kSeconds.end()) {
    throw InputError(fmt::format("time_unit of '{}' is '{}'; it must be ns, us, ms or s", text_field(row, "name"),
                                 text_field(row, "time_unit")));
  }
  return number_field(row, metric.name) * unit->second;
}

std::set<std::string> metric_names(const std::vector<const Json*>& rows) {
  static const std::set<std::string> kBookkeeping{
      "family_index", "per_family_instance_index", "repetitions", "repetition_index", "threads", "iterations",
      "status"};
  std::set<std::string> names{"real_time"};
  for (const Json* row : rows) {
    for (const auto& item : row->items()) {
      if (item.value().is_number() && !kBookkeeping.contains(item.key())) names.insert(item.key());
    }
  }
  return names;
}

void summarise(Metric& metric, const Json& centre, const Json* deviation) {
  metric.add(value_in_row(centre, metric));
  if (!is_noisy(metric.kind) || metric.samples.empty() || deviation == nullptr) return;
  // An aggregate's "iterations" counts the repetitions that succeeded.
  const double count = std::min(number_field(centre, "repetitions"), number_field(centre, "iterations"));
  const double spread = value_in_row(*deviation, metric);
  if (!(count >= 2 && count < 1e9 && spread >= 0)) return;
  metric.summary = {metric.samples.front(), spread, static_cast<std::size_t>(count)};
  metric.samples.clear();
}

MeasuredCase case_of_rows(const BenchmarkRows& rows) {
  MeasuredCase measured{.name = rows.name, .selectors = {{"--benchmark_filter", rows.name}}};
  measured.single_threaded = (rows.name + "/").find("/threads:1/") != std::string::npos;
  measured.set_status(status::kOk, "");
  for (const Json* row : rows.repetitions) {
    if (field(*row, "error_occurred") == true) measured.set_status(status::kFailed, text_field(*row, "error_message"));
    if (field(*row, "skipped") == true) measured.set_status(kSkippedStatus, text_field(*row, "skip_message"));
  }
  if (!measured.was_timed()) return measured;

  const auto aggregate = [&](const char* name) {
    return rows.aggregates.contains(name) ? rows.aggregates.at(name) : nullptr;
  };
  const Json* centre = aggregate("mean") != nullptr ? aggregate("mean") : aggregate("median");
  const bool aggregates_only = rows.repetitions.empty() && centre != nullptr;
  for (const std::string& name : metric_names(aggregates_only ? std::vector{centre} : rows.repetitions)) {
    Metric metric = metric_named(name);
    for (const Json* row : rows.repetitions) metric.add(value_in_row(*row, metric));
    if (aggregates_only) summarise(metric, *centre, aggregate("stddev"));
    measured.metrics.push_back(std::move(metric));
  }
  return measured;
}

/// Returns the machine's name. Google Benchmark records no CPU model or compiler unless the suite adds them.
std::string read_context(const Json& context, Measurements& all) {
  std::string caches;
  for (const Json& cache : field(context, "caches")) {
    caches += fmt::format("{}L{} {} KiB", caches.empty() ? "" : ", ", text_field(cache, "level"),
                          number_field(cache, "size") / 1024);
  }
  const std::string cpu = text_field(context, "cpu");
  const std::string simd = text_field(context, "simd_target");
  all.context = {{"CPU", cpu},
                 {"SIMD target", simd},
                 {"number of CPUs", text_field(context, "num_cpus")},
                 {"set of CPU caches", caches},
                 {"compiler", text_field(context, "compiler")},
                 {"version of Google Benchmark", text_field(context, "library_version")},
                 {"build type", text_field(context, "build_type")},
                 {"build type of Google Benchmark", text_field(context, "library_build_type")}};
  all.megahertz = number_field(context, "mhz_per_cpu");
  all.commit = text_field(context, "commit");
  if (cpu.empty()) return text_field(context, "host_name");
  return simd.empty() ? cpu : fmt::format("{} ({})", cpu, simd);
}

}  // namespace

Measurements parse_google_benchmark(std::string_view text, const std::string& source) try {
  const Json document = parse_document(text);
  const Json& rows = field(document, "benchmarks");
  if (!rows.is_array()) throw InputError("not Google Benchmark's JSON: it has no list named \"benchmarks\"");
  Measurements all{.origin = Measurements::kGoogleBenchmark, .source = source};
  const std::string machine = read_context(field(document, "context"), all);
  const auto tells_of_a_run = [](const Json& row) {
    return row.contains("real_time") || row.contains("cpu_time") || row.contains("error_occurred") ||
           row.contains("skipped");
  };
  const std::vector<BenchmarkRows> groups = group_rows(rows);
  if (!groups.empty() && std::none_of(rows.begin(), rows.end(), tells_of_a_run)) {
    throw InputError(
        "not Google Benchmark's JSON: there is no time in it, since no entry of \"benchmarks\" has a real_time or a "
        "cpu_time");
  }
  // Versions before 1.8.4 do not name themselves.
  std::pair version(0, 0);
  const std::string named = text_field(field(document, "context"), "library_version");
  std::sscanf(named.c_str() + (named.starts_with('v') ? 1 : 0), "%4d.%4d", &version.first, &version.second);
  std::map<std::string, int> uses;
  for (const BenchmarkRows& group : groups) {
    MeasuredCase measured = case_of_rows(group);
    if (const int use = ++uses[measured.name]; use > 1) measured.name += fmt::format(" #{}", use);
    const Json& first = group.repetitions.empty() ? *group.aggregates.begin()->second : *group.repetitions.front();
    measured.divides_by_threads = number_field(first, "threads") > 1 && version < std::pair(1, 9);
    measured.id = measured.name;
    measured.machine = machine;
    all.cases.push_back(std::move(measured));
  }
  return all;
} catch (const InputError& error) {
  throw InputError(source + ": " + error.what());
}

}  // namespace beliefbench::tracking

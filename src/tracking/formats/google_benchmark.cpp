#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "beliefbench/text/parse.hpp"
#include "tracking/formats/adapter.hpp"
#include "tracking/formats/google_benchmark_json.hpp"

namespace beliefbench::tracking {
namespace google_benchmark {

using Json = nlohmann::json;

constexpr const char* kSkipped = "skipped";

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

/// The benchmark's name and the row's aggregate, if it is one. Before version 1.5 only the name's ending told.
std::pair<std::string, std::string> identify_row(const Json& row) {
  static const RE2 kAggregate("(.*)_(mean|median|stddev|cv|BigO|RMS)");
  static const RE2 kAnyEnding("(.*)_(.*)");
  std::pair found(text_field(row, "run_name"), text_field(row, "aggregate_name"));
  if (!found.first.empty() && !found.second.empty()) return found;
  const std::string name = text_field(row, "name");
  const std::string type = text_field(row, "run_type");
  if (type != "iteration" &&
      RE2::FullMatch(name, type == "aggregate" ? kAnyEnding : kAggregate, &found.first, &found.second))
    return found;
  return {name.empty() ? found.first : name, ""};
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

/// The file does not say what a counter is, so its name must.
Metric metric_named(const std::string& name) {
  static const RE2 kThroughput("(?i)(per_?second|per_sec|/s|/sec|flops|throughput|bandwidth)$");
  static const RE2 kRate("(?i)rate$");
  static const RE2 kUnwanted(
      "(?i)inv_?rate$|(^|[^a-z])(miss|mispred|err|fail|false|fault|loss|drop|evict|colli|reject|retr[yi])");
  using enum Better;
  if (name == "real_time") return {name};
  if (name == "cpu_time") return {.name = name, .use = Metric::kOnRequest};
  if (name == "parameters" || name == "layers") return {name, {"", "", kLower, Noise::kNone}};
  if (name == "max_bytes_used" || name == "peak_bytes") return {name, {"", kBytes, kLower, Noise::kMemory}};
  std::string words = name;
  RE2::GlobalReplace(&words, "([a-z])([A-Z])", R"(\1_\2)");
  const bool is_wanted = !RE2::PartialMatch(words, kUnwanted);
  // It mostly repeats the time, and would double every alarm of a history.
  if (is_wanted && RE2::PartialMatch(name, kThroughput))
    return {name, {"", "", kHigher, Noise::kTiming}, Metric::kInComparisons};
  return {name,
          {"", "", is_wanted && RE2::PartialMatch(name, kRate) ? kHigher : kLower, Noise::kTiming},
          Metric::kOnRequest};
}

double value_in_row(const Json& row, const Metric& metric) {
  const Json& value = field(row, metric.name);
  if (!value.is_number() && !value.is_null()) {
    throw InputError(
        fmt::format("{} of '{}' is a JSON {}, not a number", metric.name, text_field(row, "name"), value.type_name()));
  }
  if (metric.quantity.unit != kSeconds) return number_field(row, metric.name);
  static const std::map<std::string, double> kUnits{{"", 1e-9}, {"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1}};
  const auto unit = kUnits.find(text_field(row, "time_unit"));
  if (unit == kUnits.end()) {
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
  if (!is_noisy(metric.quantity) || metric.samples.empty() || deviation == nullptr) return;
  // An aggregate's "iterations" counts the repetitions that succeeded.
  const double count = std::min(number_field(centre, "repetitions"), number_field(centre, "iterations"));
  const double spread = value_in_row(*deviation, metric);
  if (!(count >= 2 && count < 1e9 && spread >= 0)) return;
  metric.summary = {metric.samples.front(), spread, static_cast<std::size_t>(count)};
  metric.samples.clear();
}

/// Whether a counter needs no statistics: its repetitions agree, or its only one is short, as no quotient of a clock
/// is. One that reaches 0 has no logarithm for them.
bool is_steady(const Metric& counter, const std::vector<const Json*>& rows, const Json* deviation) {
  const double first = value_in_row(*rows.front(), counter);
  if (std::ranges::any_of(rows, [&](const Json* row) { return value_in_row(*row, counter) <= 0; })) return true;
  if (deviation != nullptr) return value_in_row(*deviation, counter) == 0;
  if (rows.size() == 1) return std::isfinite(first) && Json::parse(fmt::format("{:.12g}", first)) == first;
  return std::ranges::all_of(rows, [&](const Json* row) { return value_in_row(*row, counter) == first; });
}

/// How far a counter may be off where it is judged without statistics.
double scatter_of(const Metric& counter) {
  if (counter.summary) return 2 * counter.summary->deviation;
  if (counter.samples.empty()) return 0;
  return std::max(counter.bound, std::ranges::max(counter.samples) - std::ranges::min(counter.samples));
}

bool has_mode(const std::string& name, const std::string& mode) {
  return (name + "/").find("/" + mode + "/") != std::string::npos;
}

MeasuredCase case_of_rows(const BenchmarkRows& rows) {
  MeasuredCase measured{
      .name = rows.name, .single_threaded = has_mode(rows.name, "threads:1"), .details = {{"name", rows.name}}};
  for (const Json* row : rows.repetitions) {
    if (field(*row, "error_occurred") == true)
      measured.set_status(status_metric(Severity::kFailed, "failed"), text_field(*row, "error_message"));
    if (field(*row, "skipped") == true)
      measured.set_status(status_metric(Severity::kUnmeasured, kSkipped), text_field(*row, "skip_message"));
  }
  if (!measured.was_timed()) return measured;

  const auto aggregate = [&](const char* name) {
    return rows.aggregates.contains(name) ? rows.aggregates.at(name) : nullptr;
  };
  const Json* centre = aggregate("mean") != nullptr ? aggregate("mean") : aggregate("median");
  const bool aggregates_only = rows.repetitions.empty() && centre != nullptr;
  const std::vector<const Json*> sources = aggregates_only ? std::vector{centre} : rows.repetitions;
  // A case that asks for wall time mostly works on other threads, which only the process's CPU time covers.
  const bool cpu_covers_work =
      !has_mode(rows.name, "manual_time") && (!has_mode(rows.name, "real_time") || has_mode(rows.name, "process_time"));
  for (const std::string& name : metric_names(sources)) {
    Metric metric = metric_named(name);
    if (name == "cpu_time" && cpu_covers_work) metric.stands_in_for = {"real_time"};
    const bool is_counter = metric.use == Metric::kOnRequest && metric.quantity.unit != kSeconds;
    // Like memory, it is then held against the threshold.
    if (is_counter && is_steady(metric, sources, aggregates_only ? aggregate("stddev") : nullptr))
      metric.quantity.noise = Noise::kMemory;
    for (const Json* row : rows.repetitions) metric.add(value_in_row(*row, metric));
    if (aggregates_only) summarise(metric, *centre, aggregate("stddev"));
    if (is_counter) metric.bound = scatter_of(metric);
    measured.metrics.push_back(std::move(metric));
  }
  return measured;
}

/// Google Benchmark records no CPU model, compiler or commit unless the suite adds them.
Measurements read_context(const Json& context) {
  const auto text = [&](const char* key) { return text_field(context, key); };
  std::vector<std::string> caches;
  for (const Json& cache : field(context, "caches"))
    caches.push_back(fmt::format("L{} {} KiB", text_field(cache, "level"), number_field(cache, "size") / 1024));
  return {.commit = text("commit"),
          .toolchain = std::string(trim(joined({text("compiler"), text("build_type"), text("library_version")}, " "))),
          .context = {{"CPU", text("cpu")},
                      {"SIMD target", text("simd_target")},
                      {"number of CPUs", text("num_cpus")},
                      {"set of CPU caches", joined(caches)},
                      {"compiler", text("compiler")},
                      {"version of Google Benchmark", text("library_version")},
                      {"build type", text("build_type")},
                      {"build type of Google Benchmark", text("library_build_type")}},
          .megahertz = number_field(context, "mhz_per_cpu")};
}

Measurements read(const Source& source) {
  const Json document = parse_document(source.text);
  const Json& rows = field(document, "benchmarks");
  if (!rows.is_array()) throw InputError("not Google Benchmark's JSON: it has no list named \"benchmarks\"");
  const auto tells_of_a_run = [](const Json& row) {
    return row.contains("real_time") || row.contains("cpu_time") || row.contains("error_occurred") ||
           row.contains("skipped");
  };
  const std::vector<BenchmarkRows> groups = group_rows(rows);
  if (!groups.empty() && std::none_of(rows.begin(), rows.end(), tells_of_a_run))
    throw InputError(
        "not Google Benchmark's JSON: there is no time in it, since no entry has a real_time or a cpu_time");
  const Json& context = field(document, "context");
  Measurements all = read_context(context);
  std::map<std::string, int> uses;
  for (const BenchmarkRows& group : groups) {
    MeasuredCase& measured = all.cases.emplace_back(case_of_rows(group));
    if (const int use = ++uses[measured.name]; use > 1) measured.name += fmt::format(" #{}", use);
    measured.id = measured.name;
    measured.machine =
        machine_name(text_field(context, "cpu"), text_field(context, "simd_target"), text_field(context, "host_name"));
  }
  return all;
}

double log_change(const CasePair& pair, const std::string& name) {
  const Metric* before = pair.before.find(name);
  const Metric* after = pair.after.find(name);
  return before == nullptr || after == nullptr ? kUnknown : std::log(after->typical() / before->typical());
}

/// The logarithm of the factor by which the work in an iteration changed, going by a rate and the clock that fits best.
double work_change(const CasePair& pair, const std::string& rate) {
  const double by_wall = log_change(pair, rate) + log_change(pair, "real_time");
  const double by_cpu = log_change(pair, rate) + log_change(pair, "cpu_time");
  return std::abs(by_cpu) < std::abs(by_wall) ? by_cpu : by_wall;
}

std::string why_incomparable(const std::string& case_name, const std::string& metric, const std::string& old_toolchain,
                             const std::string& new_toolchain) {
  // A toolchain ends with the library's version, though those before 1.8.4 do not name themselves.
  static const RE2 kFromVersion19(R"((^| )(v[2-9]|v?1\.(9|\d\d))\S*$)");
  static const RE2 kThreaded(R"(/threads:([2-9]|\d\d))");
  if (!RE2::PartialMatch(case_name, kThreaded) ||
      RE2::PartialMatch(old_toolchain, kFromVersion19) == RE2::PartialMatch(new_toolchain, kFromVersion19))
    return "";
  const std::string start = "Google Benchmark before 1.9 divides wall time";
  if (has_mode(case_name, "process_time"))
    return start + " and the process's CPU time by the threads, and later ones do not";
  return metric == "cpu_time" ? "" : start + " by the threads, and later ones do not; cpu_time is comparable";
}

void review(const CasePair& pair, const Criteria& criteria, std::vector<Finding>& findings) {
  // With a choice of metrics, a rate and the time cannot stand in for each other.
  const bool judges_all = criteria.metrics.empty();
  std::erase_if(findings, [&](const Finding& each) {
    const bool restates_time = each.after.repetitions() == 0 || std::abs(work_change(pair, each.after.name)) < 0.01;
    return judges_all && each.after.use == Metric::kInComparisons && restates_time;
  });
  for (Finding& each : findings) {
    if (each.after.text == kSkipped && each.verdict != Verdict::kSkipped) each.verdict = Verdict::kVanished;
    // A counter that is steady on one side needs no statistics, though it must leave the other's range.
    if (each.before.quantity.noise != each.after.quantity.noise &&
        each.before.quantity.better == each.after.quantity.better && each.repetitions() > 0) {
      each.before.quantity.noise = each.after.quantity.noise = Noise::kMemory;
      each = {each.case_id,
              each.case_name,
              each.before,
              each.after,
              each.threshold,
              judge_at_once(each.after.quantity, each.before.typical(), each.after.typical(),
                            scatter_of(each.before) + scatter_of(each.after), each.threshold),
              {std::log(each.after.typical() / each.before.typical())}};
    }
    if (!is_noisy(each.after.quantity)) continue;
    const std::string reason =
        why_incomparable(each.case_name, each.after.name, pair.old_toolchain, pair.new_toolchain);
    if (!reason.empty()) each.set_aside(Verdict::kInconclusive, reason);
    if (!reason.empty() || !judges_all || each.after.name != "real_time") continue;
    for (const char* rate : {"items_per_second", "bytes_per_second"}) {
      const double change = work_change(pair, rate);
      // A counter that has the very same values again was not measured with these times.
      if (!(std::abs(change) > 0.05) || log_change(pair, rate) == 0) continue;
      each.set_aside(Verdict::kSkipped,
                     fmt::format("the work changed: an iteration does {:.3g} times as much, so {} is judged instead",
                                 std::exp(change), rate));
    }
  }
}

std::vector<std::string> arguments(const Request& request) {
  // The library aims this far above --benchmark_min_time when it picks the number of iterations.
  constexpr double kOvershoot = 1.4;
  std::vector<std::string> names;
  names.reserve(request.cases.size());
  for (const MeasuredCase* each : request.cases) names.push_back(literal_pattern(each->details.at("name")));
  const std::string filter = names.empty() ? request.filter : "^(" + joined(names, "|") + ")$";
  std::vector<std::string> words = request.options.arguments;
  if (!filter.empty()) words.push_back("--benchmark_filter=" + filter);
  // Memory can grow with the iterations, so the survey gives both programs one. Before 1.8 a time takes no unit.
  const double seconds = names.empty() ? 0 : request.options.sample_seconds / kOvershoot;
  words.insert(words.end(), {fmt::format("--benchmark_min_time={:.9f}", seconds), "--benchmark_repetitions=1",
                             "--benchmark_out_format=json", "--benchmark_out=" + request.out});
  return words;
}

}  // namespace google_benchmark

Adapter google_benchmark_adapter() {
  return {.name = "google-benchmark",
          .description = "Google Benchmark's JSON, which --benchmark_out=FILE writes",
          .recognises =
              [](const Source& source) { return google_benchmark::document_start(source.text) != std::string::npos; },
          .read = google_benchmark::read,
          .review = google_benchmark::review,
          .why_incomparable = google_benchmark::why_incomparable,
          .is_writer =
              [](const AnswerTo& answer) { return answer("--help").find("--benchmark_filter") != std::string::npos; },
          .arguments = google_benchmark::arguments};
}

}  // namespace beliefbench::tracking

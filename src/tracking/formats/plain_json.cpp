#include <fmt/format.h>
#include <re2/re2.h>

#include <nlohmann/json.hpp>
#include <set>

#include "tracking/formats/adapter.hpp"

namespace beliefbench::tracking {
namespace plain_json {

Metric metric_of(const nlohmann::json& entry) {
  static const std::map<std::string, std::pair<const char*, double>> kMultiples{
      {"ns", {kSeconds, 1e-9}},  {"us", {kSeconds, 1e-6}},  {"µs", {kSeconds, 1e-6}}, {"ms", {kSeconds, 1e-3}},
      {"bytes", {kBytes, 1}},    {"kB", {kBytes, 1e3}},     {"MB", {kBytes, 1e6}},    {"GB", {kBytes, 1e9}},
      {"KiB", {kBytes, 0x1p10}}, {"MiB", {kBytes, 0x1p20}}, {"GiB", {kBytes, 0x1p30}}};
  const std::string unit = entry.at("unit");
  const auto [base, size] = kMultiples.contains(unit) ? kMultiples.at(unit) : std::pair(unit.c_str(), 1.0);
  const std::string better = entry.value("better", unit.ends_with("/s") || unit.ends_with("/sec") ? "higher" : "lower");
  if (better != "lower" && better != "higher") throw InputError("\"better\" is '" + better + "', not lower or higher");
  // An exact figure still moves a little with the compiler, so like memory it is held against the threshold.
  Metric metric{"value",
                {"", base, better == "lower" ? Better::kLower : Better::kHigher,
                 entry.value("exact", false) ? Noise::kMemory : Noise::kTiming}};
  // A number counts as a list of itself.
  for (const nlohmann::json& value : entry.at("value")) {
    if (!value.is_number() || entry.at("value").is_object())
      throw InputError("\"value\" is no number or list of numbers");
    if (!is_usable(metric.quantity, size * value.get<double>()))
      throw InputError("the value " + value.dump() +
                       " is not above zero; if the figure has no noise, add \"exact\": true");
    metric.add(size * value.get<double>());
  }
  return metric;
}

Measurements read(const Source& source) {
  static const std::set<std::string> kKeys{"name", "value", "unit", "better", "exact", "range", "extra"};
  Measurements all;
  std::set<std::string> names;
  std::string place;
  try {
    for (const nlohmann::json& entry : nlohmann::json::parse(source.text)) {
      place = fmt::format("entry {}: ", all.cases.size() + 1);
      const std::string name = entry.at("name");
      if (!names.insert(name).second) throw InputError("'" + name + "' is there twice; give repetitions as a list");
      all.cases.emplace_back(MeasuredCase{name, name}).metrics.push_back(metric_of(entry));
      for (const auto& item : entry.items()) {
        if (!kKeys.contains(item.key()))
          all.warnings.push_back(fmt::format("{}: {}\"{}\" is ignored", source.path.string(), place, item.key()));
      }
    }
  } catch (const std::exception& error) {
    throw InputError(place + json_cause(error));
  }
  return all;
}

}  // namespace plain_json

Adapter plain_json_adapter() {
  return {.name = "plain-json",
          .description = "a JSON list of figures",
          .recognises = [](const Source& source) { return RE2::PartialMatch(source.text, R"(^\s*\[\s*[{\]])"); },
          .read = plain_json::read};
}

}  // namespace beliefbench::tracking

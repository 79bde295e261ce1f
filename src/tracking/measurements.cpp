#include "beliefbench/tracking/measurements.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstring>

#include "beliefbench/text/parse.hpp"
#include "hdf5/file_format.hpp"
#include "numerics/median.hpp"
#include "system/input_file.hpp"

namespace beliefbench::tracking {
namespace {

constexpr std::size_t kMaxJsonBytes = std::size_t{256} << 20U;

/// Aggregates cannot be pooled, so their mean counts as one sample.
std::vector<double> poolable_samples(const Metric& metric) {
  return metric.summary ? std::vector{metric.summary->mean} : metric.samples;
}

void pool_case(MeasuredCase& all, const MeasuredCase& more) {
  all.set_status(more.status(), more.message);
  for (const Metric& metric : more.metrics) {
    if (metric.kind == MetricKind::kStatus) continue;
    const auto known = std::ranges::find(all.metrics, metric.name, &Metric::name);
    if (known == all.metrics.end()) {
      all.metrics.push_back(metric);
      continue;
    }
    known->samples = poolable_samples(*known);
    known->summary.reset();
    for (const double sample : poolable_samples(metric)) known->add(sample);
    known->bound = std::max(known->bound, metric.bound);
  }
}

}  // namespace

bool is_noisy(MetricKind kind) {
  return kind == MetricKind::kTime || kind == MetricKind::kRate || kind == MetricKind::kAmount;
}

bool is_noise_free(MetricKind kind) {
  return kind == MetricKind::kCount || kind == MetricKind::kError || kind == MetricKind::kStatus;
}

void Metric::add(double value) {
  if (std::isfinite(value) && (is_noisy(kind) ? value > 0 : value >= 0)) samples.push_back(value);
}

double Metric::typical() const {
  if (summary) return summary->mean;
  if (!is_noisy(kind) || samples.size() % 2 == 1) return median(samples);
  std::vector<double> logarithms = samples;
  for (double& value : logarithms) value = std::log(value);
  return std::exp(median(logarithms));
}

const Metric* MeasuredCase::find(std::string_view metric) const {
  const auto found =
      std::find_if(metrics.begin(), metrics.end(), [&](const Metric& each) { return each.name == metric; });
  return found == metrics.end() ? nullptr : &*found;
}

std::string MeasuredCase::status() const {
  const Metric* metric = find("status");
  return metric != nullptr ? metric->text : "";
}

void MeasuredCase::set_status(const std::string& given, const std::string& reason) {
  const double severity = status::severity(given);
  const Metric* known = find("status");
  if (known != nullptr && known->typical() >= severity) return;
  std::erase_if(metrics, [](const Metric& each) { return each.name == "status"; });
  metrics.insert(metrics.begin(),
                 {.name = "status", .kind = MetricKind::kStatus, .samples = {severity}, .text = given});
  message = reason;
}

bool MeasuredCase::was_timed() const {
  return status::severity(status()) < status::kUnmeasuredSeverity;
}

Measurements read_measurements(const std::filesystem::path& path) {
  // A pipe can be read only once, and HDF5 cannot read one at all.
  const bool is_results = std::filesystem::is_regular_file(path) && is_hdf5_file(path);
  if (!is_results && path.extension() != ".h5")
    return parse_google_benchmark(read_text_file(path, kMaxJsonBytes), path.string());
  std::vector<std::string> damage;
  Measurements all = measurements_of_study(read_results(path, [&](const std::string& line) { damage.push_back(line); }),
                                           path.string());
  all.warnings.insert(all.warnings.begin(), damage.begin(), damage.end());
  return all;
}

void pool_measurements(Measurements& all, const Measurements& more) {
  if (all.origin != more.origin || all.commit != more.commit) {
    throw InputError(fmt::format("{} and {} cannot be pooled: {}", all.source, more.source,
                                 all.origin != more.origin ? "one is a study and the other is from Google Benchmark"
                                                           : "they name different commits"));
  }
  std::map<std::pair<std::string, std::string>, std::size_t> places;
  for (std::size_t index = 0; index < all.cases.size(); ++index)
    places[{all.cases[index].id, all.cases[index].machine}] = index;
  for (const MeasuredCase& each : more.cases) {
    if (const auto place = places.find({each.id, each.machine}); place != places.end()) {
      pool_case(all.cases[place->second], each);
    } else {
      all.cases.push_back(each);
    }
  }
  all.warnings.insert(all.warnings.end(), more.warnings.begin(), more.warnings.end());
}

std::string toolchain_of(const Measurements& measurements) {
  std::string toolchain;
  for (const char* key : {"compiler", "build type", "version of Google Benchmark"}) {
    if (measurements.context.contains(key)) toolchain += " " + measurements.context.at(key);
  }
  return std::string(trim(toolchain));
}

}  // namespace beliefbench::tracking

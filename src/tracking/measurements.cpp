#include "beliefbench/tracking/measurements.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "beliefbench/model/errors.hpp"
#include "numerics/median.hpp"

namespace beliefbench::tracking {
namespace {

void pool_metric(Metric& all, const Metric& more) {
  // Aggregates cannot be pooled, so their mean counts as one sample.
  if (all.summary) all.add(std::exchange(all.summary, {})->mean);
  if (more.summary) all.add(more.summary->mean);
  all.samples.insert(all.samples.end(), more.samples.begin(), more.samples.end());
  all.bound = std::max(all.bound, more.bound);
  all.waited_for_core |= more.waited_for_core;
}

}  // namespace

bool are_alike(const Quantity& first, const Quantity& second) {
  return first.unit == second.unit && first.better == second.better && first.noise == second.noise;
}

bool is_noisy(const Quantity& quantity) {
  return quantity.noise == Noise::kTiming;
}

bool is_noise_free(const Quantity& quantity) {
  return quantity.noise == Noise::kNone || quantity.noise == Noise::kRounding;
}

bool is_usable(const Quantity& quantity, double value) {
  return std::isfinite(value) && (value > 0 || !is_noisy(quantity));
}

bool is_status(const Quantity& quantity) {
  return quantity.unit == kStatusUnit && quantity.noise == Noise::kNone;
}

double worse_sign(const Quantity& quantity) {
  return quantity.better == Better::kHigher ? -1 : 1;
}

void Metric::add(double value) {
  if (is_usable(quantity, value)) samples.push_back(value);
}

double Metric::typical() const {
  if (summary) return summary->mean;
  if (!is_noisy(quantity) || samples.size() % 2 == 1) return median(samples);
  std::vector<double> logarithms = samples;
  for (double& value : logarithms) value = std::log(value);
  return std::exp(median(logarithms));
}

Metric status_metric(Severity severity, const std::string& name) {
  return {"status", {"", kStatusUnit, Better::kLower}, Metric::kEverywhere, {static_cast<double>(severity)}, {}, 0,
          name};
}

const Metric* MeasuredCase::find(std::string_view metric) const {
  const auto found = std::ranges::find(metrics, metric, &Metric::name);
  return found == metrics.end() ? nullptr : &*found;
}

void MeasuredCase::set_status(const Metric& given, const std::string& reason) {
  if (given.typical() <= status().typical()) return;
  metrics.front() = given;
  message = reason;
}

std::vector<MeasuredCase> pooled(std::vector<MeasuredCase> cases) {
  std::vector<MeasuredCase> distinct;
  std::map<std::pair<std::string, std::string>, std::size_t> places;
  for (MeasuredCase& each : cases) {
    const auto [place, is_new] = places.try_emplace({each.id, each.machine}, distinct.size());
    if (is_new) {
      distinct.push_back(std::move(each));
      continue;
    }
    MeasuredCase& all = distinct[place->second];
    all.set_status(each.status(), each.message);
    for (const Metric& metric : std::span(each.metrics).subspan(1)) {
      const auto known = std::ranges::find(all.metrics, metric.name, &Metric::name);
      if (known == all.metrics.end()) {
        all.metrics.push_back(metric);
      } else if (are_alike(known->quantity, metric.quantity)) {
        pool_metric(*known, metric);
      } else if (metric.use == Metric::kOnRequest && is_noisy(metric.quantity) != is_noisy(known->quantity)) {
        // A counter that is steady in one file has no noise in the others.
        if (is_noisy(known->quantity)) known->quantity = metric.quantity;
        pool_metric(*known, metric);
      } else {
        throw InputError("'" + each.name + "' cannot be pooled: its unit, direction or kind differs between the files");
      }
    }
  }
  return distinct;
}

}  // namespace beliefbench::tracking

#pragma once

#include <string>
#include <vector>

#include "beliefbench/numerics/random.hpp"
#include "beliefbench/tracking/comparison.hpp"
#include "tracking/formats/adapter.hpp"

namespace beliefbench::tracking {

inline std::vector<double> noisy_samples(Random& random, double centre, double noise, std::size_t count) {
  std::vector<double> samples(count);
  for (double& sample : samples) sample = centre * (1 + noise * random.normal());
  return samples;
}

inline MeasuredCase timed_case(const std::string& name, std::vector<double> seconds) {
  MeasuredCase measured{.id = name, .name = name, .machine = "box"};
  measured.metrics.push_back({.name = "real_time", .samples = std::move(seconds)});
  return measured;
}

inline Metric count_of(const std::string& name, double value) {
  return {.name = name, .quantity = {"", "", Better::kLower, Noise::kNone}, .samples = {value}};
}

inline Measurements suite_of(std::vector<MeasuredCase> cases) {
  return {.source = "suite", .cases = std::move(cases)};
}

/// Throws if there is none.
inline Finding finding_of(const Comparison& comparison, const std::string& name, const std::string& metric) {
  for (const Finding& finding : comparison.findings) {
    if (finding.case_name == name && finding.after.name == metric) return finding;
  }
  throw std::logic_error("no finding for " + name + " " + metric);
}

}  // namespace beliefbench::tracking

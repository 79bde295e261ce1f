#include "beliefbench/tracking/criteria.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <memory>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/text/parse.hpp"

namespace beliefbench::tracking {

Pattern::Pattern(const std::string& expression, const std::string& option) : text_(expression) {
  const bool inverted = expression.starts_with('-');
  const auto compiled = std::make_shared<RE2>(expression.substr(inverted ? 1 : 0), RE2::Quiet);
  if (!compiled->ok()) throw InputError(fmt::format("{}: not a regular expression: {}", option, compiled->error()));
  search_ = [compiled, inverted](const std::string& name) { return RE2::PartialMatch(name, *compiled) != inverted; };
}

void Criteria::add_threshold(const std::string& text) {
  const std::size_t equals = text.rfind('=');
  std::string_view amount = trim(std::string_view(text).substr(equals == std::string::npos ? 0 : equals + 1));
  const bool is_percentage = amount.ends_with('%');
  if (is_percentage) amount.remove_suffix(1);
  const double value = parse_positive(amount, field_name("thresholds"));
  if (!is_percentage && value >= 1) {
    throw InputError(fmt::format(
        "{1}: '{0}' could be a percentage or a factor; write a percentage, such as {0}%, or a fraction below 1", amount,
        field_name("thresholds")));
  }
  const double fraction = is_percentage ? value / 100 : value;
  if (equals == std::string::npos) {
    default_threshold = fraction;
  } else {
    thresholds.push_back({Pattern(text.substr(0, equals), field_name("thresholds")), fraction});
  }
}

double Criteria::threshold(const std::string& case_name, const std::string& metric, const Quantity& quantity) const {
  double fraction = default_threshold.value_or(quantity.noise == Noise::kWork ? 0.01 : 0.1);
  for (const Threshold& each : thresholds) {
    if (each.applies(case_name, metric)) fraction = each.fraction;
  }
  return fraction;
}

bool Criteria::selects(const std::string& metric, const Quantity& quantity, bool by_default) const {
  if (metrics.empty()) return by_default;
  return metrics.contains(metric) || (by_default && is_noise_free(quantity) && metrics.contains(kNoiseFreeMetrics));
}

void Criteria::check(std::set<std::string> available) const {
  if (!(alpha >= 1e-12 && alpha <= 0.5))
    throw InputError(fmt::format("{}: '{}' must be from 1e-12 to 0.5", field_name("alpha"), alpha));
  available.insert(kNoiseFreeMetrics);
  for (const std::string& name : metrics) {
    if (available.contains(name)) continue;
    throw InputError(
        unknown_name_message(field_name("metrics"), name, std::vector(available.begin(), available.end())));
  }
}

}  // namespace beliefbench::tracking

#include "tracking/growth.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <boost/math/statistics/linear_regression.hpp>
#include <cmath>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

namespace beliefbench::tracking {
namespace {

/// The text before the number, that after it, and the figure.
using FamilyKey = std::tuple<std::string, std::string, std::string>;
/// By the logarithm of the number.
using Family = std::map<double, Finding*>;

std::map<FamilyKey, Family> families_of(std::vector<Finding>& findings) {
  // Whole words, so that "sha256" and "#2" have no size in them.
  static const RE2 kWord("([[:alnum:].#]+)");
  static const RE2 kSize("([1-9][0-9]{0,18})");
  std::map<FamilyKey, Family> families;
  for (Finding& each : findings) {
    if (!each.is_comparable || !std::isfinite(each.log_ratio.estimate) || !(each.before.typical() > 0)) continue;
    re2::StringPiece rest(each.case_name);
    for (std::string word; RE2::FindAndConsume(&rest, kWord, &word);) {
      const std::size_t end = each.case_name.size() - rest.size();
      const FamilyKey key{each.case_name.substr(0, end - word.size()), each.case_name.substr(end), each.after.name};
      if (double size = 0; RE2::FullMatch(word, kSize, &size)) families[key][std::log(size)] = &each;
    }
  }
  return families;
}

double fitted_slope(std::span<const double> x, std::span<const double> y) {
  return boost::math::statistics::simple_ordinary_least_squares(std::vector(x.begin(), x.end()),
                                                                std::vector(y.begin(), y.end()))
      .second;
}

std::optional<Finding> growth_finding(const FamilyKey& key, const Family& family) {
  constexpr double kLeastExponentChange = 0.1;
  std::vector<double> sizes;
  std::vector<double> old_values;
  std::vector<double> changes;
  for (const auto& [size, member] : family) {
    sizes.push_back(size);
    old_values.push_back(std::log(central_value(member->before)));
    changes.push_back(member->log_ratio.estimate);
  }
  const double span = sizes.back() - sizes.front();
  if (sizes.size() < 3 || span < std::log(3.99)) return {};
  const Finding& largest = *family.rbegin()->second;
  const bool is_worse = is_regression(largest.verdict);
  if (!is_worse && largest.verdict != Verdict::kFaster && largest.verdict != Verdict::kBetter) return {};

  // An unsteady machine can tilt timings by a swing at each end, which is a factor of up to five.
  const double change = fitted_slope(sizes, changes);
  const double least_tilt =
      is_noisy(largest.after.quantity) ? std::clamp(3 * largest.swing_bar, std::log(2), std::log(5)) : 0;
  if (std::copysign(1, changes.back()) * change < std::max(kLeastExponentChange, least_tilt / span)) return {};
  // One odd case at either end is no trend.
  for (const std::size_t first : {0, 1}) {
    const std::size_t count = sizes.size() - 1;
    if (fitted_slope(std::span(sizes).subspan(first, count), std::span(changes).subspan(first, count)) / change < 0.3)
      return {};
  }

  const auto& [head, tail, figure] = key;
  const std::string metric = "growth of " + figure;
  static const RE2 kLabel("([[:alpha:]_]+)[:=]$");
  std::string variable = "n";
  std::string name = head;
  if (RE2::PartialMatch(head, kLabel, &variable)) name.resize(name.size() - variable.size() - 1);
  // "sort/64" is of "sort", but "product/64/8" of "product/n/8".
  const std::size_t last = name.find_last_not_of("/_- ");
  name = tail.empty() && last != std::string::npos ? name.substr(0, last + 1) : name + variable + tail;

  const auto exponent = [&](double value) {
    return Metric{.name = metric,
                  .quantity = {"", "", largest.after.quantity.better, Noise::kNone},
                  .samples = {std::round(100 * value) / 100}};
  };
  const auto rounded = [](double value) { return std::round(10 * value) / 10 + 0.0; };  // Never "-0.0".
  const double before = fitted_slope(sizes, old_values);
  return Finding{.case_id = largest.case_id,
                 .case_name = name,
                 .before = exponent(before),
                 .after = exponent(before + change),
                 .verdict = is_worse ? Verdict::kWorse : Verdict::kBetter,
                 .note = fmt::format("{0} grew as {1}^{2:.1f}, and now as {1}^{3:.1f}", name, variable, rounded(before),
                                     rounded(before + change))};
}

}  // namespace

void judge_growth(Comparison& comparison) {
  // One finding for a family that got worse, and one if it got better, each of the figure that its cases list first.
  std::map<std::tuple<std::string, std::string, Verdict>, std::pair<const Finding*, Finding>> found;
  for (const auto& [key, family] : families_of(comparison.findings)) {
    const std::optional<Finding> growth = growth_finding(key, family);
    if (!growth) continue;
    const std::pair entry(family.rbegin()->second, *growth);
    auto& known = found.try_emplace({std::get<0>(key), std::get<1>(key), growth->verdict}, entry).first->second;
    if (entry.first < known.first) known = entry;
    for (const auto& [size, member] : family) member->is_counted_in_family |= is_regression(growth->verdict);
  }
  for (const auto& [key, entry] : found) comparison.findings.push_back(entry.second);
}

}  // namespace beliefbench::tracking

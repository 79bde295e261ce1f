#include "tracking/parts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <sstream>
#include <utility>
#include <vector>

#include "beliefbench/text/parse.hpp"

namespace beliefbench::tracking {
namespace {

Parts parts_in(const std::string& text) {
  Parts parts;
  std::istringstream lines(text);
  double size = 0;
  for (std::string name; lines >> size && std::getline(lines, name);) parts[std::string(trim(name))] = size;
  return parts;
}

std::vector<std::pair<std::string, double>> largest_parts_first(const Parts& parts) {
  std::vector<std::pair<std::string, double>> sorted(parts.begin(), parts.end());
  std::ranges::stable_sort(sorted, std::greater(), [](const auto& part) { return part.second; });
  return sorted;
}

}  // namespace

std::string parts_as_text(const Parts& parts) {
  constexpr std::size_t kMostKept = 20;
  const auto sorted = largest_parts_first(parts);
  std::string text;
  for (std::size_t index = 0; index < std::min(sorted.size(), kMostKept + 1); ++index)
    text += fmt::format("{} {}\n", sorted[index].second, index < kMostKept ? sorted[index].first : "");
  return text;
}

std::string growth_note(const std::string& before, const std::string& after) {
  constexpr std::size_t kMostNamed = 3;
  const Parts old_parts = parts_in(before);
  const double unlisted = old_parts.contains("") ? old_parts.at("") : 0;
  Parts growth = parts_in(after);
  growth.erase("");
  for (auto& [name, size] : growth) size -= old_parts.contains(name) ? old_parts.at(name) : unlisted;
  const auto sorted = largest_parts_first(growth);
  std::vector<std::string> named;
  for (const auto& [name, amount] : sorted) {
    if (amount <= 0 || amount < sorted.front().second / 10 || named.size() == kMostNamed) break;
    named.push_back(fmt::format("{} +{}{}", name, fmt::format(fmt::runtime(amount < 100 ? "{:.3g}" : "{:.0f}"), amount),
                                old_parts.contains(name) || unlisted == 0 ? "" : " or more"));
  }
  return named.empty() ? "" : "grew most: " + joined(named);
}

}  // namespace beliefbench::tracking

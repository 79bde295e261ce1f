#pragma once

#include <algorithm>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "beliefbench/text/parse.hpp"

namespace beliefbench::reporting {

template <class Range, class Function>
auto mapped(const Range& items, Function function) {
  std::vector<std::decay_t<std::invoke_result_t<Function, decltype(*items.begin())>>> results;
  results.reserve(items.size());
  for (const auto& item : items) results.push_back(std::invoke(function, item));
  return results;
}

template <class Item, class Test>
std::vector<Item> those_that(std::vector<Item> items, Test test) {
  std::erase_if(items, std::not_fn(test));
  return items;
}

template <class Item>
void append(std::vector<Item>& items, const std::vector<Item>& more) {
  items.insert(items.end(), more.begin(), more.end());
}

/// Each word once, where it first stands, and no empty one.
inline std::vector<std::string> distinct(std::vector<std::string> words) {
  std::set<std::string> seen{""};
  std::erase_if(words, [&](const std::string& word) { return !seen.insert(word).second; });
  return words;
}

/// "a", "a and b", "a, b and c"; a long list ends in a count.
inline std::string listed(std::vector<std::string> names) {
  constexpr std::size_t kMostNamed = 6;
  if (names.size() < 2) return joined(names);
  const bool is_long = names.size() > kMostNamed + 1;
  const std::string last = is_long ? std::to_string(names.size() - kMostNamed) + " more" : names.back();
  names.resize(is_long ? kMostNamed : names.size() - 1);
  return joined(names) + " and " + last;
}

}  // namespace beliefbench::reporting

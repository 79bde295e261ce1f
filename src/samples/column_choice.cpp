#include "samples/column_choice.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/text/parse.hpp"
#include "samples/cells.hpp"
#include "system/input_file.hpp"

namespace beliefbench::samples {
namespace {

using Indices = std::vector<std::size_t>;

// All digits of a bit string share its name. Case counts only where it tells columns apart.
Indices variables_named(const Layout& layout, const std::string& name) {
  Indices exact;
  Indices folded;
  for (std::size_t index = 0; index < layout.variables.size() && !name.empty(); ++index) {
    if (layout.variables[index].name == name) exact.push_back(index);
    if (fold_case(layout.variables[index].name) == fold_case(name)) folded.push_back(index);
  }
  const Indices& found = exact.empty() ? folded : exact;
  if (!found.empty() && layout.variables[found.front()].cell != layout.variables[found.back()].cell) {
    refuse_file(layout.path, fmt::format("columns {} and {} are both named {}; pick one by its number",
                                         found.front() + 1, found.back() + 1, shown(name)));
  }
  return found;
}

[[noreturn]] void refuse_name(const Layout& layout, const std::string& what, const std::string& name) {
  if (layout.header.empty()) {
    refuse_file(layout.path,
                fmt::format("{}: there is no header to find {} in; pick columns by number from 1", what, shown(name)));
  }
  std::vector<std::string> names;
  for (const Variable& variable : layout.variables) {
    if (variable.holds_bits && variable.digit == 0 && !variable.name.empty()) names.push_back(variable.name);
  }
  refuse_file(layout.path, what + ": " + unknown_name_message("column", name, names));
}

// Those that are not listed, in the file's order.
Indices other_variables(const Layout& layout, const ColumnChoice& listed) {
  std::vector<bool> taken(layout.variables.size());
  for (const Indices* side : {&listed.inputs, &listed.outputs}) {
    for (const std::size_t index : *side) {
      if (!layout.variables[index].holds_bits) refuse_file(layout.path, layout.describe(index) + " holds no bits");
      if (taken[index])
        refuse_file(layout.path, layout.describe(index) + " is picked twice by " + field_name("inputs") + " and " +
                                     field_name("outputs"));
      taken[index] = true;
    }
  }
  Indices others;
  for (std::size_t index = 0; index < taken.size(); ++index) {
    if (!taken[index] && layout.variables[index].holds_bits) others.push_back(index);
  }
  return others;
}

void keep_first(const Layout& layout, Indices& side, std::size_t wanted, std::string_view symbol,
                std::string_view offer) {
  if (wanted > side.size()) {
    throw Unsupported(fmt::format("{}: {} = {} needs more columns than the {} that {}", layout.path.string(), symbol,
                                  wanted, side.size(), offer));
  }
  side.resize(wanted);
}

}  // namespace

// A number is always a position, even under a header of numbers, so that it means the same with and without one.
Indices listed_variables(const Layout& layout, const std::string& list, const std::string& what) {
  if (trim(list).empty()) return {};
  const auto is_position = [](const std::string& item) {
    return !item.empty() && item.find_first_not_of("0123456789.") == std::string::npos;
  };
  const bool is_one_name = list.find(',') != std::string::npos && !variables_named(layout, list).empty();
  Indices listed;
  for (const std::string& item : is_one_name ? std::vector{list} : split(list, ',')) {
    if (is_position(item)) {
      const auto columns = static_cast<std::int64_t>(layout.variables.size());
      const std::string place = fmt::format("{}: {}", layout.path.string(), what);
      for (const std::int64_t number : parse_integer_list(item, place, 1, columns)) listed.push_back(number - 1);
      continue;
    }
    const Indices named = variables_named(layout, item);
    if (named.empty()) refuse_name(layout, what, item);
    listed.insert(listed.end(), named.begin(), named.end());
  }
  return listed;
}

ColumnChoice choose_columns(const Layout& layout, const SampleOptions& options, std::optional<int> k,
                            std::optional<int> n) {
  ColumnChoice choice{listed_variables(layout, options.inputs, field_name("inputs")),
                      listed_variables(layout, options.outputs, field_name("outputs"))};
  Indices others = other_variables(layout, choice);
  if (!choice.inputs.empty()) {
    keep_first(layout, choice.inputs, k.value_or(choice.inputs.size()), "k", field_name("inputs") + " names");
  } else {
    choice.inputs = others;
    keep_first(layout, choice.inputs, k.value_or(0), "k", "the file has for inputs");
    others.erase(others.begin(), others.begin() + k.value_or(0));
  }
  const bool listed = !choice.outputs.empty();
  if (!listed) choice.outputs = others;
  keep_first(layout, choice.outputs, n.value_or(std::max<int>(1, choice.outputs.size())), "n",
             listed ? field_name("outputs") + " names" : "the file has for outputs");
  return choice;
}

ColumnChoice match_columns(const Layout& original, const ColumnChoice& choice, const Layout& other) {
  const Indices original_order = other_variables(original, {});
  const Indices other_order = other_variables(other, {});
  const auto match = [&](std::size_t index) {
    const Variable& wanted = original.variables[index];
    if (wanted.name.empty() || other.header.empty() || original.header == other.header) {
      const std::size_t rank = std::find(original_order.begin(), original_order.end(), index) - original_order.begin();
      if (other_order.size() == original_order.size()) return other_order[rank];
      refuse_file(other.path, fmt::format("has {} columns of bits, but {} has {}, and no names to match them by",
                                          other_order.size(), original.path.string(), original_order.size()));
    }
    const Indices named = variables_named(other, wanted.name);
    if (named.empty() || other.variables[named.front()].string_length != wanted.string_length) {
      refuse_file(other.path, fmt::format("lacks {} of {}", original.describe(index), original.path.string()));
    }
    return named[wanted.digit];
  };
  ColumnChoice matched = choice;
  for (Indices* side : {&matched.inputs, &matched.outputs})
    std::transform(side->begin(), side->end(), side->begin(), match);
  return matched;
}

}  // namespace beliefbench::samples

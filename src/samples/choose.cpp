#include "samples/choose.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/text/parse.hpp"
#include "system/input_file.hpp"

namespace beliefbench::samples {
namespace {

using Indices = std::vector<std::size_t>;

std::string count_question(const Variable& variable) {
  return fmt::format(
      "this looks like a table of counts or probabilities, with each pattern once; give {0} {1} if {2} "
      "holds them, or {0} none if each row is one sample",
      field_name("counts"), variable.as_counts, variable.label);
}

void keep_first(const Layout& layout, Indices& side, std::size_t wanted, const char* symbol, const std::string& offer) {
  if (wanted > side.size()) {
    throw Unsupported(fmt::format("{}: {} = {} needs more columns than the {} that {}", layout.source, symbol, wanted,
                                  side.size(), offer));
  }
  side.resize(wanted);
}

/// A side that the options do not list takes the columns that are left, in the file's order.
Indices by_options(const Layout& layout, Indices others, const SampleOptions& options, const SampleChoice& choice,
                   Chosen& chosen) {
  Indices inputs = layout.listed(options.inputs, "inputs");
  Indices outputs = layout.listed(options.outputs, "outputs");
  for (const Indices* side : {&inputs, &outputs}) {
    for (const std::size_t index : *side) {
      const Variable& variable = layout.variables[index];
      if (!variable.holds_bits) refuse_file(layout.source, variable.label + " holds no bits");
      if (std::erase(others, index) > 0) continue;
      refuse_file(layout.source, fmt::format("{} is picked twice by {} and {}", variable.label, field_name("inputs"),
                                             field_name("outputs")));
    }
  }
  const int k = chosen.k = choice.k.value_or(inputs.size());
  if (inputs.empty()) {
    keep_first(layout, inputs = others, k, "k", "the file has for inputs");
    others.erase(others.begin(), others.begin() + k);
  }
  keep_first(layout, inputs, k, "k", field_name("inputs") + " names");
  const std::string offer = outputs.empty() ? "the file has for outputs" : field_name("outputs") + " names";
  if (outputs.empty()) outputs = others;
  const int n = choice.n.value_or(std::max<int>(1, outputs.size()));
  chosen.surplus_outputs = static_cast<int>(outputs.size()) - n;
  keep_first(layout, outputs, n, "n", offer);
  inputs.insert(inputs.end(), outputs.begin(), outputs.end());
  return inputs;
}

/// As `sample` heads its columns.
std::string unit_name(std::size_t bit, std::size_t k) {
  return bit < k ? fmt::format("y{}", bit) : fmt::format("x{}", bit - k);
}

/// The same variables as in other data: by name where both have names, by the names of units, or else by position.
Indices by_likeness(const Layout& layout, const Indices& all, const SampleChoice& choice, int k) {
  const BitColumns& like = choice.like;
  const auto has_name = [&](std::size_t index) { return !layout.variables[index].column.name.empty(); };
  const bool has_names = std::ranges::any_of(all, has_name);
  const auto refuse = [&](const std::string& cause) {
    refuse_file(layout.source,
                choice.shares_options
                    ? cause + "; held-out samples need the columns of the target"
                    : fmt::format("{}; the network was made from other columns, so say which to use with {}{}", cause,
                                  k > 0 ? field_name("inputs") + " and " : "", field_name("outputs")));
  };
  Indices matched;
  for (std::size_t bit = 0; bit < like.size(); ++bit)
    std::ranges::copy(layout.named(unit_name(bit, k)), std::back_inserter(matched));
  const auto is_absent = [&](const BitColumn& wanted) { return layout.named(wanted.name).empty(); };
  if (matched.size() == like.size() && std::ranges::any_of(like, is_absent)) return matched;

  matched.clear();
  for (const BitColumn& wanted : like) {
    const bool is_in_place = std::cmp_equal(all.size(), wanted.among) && std::cmp_less(wanted.position, all.size());
    if (is_in_place && (wanted.name.empty() || !has_names ||
                        (layout.variables[all[wanted.position]].column.name == wanted.name &&
                         layout.variables[all[wanted.position]].column.part == wanted.part))) {
      matched.push_back(all[wanted.position]);
      continue;
    }
    Indices found = layout.named(wanted.name);
    std::erase_if(found, [&](std::size_t index) { return layout.variables[index].column.part != wanted.part; });
    if (found.empty() && (wanted.name.empty() || !has_names)) {
      if (all.size() != like.size() || !std::ranges::is_sorted(like, {}, &BitColumn::position))
        refuse(fmt::format("has {} columns of bits where {} are expected, and no names to match them by", all.size(),
                           wanted.among));
      found = {all[matched.size()]};
    }
    if (found.empty())
      refuse(fmt::format("lacks the column {}{}", shown(wanted.name), wanted.part.empty() ? "" : ", " + wanted.part));
    matched.push_back(found.front());
  }
  return matched;
}

}  // namespace

Chosen choose_columns(const Layout& layout, const SampleOptions& options, const SampleChoice& choice) {
  Indices all;
  for (std::size_t index = 0; index < layout.variables.size(); ++index) {
    if (layout.variables[index].holds_bits) all.push_back(index);
  }
  Chosen chosen{choice.k.value_or(0), {}};
  const bool is_matched =
      !choice.like.empty() && (choice.shares_options || trim(options.inputs + options.outputs).empty());
  for (const std::size_t index :
       is_matched ? by_likeness(layout, all, choice, chosen.k) : by_options(layout, all, options, choice, chosen)) {
    const std::size_t bit = chosen.bits.size();
    Variable& variable = chosen.bits.emplace_back(layout.variables[index]);
    variable.column.position = std::ranges::lower_bound(all, index) - all.begin();
    variable.column.among = std::ssize(all);
    if (bit >= choice.like.size()) continue;
    const std::string& name = variable.column.name;
    const BitColumn& like = choice.like[bit];
    variable.is_coded = fold_case(name) == fold_case(like.name) ||
                        ((name.empty() || like.name.empty()) && name != unit_name(bit, chosen.k));
    if (variable.is_coded) variable.column.values = like.values;
  }
  return chosen;
}

void require_known_counts(const Layout& layout, const Chosen& chosen) {
  const std::optional<Variable>& likely = layout.likely_counts;
  // Such a column that is read as bits, and holds none, is refused at its first wrong cell.
  if (likely &&
      (likely->looks_like_bits || std::ranges::find(chosen.bits, likely->cell, &Variable::cell) == chosen.bits.end()))
    refuse_file(layout.source, count_question(*likely));
}

std::string advice_on(const Layout& layout, const Variable& variable) {
  constexpr std::size_t kMostListed = 20;
  std::vector<std::string> fit;
  for (std::size_t index = 0; index < layout.variables.size(); ++index) {
    const Variable& other = layout.variables[index];
    if (!other.holds_bits || !other.looks_like_bits || other.cell == variable.cell) continue;
    const std::string& name = other.column.name;
    const bool has_number = name.empty() || is_position(name) || name.find(',') != std::string::npos;
    if (has_number || other.offset == 0) fit.push_back(has_number ? std::to_string(index + 1) : name);
  }
  std::string advice;
  if (layout.likely_counts) {
    advice = ". But " + count_question(*layout.likely_counts);
  } else if (variable.may_be_counts) {
    advice = fmt::format(". If the column holds counts, give {} {}", field_name("counts"), variable.as_counts);
  }
  if (variable.looks_like_bits || fit.empty() || fit.size() > kMostListed) return advice;
  return advice + fmt::format(". To read only the columns of bits, give {} {}", field_name("outputs"),
                              shell_word(joined(fit, ",")));
}

}  // namespace beliefbench::samples

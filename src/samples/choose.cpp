#include "samples/choose.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/text/parse.hpp"
#include "model/unit_names.hpp"
#include "system/input_file.hpp"

namespace beliefbench::samples {
namespace {

using Indices = std::vector<std::size_t>;

std::string count_question(const Variable& variable) {
  return fmt::format(
      "this looks like a table of counts or probabilities, with each pattern once; give {0} {1} if that column "
      "holds them, or {0} none if each row is one sample",
      field_name("counts"), shell_word(variable.as_counts));
}

void keep_first(const Layout& layout, Indices& side, std::size_t wanted, const char* symbol, const std::string& offer) {
  if (wanted > side.size()) {
    throw Unsupported(fmt::format("{}: {} = {} needs more columns than the {} that {}", layout.source, symbol, wanted,
                                  side.size(), offer));
  }
  side.resize(wanted);
}

/// A side that is empty takes the columns that are left, in the file's order.
Indices complete_sides(const Layout& layout, Indices others, Indices inputs, Indices outputs,
                       const SampleChoice& choice, Chosen& chosen) {
  std::vector<bool> is_picked(layout.variables.size());
  for (const Indices* side : {&inputs, &outputs}) {
    for (const std::size_t index : *side) {
      const Variable& variable = layout.variables[index];
      if (!variable.holds_bits) refuse_file(layout.source, variable.label + " holds no bits");
      if (is_picked[index]) {
        refuse_file(layout.source, fmt::format("{} is picked twice by {} and {}", variable.label, field_name("inputs"),
                                               field_name("outputs")));
      }
      is_picked[index] = true;
    }
  }
  std::erase_if(others, [&](std::size_t index) { return is_picked[index]; });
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

/// Finds the variables of other data: by name where both have names, by the names of units, or else by position.
class Matcher {
 public:
  Matcher(const Layout& layout, const Indices& all, const SampleChoice& choice)
      : layout_(layout), all_(all), choice_(choice) {
    for (std::size_t bit = 0; bit < choice.like.size(); ++bit)
      std::ranges::copy(layout.named(visible_unit_name(bit, k_)), std::back_inserter(units_));
    if (units_.size() != choice.like.size()) units_.clear();
  }

  Indices find(std::size_t first, std::size_t end) const {
    const auto is_absent = [&](const BitColumn& wanted) { return layout_.named(wanted.name).empty(); };
    const bool by_units = !units_.empty() && std::ranges::any_of(choice_.like, is_absent);
    Indices found;
    for (std::size_t bit = first; bit < end; ++bit) {
      found.push_back(by_units ? units_[bit] : find(bit));
      if (!units_.empty() && found.back() != units_[bit] && !choice_.shares_options)
        refuse(shown(choice_.like[bit].name) + " could be one of the network's units, or the column of that name");
    }
    return found;
  }

 private:
  std::size_t find(std::size_t bit) const {
    const BitColumns& like = choice_.like;
    const BitColumn& wanted = like[bit];
    const bool by_name = !wanted.name.empty() && has_names_;
    if (std::cmp_equal(all_.size(), wanted.among) && std::cmp_less(wanted.position, all_.size())) {
      const BitColumn& in_place = layout_.variables[all_[wanted.position]].column;
      if (!by_name || (in_place.name == wanted.name && in_place.part == wanted.part)) return all_[wanted.position];
    }
    if (!by_name) {
      if (all_.size() == like.size() && is_in_order_) return all_[bit];
      refuse(fmt::format("has {} columns of bits where {} are expected, and no names to match them by", all_.size(),
                         wanted.among));
    }
    for (const std::size_t index : layout_.named(wanted.name)) {
      if (layout_.variables[index].column.part == wanted.part) return index;
    }
    refuse(fmt::format("lacks the column {}{}", shown(wanted.name), wanted.part.empty() ? "" : ", " + wanted.part));
  }

  [[noreturn]] void refuse(const std::string& cause) const {
    if (choice_.shares_options)
      refuse_file(layout_.source, cause + "; held-out samples need the columns of the target");
    refuse_file(layout_.source,
                fmt::format("{}; the network was made from other columns, so say which to use with {}{}", cause,
                            k_ > 0 ? field_name("inputs") + " and " : "", field_name("outputs")));
  }

  const Layout& layout_;
  const Indices& all_;
  const SampleChoice& choice_;
  std::size_t k_ = choice_.k.value_or(0);
  bool has_names_ =
      std::ranges::any_of(all_, [this](std::size_t index) { return !layout_.variables[index].column.name.empty(); });
  bool is_in_order_ = std::ranges::is_sorted(choice_.like, {}, &BitColumn::position);
  Indices units_;  ///< Empty unless the table has the names of all.
};

/// A variable that stands for a known column is coded alike, and passes on what its own file does not say.
void inherit(Variable& variable, const BitColumn& like, const std::string& unit) {
  BitColumn& column = variable.column;
  if (column.name == unit && like.name != unit) {
    variable.coding = BitColumn().values;
    column = like;
  } else if (column.name.empty() || like.name.empty() || fold_case(column.name) == fold_case(like.name)) {
    variable.coding = column.values = like.values;
    if (column.name.empty()) std::tie(column.name, column.part) = std::tie(like.name, like.part);
    if (column.counts.empty()) column.counts = like.counts;
  }
}

}  // namespace

Chosen choose_columns(const Layout& layout, const SampleOptions& options, const SampleChoice& choice) {
  Indices all;
  for (std::size_t index = 0; index < layout.variables.size(); ++index) {
    if (layout.variables[index].holds_bits) all.push_back(index);
  }
  Indices inputs = layout.listed(choice.shares_options ? "" : options.inputs, "inputs");
  Indices outputs = layout.listed(choice.shares_options ? "" : options.outputs, "outputs");
  if (!choice.like.empty()) {
    const Matcher matcher(layout, all, choice);
    const std::size_t k = std::min<std::size_t>(choice.k.value_or(0), choice.like.size());
    if (inputs.empty()) inputs = matcher.find(0, k);
    if (outputs.empty()) outputs = matcher.find(k, choice.like.size());
  }
  Chosen chosen;
  for (const std::size_t index : complete_sides(layout, all, inputs, outputs, choice, chosen)) {
    const std::size_t bit = chosen.bits.size();
    Variable& variable = chosen.bits.emplace_back(layout.variables[index]);
    variable.column.position = std::ranges::lower_bound(all, index) - all.begin();
    variable.column.among = std::ssize(all);
    if (layout.counts) variable.column.counts = layout.counts->as_counts;
    if (bit < choice.like.size()) inherit(variable, choice.like[bit], visible_unit_name(bit, chosen.k));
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
    advice =
        fmt::format(". If the column holds counts, give {} {}", field_name("counts"), shell_word(variable.as_counts));
  }
  if (variable.looks_like_bits || fit.empty() || fit.size() > kMostListed) return advice;
  return advice + fmt::format(". To read only the columns of bits, give {} {}", field_name("outputs"),
                              shell_word(joined(fit, ",")));
}

}  // namespace beliefbench::samples

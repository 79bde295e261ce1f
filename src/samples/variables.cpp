#include "samples/variables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/text/parse.hpp"
#include "samples/records.hpp"

namespace beliefbench::samples {
namespace {

bool hints_at_counts(const std::string& name) {
  const std::string folded = fold_case(name);
  const auto has = [&](const char* part) { return folded.find(part) != std::string::npos; };
  return folded == "n" || folded == "p" ||
         std::ranges::any_of(std::array{"count", "freq", "shots", "occur", "weight", "prob", "proportion", "obs"}, has);
}

bool has_only(const Profile& profile, double first, double second) {
  return std::ranges::all_of(profile.values, [&](const auto& value) {
    return read_number(value.first) == first || read_number(value.first) == second;
  });
}

/// Numbers of 0 or more, as counts are.
bool holds_amounts(const Profile& profile) {
  return profile.filled > 0 && std::ranges::all_of(profile.values, [](const auto& value) {
           return read_grouped(value.first) || read_number(value.first) >= 0 || read_percentage(value.first) >= 0;
         });
}

bool could_be_bits(const Profile& profile) {
  return profile.of(CellKind::kNumber) + profile.of(CellKind::kBitString) == 0 &&
         (profile.values.size() <= 2 || profile.of(CellKind::kWord) == 0);
}

bool is_row_index(const CellTable& table, std::size_t cell, const std::string& name) {
  // Counts in memory, or from JSON, come with their patterns alone.
  if (table.origin == CellTable::kRows && table.names[cell].empty() && is_count_name(table.names.back())) return false;
  const Profile profile(table.head, cell);
  // 0, 1, 2, 3 or 1, 2, 3, 4 at least: anything shorter could be bits with one bad cell.
  std::size_t next = table.head.front().cell(cell) == "1" ? 1 : 0;
  const auto is_next = [&](const Row& row) { return row.cell(cell) == std::to_string(next++); };
  if (table.head.size() >= 4 && std::ranges::all_of(table.head, is_next)) return true;
  const std::set<std::string> index_names{"", "id", "index", "row", "#"};
  if (!table.has_header || !index_names.contains(fold_case(name))) return false;
  if (name.empty() && profile.of(CellKind::kBitString) == profile.filled) return false;
  // Beside nothing but counts, a short index is the pattern.
  const bool is_alone = cell + 2 == table.names.size() &&
                        (is_count_name(table.names.back()) || !could_be_bits(Profile(table.head, cell + 1)));
  return profile.values.size() > 2 || profile.of(CellKind::kNumber) > 0 || profile.values.contains("2") ||
         (name.empty() && profile.values.size() == table.head.size() && !is_alone && !table.names[cell + 1].empty());
}

void label_in_order(std::vector<Variable>& variables) {
  for (std::size_t index = 0; index < variables.size(); ++index) {
    const std::string& name = variables[index].column.name;
    variables[index].label = fmt::format("column {}{}", index + 1, name.empty() ? "" : " (" + shown(name) + ")");
  }
}

std::optional<std::size_t> find_counts(const Layout& layout, const CellTable& table, const std::string& counts,
                                       bool may_lack_counts) {
  if (counts == "none") return std::nullopt;
  std::vector<std::size_t> found;
  try {
    found = layout.listed(counts, "counts");
  } catch (const InputError&) {
    if (!may_lack_counts) throw;
  }
  // Only "count" is always the counts. A column "frequency" of bits or of words is a variable.
  for (const bool is_plain : {true, false}) {
    for (std::size_t index = 0, before = found.size(); index < layout.variables.size() && before == 0; ++index) {
      const Variable& variable = layout.variables[index];
      if (!is_count_name(variable.column.name) || is_plain != (fold_case(variable.column.name) == "count")) continue;
      const Profile profile(table.head, variable.cell);
      if (is_plain || profile.filled == 0 ||
          (profile.is_numeric() && !has_only(profile, 0, 1) && !has_only(profile, -1, 1)))
        found.push_back(index);
    }
  }
  if (found.size() > 1) {
    refuse_file(table.source,
                fmt::format("{} and {} could both be the counts; pick one with {}", layout.variables[found[0]].label,
                            layout.variables[found[1]].label, field_name("counts")));
  }
  return found.empty() ? std::nullopt : std::optional(found[0]);
}

// Beside columns of other kinds, 10 and 11 may well be counts. A leading zero, or other counts, show that they are not.
void split_bit_strings(Layout& layout, const CellTable& table) {
  std::vector<std::string> samples;
  std::vector<bool> is_certain;
  for (const Variable& variable : layout.variables) {
    const Profile profile(table.head, variable.cell);
    const auto is_string = [&](const Row& row) { return classify(row.cell(variable.cell)) == CellKind::kBitString; };
    const auto is_no_number = [&](const Row& row) {
      return is_string(row) && (row.cell(variable.cell)[0] == '0' || row.cell(variable.cell)[1] == ' ');
    };
    const std::size_t strings = variable.holds_bits ? profile.of(CellKind::kBitString) : 0;
    is_certain.push_back(std::ranges::any_of(table.head, is_no_number));
    const bool has_strings = strings > 0 && (is_certain.back() || layout.variables.size() == 1
                                                 ? 2 * strings >= profile.filled
                                                 : strings == profile.filled && !hints_at_counts(variable.column.name));
    samples.emplace_back(has_strings ? std::ranges::find_if(table.head, is_string)->cell(variable.cell) : "");
  }
  const bool has_no_others =
      std::ranges::count(samples, "") == std::ranges::count(layout.variables, false, &Variable::holds_bits);
  std::vector<Variable> split;
  for (std::size_t index = 0; index < samples.size(); ++index) {
    const std::string& sample = is_certain[index] || layout.counts || has_no_others ? samples[index] : "";
    if (sample.empty()) split.push_back(layout.variables[index]);
    const std::size_t digits = sample.size() - std::ranges::count(sample, ' ');
    if (split.size() + digits > kMaxColumns)
      table.refuse(table.head.front().line,
                   fmt::format("the row has more bits than the limit of {} columns", kMaxColumns));
    for (std::size_t offset = 0, digit = 0; offset < sample.size(); ++offset) {
      if (sample[offset] == ' ') continue;
      Variable& variable = split.emplace_back(layout.variables[index]);
      variable.column.part = fmt::format("digit {} of {}", ++digit, digits);
      variable.string_bytes = sample.size();
      variable.string_bits = digits;
      variable.offset = offset;
    }
  }
  layout.variables = std::move(split);
}

/// Whether a pattern comes twice in the columns whose values recur, and how often samples would make that happen.
std::pair<bool, double> repeats_beside(const Layout& layout, const CellTable& table, std::size_t cell) {
  const auto rows = static_cast<double>(table.head.size());
  std::vector<std::string> patterns(table.head.size());
  double expected = rows * (rows - 1) / 2;
  for (const Variable& variable : layout.variables) {
    if (!variable.holds_bits || variable.cell == cell) continue;
    std::map<std::string_view, double> shares;
    for (const Row& row : table.head) shares[variable.in(row.cell(variable.cell))] += 1 / rows;
    if (shares.size() > 2 && 2 * shares.size() > table.head.size()) continue;
    for (std::size_t index = 0; index < patterns.size(); ++index)
      patterns[index].append(variable.in(table.head[index].cell(variable.cell))) += '\n';
    double chance_alike = 0;
    for (const auto& share : shares) chance_alike += share.second * share.second;
    expected *= chance_alike;
  }
  return {patterns[0].empty() || std::set(patterns.begin(), patterns.end()).size() < patterns.size(), expected};
}

/// Marks the columns that hold no bits, and finds one that makes the table look like a table of counts.
void look_for_counts(Layout& layout, const CellTable& table, bool may_have_counts) {
  constexpr std::size_t kFewRows = 30;  // Too few to tell by the patterns that are absent.
  std::vector<Variable*> candidates;
  std::size_t beyond_bits = 0;
  for (Variable& variable : layout.variables) {
    if (!variable.holds_bits || variable.string_bytes > 0) continue;
    const Profile profile(table.head, variable.cell);
    variable.looks_like_bits = could_be_bits(profile);
    variable.may_be_counts =
        may_have_counts && holds_amounts(profile) && (!has_only(profile, 0, 1) || is_count_name(variable.column.name));
    beyond_bits += variable.may_be_counts ? 1 : 0;
    if (variable.may_be_counts) candidates.push_back(&variable);
  }
  // Counts mostly come last. A wide file of measurements is no table of counts, and would take long to rule out.
  std::ranges::reverse(candidates);
  std::stable_partition(candidates.begin(), candidates.end(),
                        [](const Variable* each) { return hints_at_counts(each->column.name); });
  candidates.resize(std::min<std::size_t>(candidates.size(), 8));
  for (const Variable* candidate : candidates) {
    if (candidate->looks_like_bits && beyond_bits > 1) continue;
    const auto [repeats, expected] = repeats_beside(layout, table, candidate->cell);
    const bool is_hinted = hints_at_counts(candidate->column.name);
    const bool is_plausible =
        is_hinted ||
        (!candidate->looks_like_bits && (!table.has_header || table.head.size() < kFewRows || table.names.size() == 2));
    if (!repeats && table.head.size() > 1 && (is_plausible || expected >= 1.5)) {
      layout.likely_counts = *candidate;
      return;
    }
    if (is_hinted)
      layout.warnings.push_back(fmt::format("each row counts once; if {} holds counts, give {} {}", candidate->label,
                                            field_name("counts"), shell_word(candidate->as_counts)));
  }
}

}  // namespace

// A number is always a position, even under a header of numbers, so that it means the same with and without one.
std::vector<std::size_t> Layout::listed(const std::string& list, const char* option) const {
  if (trim(list).empty()) return {};
  const bool is_one_name = list.find(',') != std::string::npos && !named(list).empty();
  const std::string place = fmt::format("{}: {}", source, field_name(option));
  std::vector<std::size_t> indices;
  for (const std::string& item : is_one_name ? std::vector{list} : split(list, ',')) {
    if (is_position(item)) {
      for (const std::int64_t number : parse_integer_list(item, place, 1, std::ssize(variables)))
        indices.push_back(number - 1);
      continue;
    }
    const std::vector<std::size_t> found = named(item);
    indices.insert(indices.end(), found.begin(), found.end());
    if (!found.empty()) continue;
    std::vector<std::string> names;
    for (const Variable& variable : variables) {
      if (variable.holds_bits && variable.offset == 0 && !variable.column.name.empty())
        names.push_back(variable.column.name);
    }
    refuse_file(place, names.empty()
                           ? fmt::format("there is no header to find {} in; pick columns by number from 1", shown(item))
                           : unknown_name_message("column", item, names));
  }
  return indices;
}

// All digits of a bit string share its name. Case counts only where it tells columns apart.
std::vector<std::size_t> Layout::named(const std::string& name) const {
  std::vector<std::size_t> found;
  if (const auto alike = by_folded_name_.find(fold_case(name)); alike != by_folded_name_.end()) found = alike->second;
  const auto is_inexact = [&](std::size_t index) { return variables[index].column.name != name; };
  if (!std::ranges::all_of(found, is_inexact)) std::erase_if(found, is_inexact);
  if (!found.empty() && variables[found.front()].cell != variables[found.back()].cell) {
    refuse_file(source, fmt::format("columns {} and {} are both named {}; pick one by its number", found.front() + 1,
                                    found.back() + 1, shown(name)));
  }
  return found;
}

void Layout::index_variables() {
  label_in_order(variables);
  by_folded_name_.clear();
  for (std::size_t index = 0; index < variables.size(); ++index) {
    const std::string& name = variables[index].column.name;
    if (!name.empty()) by_folded_name_[fold_case(name)].push_back(index);
  }
}

Layout::Layout(const CellTable& table, const std::string& counts_option, bool may_lack_counts) : source(table.source) {
  for (std::size_t cell = 0; cell < table.names.size(); ++cell) {
    // What pandas and readr call an index that they read without knowing it.
    const bool is_unnamed = table.names[cell].starts_with("Unnamed: ") || table.names[cell] == "...1";
    const std::string name = is_unnamed ? "" : table.names[cell];
    if (name.empty() && std::ranges::all_of(table.head, [&](const Row& row) { return row.cell(cell).empty(); })) {
      blank_cells.push_back(cell);
      if (!table.has_header)
        warnings.push_back(fmt::format("cell {} of each row is empty, and is not a column", cell + 1));
      continue;
    }
    const bool is_index = cell == blank_cells.size() && cell + 1 < table.names.size() && !is_count_name(name) &&
                          (name.empty() || fold_case(name) != fold_case(counts_option)) &&
                          is_row_index(table, cell, name);
    if (is_index) {
      warnings.push_back(name.empty() ? "the first column is a row index, and is neither read nor numbered"
                                      : fmt::format("the column {} is a row index, and is not read", shown(name)));
    }
    if (is_index && name.empty()) continue;
    variables.push_back({.column = {.name = name, .part = {}}, .cell = cell, .holds_bits = !is_index});
    variables.back().as_counts = name.empty() || is_position(name) ? std::to_string(variables.size()) : name;
  }
  index_variables();
  if (const std::optional<std::size_t> index = find_counts(*this, table, counts_option, may_lack_counts)) {
    variables[*index].holds_bits = false;
    counts = variables[*index];
  }
  split_bit_strings(*this, table);
  index_variables();
  if (counts && counts_option.empty() && fold_case(counts->column.name).starts_with("freq") &&
      repeats_beside(*this, table, counts->cell).first) {
    refuse_file(source,
                fmt::format("patterns repeat, so {1} may hold counts or a measurement; give {0} {2} if it holds "
                            "counts, or {0} none if each row is one sample",
                            field_name("counts"), counts->label, shell_word(counts->as_counts)));
  }
  look_for_counts(*this, table, !counts && counts_option != "none");
}

}  // namespace beliefbench::samples

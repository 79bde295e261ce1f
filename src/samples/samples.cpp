#include "beliefbench/samples/samples.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "samples/bit_coder.hpp"
#include "samples/choose.hpp"
#include "samples/row_index.hpp"
#include "system/input_file.hpp"
#include "text/flags.hpp"

namespace beliefbench {
namespace samples {
namespace {

using Cells = std::span<const std::string_view>;

/// The point or comma that some count, such as 0.5 or 12,25, shows to be a decimal mark.
std::optional<char> decimal_mark_in(const CellTable& table, std::size_t cell) {
  if (table.origin == CellTable::kRows) return '.';
  for (const Row& row : table.head) {
    const std::string_view count = row.cell(cell);
    const std::size_t mark = count.find_first_of(".,");
    if (mark != std::string_view::npos && read_number(count) && !read_grouped(count)) return count[mark];
  }
  return std::nullopt;
}

/// One pass over the rows.
class Tally {
 public:
  Tally(const CellTable& table, const Layout& layout, Chosen chosen, bool drops_incomplete, bool keeps_rows)
      : table_(table),
        layout_(layout),
        bits_(std::move(chosen.bits)),
        drops_incomplete_(drops_incomplete),
        keeps_rows_(keeps_rows) {
    samples_.k = chosen.k;
    samples_.surplus_outputs = chosen.surplus_outputs;
    for (const Variable& variable : bits_) {
      const auto is_bit = [&](const Row& row) {
        const CellKind kind = classify(row.cell(variable.cell));
        return kind == CellKind::kNumeral || kind == CellKind::kBitWord;
      };
      BitCoder& coder = coders_.emplace_back(std::ranges::any_of(table.head, is_bit));
      if (variable.coding) coder.settle(*variable.coding);
      samples_.columns.push_back(variable.column);
    }
    pattern_.resize(samples_.row_bytes());
    if (layout.counts) decimal_mark_ = decimal_mark_in(table, layout.counts->cell);
  }

  Samples run() && {
    std::vector<std::string> warnings = table_.warnings;
    warnings.insert(warnings.end(), layout_.warnings.begin(), layout_.warnings.end());
    try {
      table_.visit_rows(
          [&](std::size_t line, Cells cells) { ++(add_row(line, cells) ? samples_.rows_read : dropped_); }, warnings);
      if (!(total_ > 0))
        refuse_file(table_.source, samples_.rows_read == 0 ? "has no samples: every row is incomplete"
                                                           : "has no samples: every count is 0");
      turn_slots_into_bits(warnings);
    } catch (const CellError& error) {
      const Row& top = table_.head.front();
      const bool may_be_header = table_.origin == CellTable::kLines && !table_.has_header &&
                                 (error.line == top.line || (top.cell(0) == "0" && top.cell(1) == "1"));
      table_.refuse(
          error.line,
          fmt::format("{}: {}{}{}", bits_[bit_].label, error.marked(), advice_on(layout_, bits_[bit_]),
                      may_be_header ? ". If the first row is a header, give " + field_name("header") + " yes" : ""));
    }
    if (dropped_ > 0) {
      warnings.push_back(fmt::format("dropped {} incomplete row(s) of {}, leaving {}", dropped_,
                                     dropped_ + samples_.rows_read, samples_.rows_read));
    }
    for (const std::string& warning : warnings)
      samples_.warnings.push_back(with_flags(InputError(table_.source + ": " + warning)));
    if (layout_.counts) samples_.counts_label = layout_.counts->label;
    return std::move(samples_);
  }

 private:
  // False if the row is dropped. Its other cells are still read, so that a bad one is reported.
  bool add_row(std::size_t line, Cells cells) {
    if (keeps_rows_) samples_.row_patterns.push_back(-1);
    const std::size_t width = table_.names.size();
    const auto is_filled = [&](std::size_t cell) { return cell < cells.size() && !cells[cell].empty(); };
    for (std::size_t cell = width; cell < cells.size(); ++cell) {
      if (is_filled(cell))
        table_.refuse(line, fmt::format("the row has {} cells, but the table has {} columns", cells.size(), width));
    }
    for (const std::size_t cell : layout_.blank_cells) {
      if (is_filled(cell))
        table_.refuse(line, shown(cells[cell]) + " stands in a column that has no name and starts empty");
    }
    if (cells.size() <= layout_.variables.back().cell)
      return drop(line, fmt::format("the row has {} cell(s), but the table has {} columns", cells.size(), width));

    bool is_complete = true;
    for (std::size_t bit = 0, byte = 0, bits = bits_.size(); bit < bits; ++bit) {
      const Variable& variable = bits_[bit];
      const std::string_view cell = cells[variable.cell];
      const bool is_plain =
          variable.string_bytes == 0 || (cell.size() == variable.string_bits && cell.size() == variable.string_bytes);
      int slot = is_plain ? coders_[bit].slot_of_known_digit(variable.in(cell)) : BitCoder::kMissing;
      if (slot == BitCoder::kMissing) slot = slot_in(bit_ = bit, cell, line);
      if (slot == BitCoder::kMissing) is_complete = drop(line, variable.label + " has a missing value");
      byte = (bit % 8 == 0 ? 0 : byte) | (slot & 1U) << (bit % 8);
      pattern_[bit / 8] = static_cast<char>(byte);
    }
    const std::optional<double> count = layout_.counts ? count_in(cells[layout_.counts->cell], line) : 1;
    if (!count) return drop(line, "the column of counts has a missing value");
    if (!is_complete) return false;
    if (!std::isfinite(total_ += *count)) table_.refuse(line, "the counts add up to more than a number can hold");
    if (*count == 0 && !keeps_rows_) return true;
    const std::size_t place = rows_.place_of(pattern_, samples_);
    samples_.counts[place] += *count;
    if (keeps_rows_) samples_.row_patterns.back() = static_cast<std::int64_t>(place);
    return true;
  }

  bool drop(std::size_t line, const std::string& cause) const {
    if (!drops_incomplete_) table_.refuse(line, cause + "; " + field_name("missing") + " drop drops incomplete rows");
    return false;
  }

  int slot_in(std::size_t bit, std::string_view cell, std::size_t line) {
    const Variable& variable = bits_[bit];
    const std::string_view text = variable.in(cell);
    const std::size_t spaces = variable.string_bytes - variable.string_bits;
    if (variable.string_bytes > 0 && (cell.size() != variable.string_bytes || text.find_first_not_of("01?") == 0 ||
                                      (spaces > 0 && std::cmp_not_equal(std::ranges::count(cell, ' '), spaces)))) {
      if (classify(cell) == CellKind::kMissing || cell == "None") return BitCoder::kMissing;
      table_.refuse(
          line, fmt::format("{} is not a string of {} bits, as other rows have", shown(cell), variable.string_bits));
    }
    return coders_[bit].slot_of(text, line);
  }

  std::optional<double> count_in(std::string_view cell, std::size_t line) const {
    std::optional<double> count = cell.ends_with('%') ? read_percentage(cell) : read_number(cell);
    if (const std::optional<double> grouped = read_grouped(cell)) {
      if (count && !decimal_mark_) {
        table_.refuse(
            line, fmt::format("the count {} is ambiguous: the mark could be decimal or between thousands; write {:.0f} "
                              "without it, or give a decimal count another number of digits",
                              shown(cell), *grouped));
      }
      if (!count || cell[cell.size() - 4] != decimal_mark_) count = grouped;
    }
    if (count >= 0 || cell == "None" || classify(cell) == CellKind::kMissing) return count;
    table_.refuse(line, "the count " + shown(cell) + " is not a number of 0 or more");
  }

  void turn_slots_into_bits(std::vector<std::string>& warnings) {
    BitCoder::complete_constant_columns(coders_);
    for (bit_ = 0; bit_ < bits_.size(); ++bit_) {
      const BitCoder& coder = coders_[bit_];
      const bool flips = coder.flips();
      for (std::size_t byte = bit_ / 8; flips && byte < samples_.packed.size(); byte += samples_.row_bytes())
        samples_.packed[byte] = static_cast<char>(samples_.packed[byte] ^ 1 << (bit_ % 8));
      auto& values = samples_.columns[bit_].values;
      if (!bits_[bit_].coding) values = coder.spellings();
      const std::string coding = fmt::format("{} = 0, {} = 1", values[0], values[1]);
      samples_.labels.push_back(bits_[bit_].label + ": " + coding);
      if (coder.needs_explaining()) warnings.push_back(bits_[bit_].label + " is coded " + coding);
    }
  }

  const CellTable& table_;
  const Layout& layout_;
  std::vector<Variable> bits_;
  bool drops_incomplete_;
  bool keeps_rows_;
  std::vector<BitCoder> coders_;
  std::optional<char> decimal_mark_;
  Samples samples_;
  RowIndex rows_;
  std::string pattern_;
  std::size_t bit_ = 0;  ///< The one at work, which a CellError is about.
  double total_ = 0;
  std::int64_t dropped_ = 0;
};

}  // namespace
}  // namespace samples

KernelShape sample_shape(const SampleSource& source, const SampleOptions& options, std::optional<int> k) {
  const samples::Layout layout(samples::open_cells(source, options.header), options.counts, false);
  const samples::Chosen chosen = samples::choose_columns(layout, options, {k});
  return {chosen.k, static_cast<int>(chosen.bits.size()) - chosen.k};
}

Samples read_samples(const SampleSource& source, const SampleOptions& options, const SampleChoice& choice) {
  const samples::CellTable table = samples::open_cells(source, options.header);
  // A number says nothing of a table whose columns have names.
  const bool recalls_counts = options.counts.empty() && !choice.like.empty() &&
                              !(table.has_header && samples::is_position(choice.like.front().counts));
  const samples::Layout layout(table, recalls_counts ? choice.like.front().counts : options.counts,
                               recalls_counts || choice.shares_options);
  samples::Chosen chosen = samples::choose_columns(layout, options, choice);
  samples::require_known_counts(layout, chosen);
  return samples::Tally(table, layout, std::move(chosen), options.missing == "drop", choice.keeps_rows).run();
}

State Samples::state(std::size_t row) const {
  State bits = 0;
  for (int column = 0; column < k + n(); ++column) bits |= bit(row, column) ? unit_mask(column) : 0;
  return bits;
}

Kernel count_patterns(const Samples& samples) {
  Kernel counts(samples.k, samples.n());
  for (std::size_t row = 0; row < samples.counts.size(); ++row) {
    const State state = samples.state(row);
    counts(state & (counts.rows() - 1), state >> samples.k) += samples.counts[row];
  }
  return counts;
}

}  // namespace beliefbench

#include "evaluation/wide/bit_rows.hpp"

#include <unordered_map>

namespace beliefbench::evaluation {

void StoredRows::append(BitRows rows, std::size_t row, std::size_t first) {
  const std::string_view source = rows.packed.substr(row * rows.row_bytes(), rows.row_bytes());
  const auto byte = [&](std::size_t at) { return at < source.size() ? static_cast<unsigned char>(source[at]) : 0U; };
  for (std::size_t column = 0; column < columns; column += 8) {
    const std::size_t at = (first + column) / 8;
    const unsigned mask = columns - column < 8 ? (1U << (columns - column)) - 1 : 0xFFU;
    packed.push_back(static_cast<char>(((byte(at) | byte(at + 1) << 8U) >> (first % 8)) & mask));
  }
}

void StoredRows::append(State state) {
  for (std::size_t column = 0; column < columns; column += 8) packed.push_back(static_cast<char>(state >> column));
}

StoredRows all_states(std::size_t width) {
  StoredRows rows{width};
  for (State state = 0; state >> width == 0; ++state) rows.append(state);
  return rows;
}

State state_of_row(BitRows rows, std::size_t row, std::size_t columns) {
  State state = 0;
  for (std::size_t column = 0; column < columns; ++column) state |= static_cast<State>(rows.bit(row, column)) << column;
  return state;
}

InputGroups::InputGroups(BitRows rows, std::size_t k) : inputs{k} {
  std::unordered_map<std::string, std::size_t> places;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    StoredRows input{k};
    input.append(rows, row, 0);
    const auto [place, is_new] = places.try_emplace(input.packed, members.size());
    if (is_new) {
      inputs.packed += input.packed;
      members.emplace_back();
    }
    members[place->second].push_back(row);
  }
}

}  // namespace beliefbench::evaluation

#pragma once

#include <string_view>
#include <vector>

#include "beliefbench/samples/samples.hpp"
#include "numerics/hash.hpp"

namespace beliefbench::samples {

/// Finds rows by their bits. With std::unordered_map, reading a file took twice as long.
class RowIndex {
 public:
  /// Adds the row with a count of 0 if it is new.
  std::size_t place_of(std::string_view row, Samples& samples) {
    std::size_t& slot = slot_of(row, samples);
    if (slot > 0) return slot - 1;
    samples.packed += row;
    samples.counts.push_back(0);
    slot = samples.counts.size();
    if (2 * samples.counts.size() > slots_.size()) {
      slots_.assign(2 * slots_.size(), 0);
      for (std::size_t index = 0; index < samples.counts.size(); ++index)
        slot_of(row_at(index, samples), samples) = index + 1;
    }
    return samples.counts.size() - 1;
  }

 private:
  static std::string_view row_at(std::size_t index, const Samples& samples) {
    return {samples.packed.data() + index * samples.row_bytes(), samples.row_bytes()};
  }

  std::size_t& slot_of(std::string_view row, const Samples& samples) {
    for (std::size_t place = Hasher().add(row).value();; ++place) {
      std::size_t& slot = slots_[place & (slots_.size() - 1)];
      if (slot == 0 || row_at(slot - 1, samples) == row) return slot;
    }
  }

  std::vector<std::size_t> slots_ = std::vector<std::size_t>(64);  ///< Rows counted from 1, and 0 where there is none.
};

}  // namespace beliefbench::samples

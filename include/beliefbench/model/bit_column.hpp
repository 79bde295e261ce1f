#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace beliefbench {

/// What one bit stands for in a user's data: enough to find it, and to code it alike, in another file.
struct BitColumn {
  std::string name;  ///< Empty if the data gives none.
  std::string part;  ///< Such as "digit 2 of 5" within a bit string, or else empty.
  /// Its place, from 0, among all the columns of bits that the data had.
  std::int64_t position = 0;
  std::int64_t among = 0;
  /// How the bits 0 and 1 were written.
  std::array<std::string, 2> values = {"0", "1"};
  /// The name or number of the column that said how often each row came, if one did.
  std::string counts = {};

  bool operator==(const BitColumn&) const = default;
};

/// The k inputs and then the n outputs, each from bit 0 up.
using BitColumns = std::vector<BitColumn>;

}  // namespace beliefbench

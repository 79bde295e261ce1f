#pragma once

#include <bit>
#include <vector>

#include "beliefbench/model/kernel.hpp"

namespace beliefbench::constructions {

/// For bits = 2^t - 1: the 2^(bits - t) words, 0 among them, such that every other is next to exactly one.
inline std::vector<State> hamming_code(int bits) {
  std::vector<State> code;
  for (State word = 0; word < state_count(bits); ++word) {
    int syndrome = 0;
    for (State rest = word; rest != 0; rest &= rest - 1) syndrome ^= std::countr_zero(rest) + 1;
    if (syndrome == 0) code.push_back(word);
  }
  return code;
}

}  // namespace beliefbench::constructions

#pragma once

#include <cstddef>
#include <vector>

namespace beliefbench {

/// Asks for huge pages where the system has them. Memory that is not yet touched then takes far fewer page faults.
void advise_huge_pages(void* start, std::size_t bytes);

/// Makes `values` hold `count` zeros, in huge pages if it has to grow.
template <class Value>
void assign_zeros(std::vector<Value>& values, std::size_t count) {
  values.clear();
  if (count > values.capacity()) {
    values.reserve(count);
    advise_huge_pages(values.data(), count * sizeof(Value));
  }
  // Growing from empty zeroes by memset, which assign() does not.
  values.resize(count);
}

}  // namespace beliefbench

#include "numerics/huge_pages.hpp"

#include <sys/mman.h>

#include <cstdint>

namespace beliefbench {

void advise_huge_pages([[maybe_unused]] void* start, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t kHugePage = 1 << 21;
  const std::size_t skipped = (0 - reinterpret_cast<std::uintptr_t>(start)) % kHugePage;
  if (bytes < skipped + kHugePage) return;
  madvise(static_cast<char*>(start) + skipped, (bytes - skipped) / kHugePage * kHugePage, MADV_HUGEPAGE);
#endif
}

}  // namespace beliefbench

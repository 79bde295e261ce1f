#pragma once

#include <cstdint>
#include <span>

#include "beliefbench/constructions/registry.hpp"
#include "beliefbench/render/sheet.hpp"
#include "beliefbench/verification/verify.hpp"

namespace beliefbench {

/// A row for each bound at each size, with its source as a footnote. Throws TooLarge if the grid is too big to print.
Sheet bounds_sheet(const Registry& registry, std::span<const std::int64_t> ks, std::span<const std::int64_t> ns);

/// A row for each claim, with its witness as a footnote.
Sheet verification_sheet(std::span<const CheckedClaim> claims);

}  // namespace beliefbench

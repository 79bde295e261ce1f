#pragma once

#include <map>
#include <string>

namespace beliefbench::tracking {

/// What a figure is the sum of, such as each function's instructions.
using Parts = std::map<std::string, double>;

/// For Metric::text. A history keeps that for every commit, so it has only the largest parts, one to a line, and then
/// without a name the largest of the others.
std::string parts_as_text(const Parts& parts);

/// Such as "grew most: parse +1200, lookup +310", from two such texts. Empty if they tell of no growth.
std::string growth_note(const std::string& before, const std::string& after);

}  // namespace beliefbench::tracking

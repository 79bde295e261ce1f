#pragma once

#include <set>
#include <string>
#include <string_view>

namespace beliefbench {

/// Whether latex_with_formulas() would find one.
bool has_formula(std::string_view text);

/// As escape_latex(), but a formula among the words, in the notation that Sheet describes, is set as mathematics,
/// unless it overlaps one of the `verbatim` texts.
std::string latex_with_formulas(std::string_view text, const std::set<std::string>& verbatim = {});

}  // namespace beliefbench

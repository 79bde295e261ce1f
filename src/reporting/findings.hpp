#pragma once

#include <string>
#include <vector>

#include "beliefbench/render/page.hpp"
#include "reporting/digest.hpp"
#include "reporting/ranking.hpp"

namespace beliefbench::reporting {

/// Sentences on a study, each computed from its rows, and each claiming only what ranked rows show.

/// What was compared, what could not be if `with_caveats`, and who is best at what and at what price.
std::vector<Term> findings_of(const Ranking& ranking, bool with_caveats);

/// What was not ranked, and why. Each reason stands once.
std::vector<Term> caveats_of(const Ranking& ranking);

/// A line on what each construction is.
std::vector<Term> construction_terms(const Group& summaries);

/// "a", "a and b", "a, b and c"; a long list ends in a count.
std::string listed(std::vector<std::string> names);

}  // namespace beliefbench::reporting

#pragma once

#include "reporting/ranking.hpp"

namespace beliefbench::reporting {

/// Sentences on a study, each computed from its rows, and each claiming only what ranked rows show.

/// What was compared, what could not be if `with_caveats`, and who is best at what and at what price.
std::vector<Term> findings_of(const Ranking& ranking, bool with_caveats);

/// What was not ranked, and why. Each reason stands once.
std::vector<Term> caveats_of(const Ranking& ranking);

/// A line on what each construction is.
std::vector<Term> construction_terms(const Group& summaries);

/// Such as {"2 ok", "1 timeout"}, from a word for each thing. Empty words are not counted.
std::vector<std::string> tally(const std::vector<std::string>& words);

}  // namespace beliefbench::reporting

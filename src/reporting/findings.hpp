#pragma once

#include <array>
#include <string>
#include <vector>

#include "reporting/ranking.hpp"

namespace beliefbench::reporting {

/// Sentences on a study, each computed from its rows, and each claiming only what ranked rows show.

/// What was compared, what could not be if `with_caveats`, and who is best at what and at what price.
std::vector<Term> findings_of(const Ranking& ranking, bool with_caveats);

/// What was not ranked, and why. Each reason stands once.
std::vector<Term> caveats_of(const Ranking& ranking);

/// Empty, "not universal" or "not known to be universal".
std::string universality_of(const Summary& summary);

/// The formats that its weights had, which may differ with the seed.
std::string format_of(const Summary& rounded);

inline constexpr std::array kHardwareFormats{"float32", "float64"};
/// Whether its weights overflow that floating-point format.
bool overflows(const Summary& summary, const std::string& format);
/// "overflows"; "meets" or "misses" if it was evaluated in that format; or "in range". Empty if it was not measured.
std::string fit_in(const Summary& summary, const std::string& format);

/// A line on what each construction is.
std::vector<Term> construction_terms(const Group& summaries);

/// Such as {"2 ok", "1 timeout"}, from a word for each thing. Empty words are not counted.
std::vector<std::string> tally(const std::vector<std::string>& words);

}  // namespace beliefbench::reporting

#pragma once

#include "reporting/digest.hpp"

namespace beliefbench::reporting {

/// The notes under a table that are about all of it.

inline constexpr const char* kUpperLimitNote =
    "An error with < is an upper limit: it is too small for the evaluation to resolve.";

/// What the columns mean, where their headings do not say.
std::vector<std::string> column_notes(const std::vector<const ColumnSpec*>& columns, Format format);
/// That a study of the file lacks rows or shards.
std::vector<std::string> gap_notes(const Digest& digest);
/// Which constructions are conditioned joints and which feed-forward.
std::vector<std::string> kind_notes(const Group& summaries);
/// The `own` notes, those on kinds, and the machines, builds and versions of targets that the summaries come from.
std::vector<std::string> with_general_notes(const Group& summaries, std::vector<std::string> own);

}  // namespace beliefbench::reporting

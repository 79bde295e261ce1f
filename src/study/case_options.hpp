#pragma once

#include "beliefbench/constructions/construction.hpp"
#include "beliefbench/evaluation/evaluate.hpp"
#include "beliefbench/model/errors.hpp"
#include "beliefbench/results/results.hpp"
#include "beliefbench/text/parse.hpp"
#include "study/setting_specs.hpp"

namespace beliefbench {

/// What a row's settings ask of building and of evaluating, in a study and for a single network alike.

inline BuildOptions build_options_of(const Case& row) {
  BuildOptions options;
  options.tolerance = row.tolerance;
  options.seed = row.seed;
  options.max_bytes = static_cast<double>(row.max_memory);
  if (row.budget >= 0) options.budget = row.budget;
  if (!row.asked_sharpness.empty() && row.asked_sharpness != kAutoSharpness &&
      row.asked_sharpness != kMinimalSharpness) {
    options.sharpness = parse_positive(row.asked_sharpness, field_name("sharpness"));
  }
  return options;
}

inline EvaluationOptions evaluation_options_of(const Case& row) {
  return {parse_method(row.asked_method), row.resolution, static_cast<double>(row.max_memory), row.max_seconds};
}

/// Whether evaluation may be coarser than the row's resolution. The error against the target says nothing of what a
/// likelihood needs.
inline bool may_coarsen(const Case& row, bool has_held_out) {
  return row.resolution_is_auto == 1 && !has_held_out;
}

inline NetworkKind network_kind(bool joint) {
  return joint ? NetworkKind::kJoint : NetworkKind::kFeedForward;
}

inline void add_remark(Outcome& found, const std::string& text) {
  if (!text.empty()) found.message += (found.message.empty() ? "" : "; ") + text;
}

/// The share of the time limit that a search may use. The rest is left for building and evaluating what it found.
inline constexpr double kSearchShare = 0.8;

}  // namespace beliefbench

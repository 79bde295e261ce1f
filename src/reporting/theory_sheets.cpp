#include "beliefbench/reporting/theory_sheets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/verification/bounds.hpp"
#include "reporting/cells.hpp"

namespace beliefbench {
namespace {

SheetCell exact_count_cell(const std::optional<Count>& count) {
  return count ? SheetCell::big_integer(count->to_string()) : SheetCell::missing();
}

}  // namespace

Sheet bounds_sheet(const Registry& registry, std::span<const std::int64_t> ks, std::span<const std::int64_t> ns) {
  constexpr std::size_t kMaxSizes = 20'000;
  if (ks.size() * ns.size() > kMaxSizes) {
    throw TooLarge(fmt::format("{} and {} make {} sizes, but at most {} are allowed", field_name("n"), field_name("k"),
                               ks.size() * ns.size(), kMaxSizes));
  }
  Sheet sheet{"Sizes of universal approximators, in closed form"};
  sheet.columns = {{.name = "k", .is_key = true},
                   {.name = "n", .is_key = true},
                   {.name = "name", .is_key = true},
                   {"kind"},
                   {"layers"},
                   {"max_width", "width"},
                   {"hidden_units", "hidden units"},
                   {"parameters"},
                   {"parameter_ratio", "per dimension"},
                   {"measure", "on", "lower bound"},
                   {"lower_bound", "value", "lower bound"},
                   {"ratio", "ratio", "lower bound"}};
  sheet.has_formulas = true;
  sheet.notes = {
      "A bound on layers is for the row's own width. A size that is not enough for every kernel has no ratios."};
  for (const std::int64_t k : ks) {
    for (const std::int64_t n : ns) {
      if (!sheet.rows.empty()) sheet.breaks.insert(sheet.rows.size());
      for (const Bound& bound : bounds_at(registry, static_cast<int>(k), static_cast<int>(n))) {
        sheet.rows.push_back({SheetCell::integer(k), SheetCell::integer(n),
                              SheetCell::text(bound.name).with_note(sheet.footnote(bound.source)),
                              SheetCell::text(bound.kind), exact_count_cell(bound.layers),
                              exact_count_cell(bound.max_width), exact_count_cell(bound.hidden_units),
                              exact_count_cell(bound.parameters), SheetCell::real(bound.parameter_ratio.value_or(NAN)),
                              reporting::words_cell(bound.measure), exact_count_cell(bound.lower_bound),
                              SheetCell::real(bound.ratio.value_or(NAN))});
      }
    }
  }
  return sheet;
}

Sheet verification_sheet(std::span<const CheckedClaim> claims) {
  Sheet sheet{"The papers' results, checked"};
  sheet.columns = {{.name = "paper", .is_key = true},
                   {.name = "result", .is_key = true},
                   {"verdict"},
                   {"claim"},
                   {"sizes", "sizes tried"},
                   {"worst"},
                   {"figure"}};
  sheet.has_formulas = true;
  for (const CheckedClaim& claim : claims) {
    const Evidence& evidence = claim.evidence;
    if (!sheet.rows.empty() && sheet.rows.back().front().exact != claim.paper) sheet.breaks.insert(sheet.rows.size());
    SheetCell verdict = SheetCell::text(std::string(verdict_name(evidence.verdict)));
    if (!evidence.witness.empty()) verdict = verdict.with_note(sheet.footnote(evidence.witness));
    if (!claim.as_documented()) {
      verdict = verdict.with_note(
          sheet.footnote(fmt::format("the documented verdict is {}", verdict_name(claim.documented))));
    }
    sheet.rows.push_back({SheetCell::text(claim.paper), SheetCell::text(claim.result), verdict,
                          SheetCell::formula(claim.claim),
                          evidence.sizes.empty() ? SheetCell::missing() : SheetCell::formula(evidence.sizes),
                          SheetCell::real(evidence.worst), reporting::words_cell(evidence.figure)});
  }
  sheet.notes = {fmt::format(
      "{} of {} verdicts are the documented ones. Confirmed means that the claim held at the sizes tried, to "
      "within {}; that is evidence, not proof.",
      std::ranges::count_if(claims, &CheckedClaim::as_documented), claims.size(), kVerifyTolerance)};
  return sheet;
}

}  // namespace beliefbench

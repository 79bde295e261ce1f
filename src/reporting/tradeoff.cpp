#include "reporting/tradeoff.hpp"

#include <cmath>

#include "reporting/notes.hpp"
#include "reporting/tabulator.hpp"
#include "reporting/views.hpp"

namespace beliefbench::reporting {
namespace {

std::string why_cut_short(const Group& summaries) {
  for (const Summary* summary : summaries) {
    for (const Rows& rows : {summary->rows, summary->unmeasured_rows}) {
      const auto cut = std::ranges::find_if(rows, [](const ResultRow* row) {
        return row->status == Status::kTimeout || row->status == Status::kTooLarge ||
               row->cut_short_by != SearchLimit::kNone;
      });
      if (cut == rows.end()) continue;
      return describe(summary->keys, {kConstruction, kBudget}) + ": " +
             ((*cut)->message.empty() ? name_of((*cut)->status) : (*cut)->message);
    }
  }
  return "";
}

TradeoffCurve tradeoff_curve(const Group& summaries, const Keys& telling_keys) {
  const ResultRow& row = summaries.front()->worst;
  const std::string conditions = describe(summaries.front()->keys, telling_keys);
  TradeoffCurve curve{(row.searches == 1 ? "fitted " : "") + row.construction.substr(0, row.construction.find(':')) +
                          (conditions.empty() ? "" : " (" + conditions + ")"),
                      summaries, why_cut_short(summaries)};
  std::ranges::stable_sort(curve.points, {}, [](const Summary* each) {
    if (each->worst.status == Status::kUnsupported) return 0.0;
    return each->measured() ? std::fmin(each->median(column::parameters), HUGE_VAL) : HUGE_VAL;
  });
  return curve;
}

}  // namespace

std::vector<Group> problems_of(const Digest& digest, bool trading_off) {
  return those_that(group_by(digest.summaries, kProblemKeys), [&](const Group& problem) {
    return std::ranges::any_of(problem, &Summary::trades_off) == trading_off;
  });
}

std::vector<TradeoffCurve> tradeoff_curves(const Group& problem) {
  std::map<std::size_t, Group> families;
  for (const Summary* each : problem) families[each->digest.colour_of(each->worst.construction)].push_back(each);
  std::vector<TradeoffCurve> curves;
  for (const auto& [colour, family] : families) {
    const Keys telling_keys = without(varying_keys(family), {kConstruction, kBudget});
    for (const Group& alike : group_by(family, telling_keys)) curves.push_back(tradeoff_curve(alike, telling_keys));
  }
  return curves;
}

std::set<const Summary*> pareto_front(const Group& problem, const ColumnSpec& column) {
  std::multimap<std::pair<double, double>, const Summary*> by_size_and_loss;
  for (const Summary* each : those_that(problem, &Summary::ranked)) {
    const std::pair place(each->median(column::parameters), each->loss(column));
    if (place.first >= 0 && std::isfinite(place.second)) by_size_and_loss.emplace(place, each);
  }
  std::set<const Summary*> front;
  std::pair best(HUGE_VAL, HUGE_VAL);
  for (const auto& [place, summary] : by_size_and_loss) {
    if (place.second < best.second) best = place;
    if (place == best) front.insert(summary);
  }
  return front;
}

bool are_wide(const Group& summaries) {
  const Group measured = those_that(summaries, &Summary::measured);
  return !measured.empty() && std::ranges::all_of(measured, &Summary::is_wide);
}

std::string tradeoff_title(const Group& summaries) {
  return are_wide(summaries) ? "Likelihood against parameters" : "Error against parameters";
}

Sheet pareto_sheet(const Digest& digest, const TableOptions& options) {
  using column::error_tv, column::test_log_likelihood;
  const std::vector<Group> problems = problems_of(digest, true);
  Group summaries;
  for (const Group& problem : problems) append(summaries, problem);
  const bool for_programs = is_for_programs(options.format);
  const bool tested = for_programs || std::ranges::any_of(summaries, [](const Summary* each) {
                        return !each->worst.test_hash.empty();
                      });
  std::vector columns{&column::parameters, &error_tv, &column::error_kl, &column::seconds};
  const bool shows_errors = for_programs || !are_wide(summaries);
  if (!shows_errors) columns = {&column::parameters, &column::seconds};
  const bool has_wide = std::ranges::any_of(summaries, &Summary::is_wide);
  if (has_wide) columns.insert(columns.end() - 1, &column::train_log_likelihood);
  if (tested) columns.insert(columns.end() - 1, &test_log_likelihood);
  if (has_wide) columns.insert(columns.end() - 1, &column::log_error_bound);

  Tabulator table(summaries, options, {kConstruction});
  for (const Group& problem : problems) {
    const std::set<const Summary*> error_front = pareto_front(problem, error_tv);
    const std::set<const Summary*> test_front = pareto_front(problem, test_log_likelihood);
    for (const TradeoffCurve& curve : tradeoff_curves(problem)) {
      table.add_break();
      for (const Summary* summary : curve.points) {
        table.start_row(*summary);
        table.note_size(*summary);
        if (!curve.cut_short.empty()) table.note("Cost cut this curve short at " + curve.cut_short);
        for (const ColumnSpec* each : columns) {
          SheetCell& cell = table.add_median(head_of(*each, options.format), summary, *each);
          if (each != columns[1]) continue;
          table.note_outcome(*summary);
          if (!summary->measured()) cell.shown = name_of(summary->worst.status);
        }
        const auto add_front = [&](const char* name, const ColumnSpec& figure, bool is_on) {
          const bool takes_part = summary->ranked() && !std::isnan(summary->median(figure));
          table.add({name, head_of(figure, Format::kText).heading, "Pareto front"},
                    takes_part ? SheetCell::boolean(is_on).shown_as(is_on ? "yes" : "") : SheetCell::missing());
        };
        if (shows_errors) add_front("on_error_front", error_tv, error_front.contains(summary));
        if (tested) add_front("on_test_front", test_log_likelihood, test_front.contains(summary));
        if (!for_programs) continue;
        table.add({"curve"}, SheetCell::text(curve.name));
        table.add({"cut_short"}, SheetCell::boolean(!curve.cut_short.empty()));
        table.add({"status"}, SheetCell::text(name_of(summary->worst.status)));
        table.add({"network_kind"}, SheetCell::text(name_of(summary->worst.network_kind)));
      }
    }
  }
  std::vector<std::string> notes = column_notes(columns, options.format);
  notes.emplace_back("On the front: no other network for this target is as small and as good, and better in one.");
  if (shows_errors)
    notes.emplace_back("With a budget, or fitted, a network is not expected to meet the tolerance, and is ranked.");
  return table.end(tradeoff_title(summaries), with_general_notes(summaries, notes));
}

}  // namespace beliefbench::reporting

#include "reporting/ranking.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>
#include <utility>

namespace beliefbench::reporting {

Group leaders(Group summaries, const ColumnSpec& column) {
  const auto loss = [&](const Summary* each) { return std::fmin(each->loss(column), HUGE_VAL); };
  std::ranges::stable_sort(summaries, {},
                           [&](auto* each) { return std::pair(loss(each), each->loss(column::parameters)); });
  const double least = loss(summaries.front());
  return those_that(summaries, [&](auto* each) { return loss(each) == least || loss(each) < (1 + kTie) * least; });
}

std::vector<ShapeContest> shape_contests(const Group& size) {
  using enum NetworkShape;
  constexpr std::array kTitles{std::pair(kOneHiddenLayer, "one hidden layer"), std::pair(kRbm, "RBM"),
                               std::pair(kDeepNarrow, "deep and narrow"), std::pair(kAnyWidth, "deep, any width")};
  const auto of_shape = [&](NetworkShape shape) {
    return those_that(size,
                      [&](auto* each) { return each->ranked() && each->is_universal() && each->worst.shape == shape; });
  };
  std::vector<ShapeContest> contests;
  for (const auto& [shape, title] : kTitles) {
    Group rivals = of_shape(shape);
    if (rivals.empty()) continue;
    const Group papers = those_that(rivals, [](const Summary* each) {
      return each->worst.size_origin == SizeOrigin::kPaper || each->worst.size_origin == SizeOrigin::kExtension;
    });
    if (shape == kAnyWidth) append(rivals, of_shape(kDeepNarrow));
    ShapeContest contest{shape, title, papers.empty() ? nullptr : leaders(papers, column::parameters).front(),
                         leaders(rivals, column::parameters)};
    std::ranges::stable_sort(contest.smallest, {}, [&](const Summary* each) { return each != contest.papers; });
    contests.push_back(std::move(contest));
  }
  return contests;
}

Ranking::Ranking(const Digest& of) : digest(of) {
  std::tuple<std::ptrdiff_t, bool, std::size_t, std::int64_t, std::int64_t> best{};
  for (const Group& alike : group_by(digest.exact, all_keys_but({kInputs, kOutputs, kConstruction}))) {
    const std::vector<Group> places = group_by(alike, {kInputs, kOutputs});
    for (const Group& size : places) {
      const ResultRow& row = size.front()->worst;
      const bool is_as_built = row.weight_bits < 0 && !(row.noise > 0);
      const std::tuple merit(std::ranges::count_if(size, &Summary::ranked), is_as_built, places.size(), row.n + row.k,
                             row.n);
      if (!headline.empty() && merit <= best) continue;
      best = merit;
      headline = size;
      series = alike;
    }
  }
  ranked = those_that(headline, &Summary::ranked);
  if (headline.empty()) return;
  sizes = {headline};
  const bool has_inputs = headline.front()->worst.k > 0;
  const std::vector<Group> others = those_that(group_by(series, {kInputs, kOutputs}), [&](const Group& size) {
    return (size.front()->worst.k > 0) != has_inputs && std::ranges::count_if(size, &Summary::ranked) > 1;
  });
  const auto fullness = [](const Group& size) {
    const ResultRow& row = size.front()->worst;
    return std::tuple(std::ranges::count_if(size, &Summary::ranked), row.n + row.k, std::min(row.n, row.k));
  };
  if (!others.empty()) sizes.insert(has_inputs ? sizes.begin() : sizes.end(), std::ranges::max(others, {}, fullness));
}

Group Ranking::fewest_bits(const Summary& at) const {
  const Keys same = all_keys_but({kConstruction, kPrecision});
  const Group rounded = those_that(digest.summaries, [&](const Summary* each) {
    return each->worst.total_bits > 0 && each->ranked() &&
           std::ranges::all_of(same, [&](Key key) { return each->keys[key] == at.keys[key]; });
  });
  return mapped(group_by(rounded, {kConstruction}), [](const Group& own) {
    return std::ranges::min(own, {}, [](const Summary* each) { return each->loss(column::total_bits); });
  });
}

}  // namespace beliefbench::reporting

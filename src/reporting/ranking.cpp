#include "reporting/ranking.hpp"

#include <tuple>

namespace beliefbench::reporting {

Ranking::Ranking(const Digest& of) : digest(of) {
  std::tuple<std::ptrdiff_t, bool, std::size_t, std::int64_t, std::int64_t> best{};
  for (const Group& alike : group_by(digest.exact, all_keys_but({kInputs, kOutputs, kConstruction}))) {
    const std::vector<Group> sizes = group_by(alike, {kInputs, kOutputs});
    for (const Group& size : sizes) {
      const ResultRow& row = size.front()->worst;
      const bool is_as_built = row.weight_bits < 0 && !(row.noise > 0);
      const std::tuple merit(std::ranges::count_if(size, &Summary::ranked), is_as_built, sizes.size(), row.n + row.k,
                             row.n);
      if (!headline.empty() && merit <= best) continue;
      best = merit;
      headline = size;
      series = alike;
    }
  }
  ranked = those_that(headline, &Summary::ranked);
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

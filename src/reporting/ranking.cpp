#include "reporting/ranking.hpp"

#include <algorithm>
#include <tuple>

namespace beliefbench::reporting {

Ranking::Ranking(const Digest& digest) : digest_(digest) {
  const Group exact = those_that(digest.summaries(), [](const Summary& each) { return !each.trades_off(); });
  std::tuple<std::size_t, bool, std::size_t, std::int64_t, std::int64_t> best{};
  for (const Group& series : group_ignoring(exact, {kInputs, kOutputs, kConstruction})) {
    const std::vector<Group> sizes = group_by(series, {kInputs, kOutputs});
    for (const Group& size : sizes) {
      const ResultRow& row = size.front()->worst;
      const Group ranked = ranked_among(size);
      const bool is_as_built = row.weight_bits < 0 && !(row.noise > 0);
      const auto merit = std::tuple(ranked.size(), is_as_built, sizes.size(), row.n + row.k, row.n);
      if (!headline_.empty() && merit <= best) continue;
      best = merit;
      headline_ = size;
      ranked_ = ranked;
      series_ = series;
    }
  }
}

Group Ranking::fewest_bits(const Summary& at) const {
  const Keys same = keys_except(all_keys(), {kConstruction, key_named("precision")});
  const Group rounded = those_that(digest_.summaries(), [&](const Summary& each) {
    return each.worst.total_bits > 0 && each.ranked() &&
           std::ranges::all_of(same, [&](Key key) { return each.setting[key] == at.setting[key]; });
  });
  Group fewest;
  for (const Group& own : group_by(rounded, {kConstruction})) {
    fewest.push_back(
        std::ranges::min(own, {}, [&](const Summary* each) { return digest_.spread(*each, "total_bits").median; }));
  }
  return fewest;
}

}  // namespace beliefbench::reporting

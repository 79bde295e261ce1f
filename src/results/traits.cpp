#include "results/traits.hpp"

#include <algorithm>
#include <tuple>

#include "beliefbench/constructions/registry.hpp"
#include "beliefbench/model/errors.hpp"

namespace beliefbench {

void record_counting_bound(const Blueprint& blueprint, Outcome& outcome) {
  outcome.counting_bound = blueprint.is_universal() ? BoundOfShape(blueprint.counting_bound) : NotUniversal();
}

void add_missing_traits(std::vector<ResultRow>& rows) {
  const Registry builtin = builtin_constructions();
  std::map<std::tuple<std::string, std::int64_t, std::int64_t>, Blueprint> blueprints;
  for (ResultRow& row : rows) {
    if (row.searches >= 0) continue;
    row.searches = row.construction.find(':') != std::string::npos ? 1 : 0;
    const auto [known, is_new] = blueprints.try_emplace({row.construction, row.k, row.n});
    try {
      const bool is_size = row.k >= 0 && row.n >= 1 && std::max(row.k, row.n) <= kMaxStudyBits;
      if (is_new && is_size)
        known->second = builtin.get(row.construction)->blueprint(static_cast<int>(row.k), static_cast<int>(row.n));
    } catch (const InputError&) {
      known->second.universal = row.searches == 0;
    }
    record_counting_bound(known->second, row);
  }
}

}  // namespace beliefbench

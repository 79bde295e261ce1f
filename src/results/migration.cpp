#include "results/migration.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "beliefbench/constructions/registry.hpp"
#include "results/record.hpp"

namespace beliefbench {

void migrate(std::vector<ResultRow>& rows) {
  const Registry builtin = builtin_constructions();
  std::map<std::tuple<std::string, std::int64_t, std::int64_t>, Blueprint> blueprints;
  std::map<std::string, std::int64_t> repetitions;
  for (ResultRow& row : rows) {
    if (row.case_id.empty()) {
      ResultRow asked;
      static_cast<Case&>(asked) = row;
      row.case_id = text_id(record_of(asked).line());
      if (row.repetition < 0) row.repetition = repetitions[row.case_id]++;
    }
    if (row.searches >= 0) continue;
    row.searches = row.construction.find(':') != std::string::npos ? 1 : 0;
    const auto [known, is_new] = blueprints.try_emplace({row.construction, row.k, row.n});
    Blueprint& blueprint = known->second;
    try {
      const bool is_size = row.k >= 0 && row.n >= 1 && std::max(row.k, row.n) <= kMaxStudyBits;
      if (is_new && is_size)
        blueprint = builtin.get(row.construction)->blueprint(static_cast<int>(row.k), static_cast<int>(row.n));
    } catch (const InputError&) {
      blueprint.universal = row.searches == 0;
    }
    row.counting_bound = blueprint.is_universal() ? BoundOfShape(blueprint.counting_bound) : NotUniversal();
  }
}

}  // namespace beliefbench

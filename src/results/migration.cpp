#include "results/migration.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "beliefbench/constructions/registry.hpp"
#include "beliefbench/model/precision.hpp"
#include "results/record.hpp"

namespace beliefbench {
namespace {

Blueprint blueprint_for(const ResultRow& row, const Registry& builtin) try {
  const bool is_size = row.k >= 0 && row.n >= 1 && std::max(row.k, row.n) <= kMaxStudyBits;
  return is_size ? builtin.get(row.construction)->blueprint(static_cast<int>(row.k), static_cast<int>(row.n))
                 : Blueprint();
} catch (const InputError&) {
  Blueprint blueprint;
  blueprint.universal = row.searches == 0;
  return blueprint;
}

}  // namespace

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
    if (row.precision == kMinimalPrecision && row.used_precision.empty()) {
      row.precision = kMinimalFixedPrecision;
      if (row.weight_bits > 0) row.used_precision = Precision{Precision::kFixed, row.weight_bits}.name();
    }
    if (row.shape) continue;
    const bool lacks_traits = row.searches < 0;
    if (lacks_traits) row.searches = row.construction.find(':') != std::string::npos ? 1 : 0;
    const auto [known, is_new] = blueprints.try_emplace({row.construction, row.k, row.n});
    Blueprint& blueprint = known->second;
    if (is_new) blueprint = blueprint_for(row, builtin);
    row.shape = blueprint.shape;
    if (row.budget < 0) row.credit = blueprint.credit;
    if (blueprint.origin == SizeOrigin::kUser && row.size_origin == SizeOrigin::kProject && row.searches == 0)
      row.size_origin = SizeOrigin::kUser;
    if (lacks_traits)
      row.counting_bound = blueprint.is_universal() ? BoundOfShape(blueprint.counting_bound) : NotUniversal();
  }
}

}  // namespace beliefbench

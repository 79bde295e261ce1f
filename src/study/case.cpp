#include "study/case.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/numerics/parallel.hpp"
#include "beliefbench/study/file_construction.hpp"
#include "beliefbench/text/parse.hpp"
#include "results/record.hpp"
#include "text/flags.hpp"

namespace beliefbench {
namespace {

/// Makes each construction once, and hashes it once: one may be a large file.
class ConstructionCache {
 public:
  struct Entry {
    std::shared_ptr<const Construction> construction;
    std::string hash;

    bool has_columns_at(KernelShape shape) const {
      return construction->only_shape() == shape && !construction->columns().empty();
    }
  };

  explicit ConstructionCache(const Registry& registry) : registry_(registry) {}

  const Entry& get(const std::string& name) {
    if (!entries_.contains(name)) {
      const std::shared_ptr<const Construction> construction = registry_.get(name);
      entries_[name] = {construction, construction->content_hash()};
    }
    return entries_[name];
  }

 private:
  const Registry& registry_;
  std::map<std::string, Entry> entries_;
};

/// The sizes of the grid's constructions that have only one.
std::vector<KernelShape> only_shapes(const Grid& grid, ConstructionCache& constructions) {
  std::vector<KernelShape> shapes;
  for (const std::string& name : grid.list<std::string>("construction")) {
    const std::optional<KernelShape> shape = constructions.get(name).construction->only_shape();
    if (shape && std::ranges::find(shapes, *shape) == shapes.end()) shapes.push_back(*shape);
  }
  return shapes;
}

std::vector<KernelShape> shapes_of(const Grid& grid, const TargetRequest& target, ConstructionCache& constructions) {
  if (!grid.was_given("n") && !grid.was_given("k")) {
    if (std::vector<KernelShape> shapes = only_shapes(grid, constructions); !shapes.empty()) return shapes;
  }
  const bool is_file = target_kind(target) != TargetKind::kGenerator;
  std::vector<std::int64_t> ks = grid.list<std::int64_t>("k");
  const std::vector<std::int64_t> given_ns = grid.list<std::int64_t>("n");
  if (ks.empty()) ks = {is_file ? own_shape(target)->k : 0};
  if (ks.size() * given_ns.size() > kMaxStudyCases) {
    throw InputError(fmt::format("the study has {} pairs of n and k, over the limit of {} cases",
                                 ks.size() * given_ns.size(), kMaxStudyCases));
  }
  std::vector<KernelShape> shapes;
  for (const std::int64_t k : ks) {
    std::vector<std::int64_t> ns = given_ns;
    if (ns.empty() && is_file) ns = {own_shape(target, static_cast<int>(k))->n};
    if (ns.empty()) ns = parse_integer_list("2..10", "n", 1, kMaxKernelBits);
    for (const std::int64_t n : ns) shapes.push_back({static_cast<int>(k), static_cast<int>(n)});
  }
  return shapes;
}

std::int64_t repetitions_of(const Grid& grid) {
  return grid.one<std::int64_t>("repetitions").value_or(1);
}

void check_study_size(const std::vector<Grid>& grids, ConstructionCache& constructions) {
  double cases = 0;
  double rows = 0;
  for (const Grid& grid : grids) {
    for (const TargetRequest& target : grid.targets()) {
      const double added =
          grid.combination_count() * static_cast<double>(shapes_of(grid, target, constructions).size());
      cases += added;
      rows += added * static_cast<double>(repetitions_of(grid));
    }
  }
  if (cases > kMaxStudyCases || rows > kMaxStudyRows) {
    throw InputError(fmt::format("the study has {:.0f} cases and {:.0f} rows, over the limit of {} cases and {} rows",
                                 cases, rows, kMaxStudyCases, kMaxStudyRows));
  }
}

/// Files hold this hash, so the first release's part of it never changes. Limits and the number of repetitions say how
/// hard to try, not what to measure, and are left out.
std::string id_of(const StudyCase& study_case) {
  const ResultRow& row = study_case.row;
  const bool is_file = row.construction.starts_with(kNetworkFilePrefix) && !row.construction_hash.empty();
  const std::string construction = (is_file ? std::string(kNetworkFilePrefix) : row.construction) +
                                   row.construction_hash.substr(0, row.construction_hash.find_last_not_of('?') + 1);
  std::string text = fmt::format(
      "{}\n{}\n{} {} {} {} {} {} {} {} {}\n{}\n{}\n{}", construction, study_case.data->identity, row.n, row.k, row.seed,
      row.tolerance, row.asked_sharpness, row.budget, row.threads, row.asked_method, row.resolution, row.test_hash,
      row.validation_hash, row.pseudocount_from_validation == 1 ? "chosen " + study_case.data->counts_hash : "");
  for (const SettingSpec* spec : identifying_settings()) {
    if (!spec->is_original() && !spec->is_usual_in(row))
      text += fmt::format("\n{}={}", spec->name, cell_text(spec->value_in(row)));
  }
  // The id without this is that of the earlier releases' search, which tried fixed point only.
  if (row.precision == kMinimalPrecision) text += " of any format";
  return text_id(text);
}

bool construction_searches(const Construction& construction, KernelShape shape) {
  try {
    return construction.blueprint(shape.k, shape.n).searches;
  } catch (const std::exception&) {
    return false;  // forecast() reports the error.
  }
}

StudyCase make_case(const ResultRow& settings, const Grid& grid, const TargetRequest& target, KernelShape shape,
                    const std::shared_ptr<const CaseData>& data, const ConstructionCache::Entry& construction) {
  StudyCase study_case;
  study_case.data = data;
  study_case.repetitions = repetitions_of(grid);
  ResultRow& row = study_case.row = settings;
  row.target = target.target;
  // A network file that is too wide for the default target needs none.
  if (!grid.was_given("target") && shape.k + shape.n > kMaxKernelBits && construction.construction->only_shape())
    row.target.clear();
  row.k = shape.k;
  row.n = shape.n;
  row.searches = construction_searches(*construction.construction, shape) ? 1 : 0;
  row.construction_hash = construction.hash;
  row.used_precision = row.precision;
  row.shape = NetworkShape::kOther;
  row.target_hash = data->target_hash;
  row.test_hash = data->test_hash;
  row.validation_hash = data->validation_hash;
  const bool has_samples = data->kind == TargetKind::kSampleFile;
  if (has_samples) row.pseudocount = target.pseudocount;
  row.pseudocount_from_validation =
      has_samples && grid.was_given("validation") && !grid.was_given("pseudocount") && row.searches == 0 ? 1 : 0;
  row.max_memory = std::max<std::int64_t>(row.max_memory / row.jobs, 1);
  study_case.portable_id = id_of(study_case);
  row.threads = row.threads < 0 ? std::max<std::int64_t>(thread_count() / row.jobs, 1)
                                : std::min<std::int64_t>(row.threads, thread_limit());
  row.case_id = id_of(study_case);
  return study_case;
}

/// Reads each file once for each size, however many grids use it.
class DataCache {
 public:
  explicit DataCache(WarningHandler warn) : warn_(std::move(warn)) {}

  /// `network` is null, or has columns that the samples are matched to.
  std::shared_ptr<const CaseData> get(TargetRequest target, KernelShape shape, const Grid& grid,
                                      const ConstructionCache::Entry* network) {
    if (network != nullptr) target.like = network->construction->columns();
    std::string key = fmt::format("{} {} {}", shape.k, shape.n, network != nullptr ? network->hash : "");
    for (const std::string& path : {target.target, grid.one("test").value_or(""), grid.one("validation").value_or("")})
      key += '\0' + path;
    for (const std::string& name : target_setting_names()) key += '\0' + get_target_setting(target, name);
    std::shared_ptr<const CaseData>& data = loaded_[key];
    if (data) return data;
    return data = load_case_data({grid, std::move(target), shape}, warn_);
  }

 private:
  WarningHandler warn_;
  std::map<std::string, std::shared_ptr<const CaseData>> loaded_;
};

}  // namespace

std::vector<StudyCase> list_cases(const std::vector<Grid>& grids, const Registry& registry,
                                  const WarningHandler& warn) {
  ConstructionCache constructions(registry);
  check_study_size(grids, constructions);
  const WarningHandler warn_once = [warn,
                                    warned = std::make_shared<std::set<std::string>>()](const std::string& warning) {
    if (warned->insert(warning).second) warn(warning);
  };
  DataCache cache(warn_once);
  std::vector<StudyCase> cases;
  std::map<std::string, std::size_t> positions;
  for (const Grid& grid : grids) {
    const std::vector<ResultRow> settings = grid.combinations();
    for (const TargetRequest& target : grid.targets()) {
      bool has_a_size = false;
      std::optional<Unsupported> refusal;
      for (const KernelShape shape : shapes_of(grid, target, constructions)) {
        // A network's rivals get the columns that it was made from, so that they are compared on one target.
        const ConstructionCache::Entry* rival = nullptr;
        for (const std::string& name : grid.list<std::string>("construction")) {
          if (rival == nullptr && constructions.get(name).has_columns_at(shape)) rival = &constructions.get(name);
        }
        const std::shared_ptr<const CaseData> shared = cache.get(target, shape, grid, rival);
        for (const ResultRow& row : settings) {
          const ConstructionCache::Entry& construction = constructions.get(row.construction);
          const std::shared_ptr<const CaseData> data =
              construction.has_columns_at(shape) ? cache.get(target, shape, grid, &construction) : shared;
          has_a_size = has_a_size || !data->unsupported;
          refusal = data->unsupported;
          if (row.threads > thread_limit())
            warn_once(fmt::format("OMP_THREAD_LIMIT allows {0} thread(s), so cases that ask for more run on {0}",
                                  thread_limit()));
          StudyCase added = make_case(row, grid, target, shape, data, construction);
          const auto [position, is_new] = positions.emplace(added.portable_id, cases.size());
          if (is_new) {
            cases.push_back(std::move(added));
            continue;
          }
          // A case that two grids share gets the more generous of each of their settings.
          StudyCase& known = cases[position->second];

          known.row.resolution_is_auto = std::min(known.row.resolution_is_auto, added.row.resolution_is_auto);
          known.repetitions = std::max(known.repetitions, added.repetitions);
          for (const SettingSpec& spec : setting_specs()) {
            if (spec.role == SettingSpec::kLimit)
              spec.set(known.row, std::max(spec.value_in(known.row), spec.value_in(added.row)));
          }
        }
      }
      // A gap in a grid is a row, but a file that fits none of it is a mistake.
      if (!has_a_size && refusal) throw InputError(refusal->marked());
    }
  }
  for (StudyCase& study_case : cases)
    forecast(study_case, *constructions.get(study_case.row.construction).construction);
  return cases;
}

void record_current_error(ResultRow& row) try { throw; } catch (const InputError& error) {
  const bool is_too_large = dynamic_cast<const TooLarge*>(&error) != nullptr;
  row.status = is_too_large                                          ? Status::kTooLarge
               : dynamic_cast<const Unsupported*>(&error) != nullptr ? Status::kUnsupported
                                                                     : Status::kFailed;
  row.message = with_flags(error);
} catch (const std::bad_alloc&) {
  row.status = Status::kTooLarge;
  row.message = "ran out of memory";
} catch (const std::exception& error) {
  row.status = Status::kFailed;
  row.message = error.what();
}

}  // namespace beliefbench

#pragma once

/// The columns of /results, in order. This one list makes the types of results.hpp and the file, and tells tables,
/// figures and comparisons what each column is. docs/results.md describes them for users.
///
/// CASE is what was asked, OUTCOME what was found, and ROW where the row came from. After its type and name, a column
/// may give any part of ColumnSpec, in column_spec.hpp. SETTING makes the column before it a setting, with a flag, a
/// study key, and a part in grids, case ids, case names and tables: see SettingSpec, in src/study/setting_specs.hpp.
// clang-format off
#define BELIEFBENCH_COLUMNS_AND_SETTINGS(CASE, OUTCOME, ROW, SETTING) \
  CASE(std::string, construction) \
  SETTING(construction, .name = "construction", .place = 0, .tasks = kRun | kBuild, .parse = constructions, \
      .fallback = joined(paper_constructions(), ","), .help = "A name, file:PATH for a network file, or all " \
      "(a study's default: the papers' five)") \
  CASE(std::string, target) \
  SETTING(target, .name = "target", .place = 1, .tasks = ~kHardest, .parse = targets, .fallback = "dirichlet", \
      .help = joined(generator_names()) + ", or a file of samples, counts or a kernel " \
      "(default: dirichlet, but none in eval)") \
  CASE(std::int64_t, n, .axis = "output bits n") \
  SETTING(n, .name = "n", .place = 2, .parse = integers(1, kMaxStudyBits), \
      .help = "Output bits (default: a file's or a network's own, and otherwise 2..10 in a study)") \
  CASE(std::int64_t, k, .axis = "input bits k") \
  SETTING(k, .name = "k", .place = 3, .parse = integers(0, kMaxStudyBits), \
      .help = "Input bits (default: a file's or a network's own, and otherwise 0)") \
  CASE(std::int64_t, seed) \
  SETTING(seed, .name = "seed", .place = 4, .role = kDraw, .parse = integers(0), .fallback = "1", \
      .help = "Seeds a generated target, noise, and the random starts of a fit") \
  CASE(double, tolerance) \
  SETTING(tolerance, .name = "tolerance", .place = 5, .tasks = kEvaluating, .parse = fraction, .fallback = "1e-6", \
      .help = "The total variation to build or round for, or at which a fit without validation stops") \
  OUTCOME(double, sharpness, .axis = "sharpness w") /* the w that was used */ \
  CASE(std::int64_t, budget) \
  SETTING(budget, .name = "budget", .place = 7, .tasks = kRun | kBuild, .parse = budgets, .fallback = "none", \
      .help = "The most parameters allowed") \
  CASE(std::int64_t, threads) \
  SETTING(threads, .name = "threads", .place = 10, .tasks = kEvaluating, .parse = integers(1, kMaxThreads), \
      .unnamed = "1", .help = "The number of threads (default: OpenMP's)") \
  ROW(std::int64_t, repetition) \
  ROW(std::int64_t, run) /* the row in /runs */ \
  CASE(std::string, case_id) \
  OUTCOME(std::string, target_hash) \
  OUTCOME(Status, status) \
  OUTCOME(std::string, message) \
  OUTCOME(std::int64_t, layers, .label = "layers", .better = kLower, .compared = kByDefault) \
  OUTCOME(std::int64_t, max_width, .label = "width", .better = kLower, .compared = kOnRequest, \
      .axis = "units in the widest layer") \
  OUTCOME(std::int64_t, hidden_units, .label = "hidden units", .better = kLower, .compared = kOnRequest) \
  OUTCOME(std::int64_t, parameters, .label = "parameters", .better = kLower, .compared = kByDefault, \
      .brief = "params") \
  OUTCOME(std::int64_t, nonzero_parameters, .label = "nonzero parameters", .better = kLower, .compared = kOnRequest) \
  OUTCOME(std::int64_t, free_parameters, .label = "free parameters", .better = kLower) \
  OUTCOME(std::int64_t, target_dimension, .axis = "lower bound") \
  OUTCOME(double, log2_max_weight, .label = "largest weight", .better = kLower, .brief = "max weight", \
      .axis = "log2 of the largest weight", .is_log2 = true) \
  OUTCOME(double, error_tv, .label = "error", .better = kLower, .noise = kRounding, .compared = kByDefault, \
      .bound = &column::error_bound, .axis = "error (total variation)", .meaning = "total variation in the worst row") \
  OUTCOME(double, error_tv_mean, .label = "mean error", .better = kLower, .noise = kRounding, .compared = kOnRequest, \
      .bound = &column::error_bound) \
  OUTCOME(double, error_kl, .label = "KL divergence", .better = kLower, .noise = kRounding, \
      .doubts = {&kErrorUnresolved, &kKlRestsOnDropped, &kKlNotGiven}, .brief = "KL") \
  OUTCOME(double, error_max_abs, .label = "worst entry", .better = kLower, .noise = kRounding, .compared = kOnRequest, \
      .bound = &column::error_bound) \
  OUTCOME(double, error_bound, .label = "error bound", .better = kLower, .noise = kRounding, .brief = "bound", \
      .meaning = "how far that can be off, proven", .digits = 2) \
  OUTCOME(std::string, method) /* those that did the work */ \
  OUTCOME(double, build_seconds, .label = "build time", .unit = kSeconds, .better = kLower, .noise = kTiming, \
      .compared = kByDefault, .doubts = {&kWaitedForCore, &kSharedMachine}, .brief = "build") \
  OUTCOME(double, eval_seconds, .label = "evaluation time", .unit = kSeconds, .better = kLower, .noise = kTiming, \
      .compared = kByDefault, .doubts = {&kWaitedForCore, &kSharedMachine}, .brief = "eval") \
  OUTCOME(double, cpu_seconds, .label = "CPU time", .unit = kSeconds, .better = kLower, .noise = kTiming, \
      .compared = kOnRequest, .doubts = {&kSharedMachine}, .brief = "CPU") \
  OUTCOME(std::int64_t, peak_bytes, .label = "peak memory", .unit = kBytes, .better = kLower, .noise = kMemory, \
      .compared = kByDefault, .brief = "memory") \
  OUTCOME(NetworkKind, network_kind) \
  OUTCOME(std::optional<SizeOrigin>, size_origin) \
  OUTCOME(std::string, size_note) \
  OUTCOME(std::string, parameter_formula) \
  CASE(std::string, asked_sharpness) \
  SETTING(asked_sharpness, .name = "sharpness", .place = 6, .tasks = kRun | kBuild, .parse = sharpnesses, \
      .fallback = "auto", .help = "How large the weights are: a unit that should be certain errs with probability " \
      "e^-w. w itself; minimal, the least that meets the tolerance; or auto, from the tolerance") \
  CASE(std::string, asked_method) \
  SETTING(asked_method, .name = "method", .place = 8, .tasks = kEvaluating, .parse = methods, .fallback = "auto", \
      .help = "How to evaluate: " + joined(method_names())) \
  CASE(double, resolution) \
  SETTING(resolution, .name = "resolution", .place = 9, .tasks = kEvaluating, .arity = kOne, .parse = resolution, \
      .fallback = "auto", .help = "The most mass that evaluation may drop from a row; or auto: 1e-12, but coarser " \
      "where that is costly and the error against the target is still clear to three digits") \
  CASE(double, max_seconds, .unit = kSeconds) \
  SETTING(max_seconds, .name = "max-seconds", .tasks = kEvaluating, .role = kLimit, .arity = kOne, .parse = positive, \
      .fallback = "600", .help = "The time limit, in a study for each repetition of a case") \
  CASE(std::int64_t, max_memory, .unit = kBytes) \
  SETTING(max_memory, .name = "max-memory", .tasks = kEvaluating, .role = kLimit, .arity = kOne, .parse = memory_size, \
      .fallback = "4GiB", .help = "The memory limit, in bytes or such as 512MiB") \
  OUTCOME(double, dropped_mass) \
  OUTCOME(std::int64_t, kl_rests_on_dropped) /* 1 or 0 */ \
  OUTCOME(double, pseudocount) /* the one that was used */ \
  OUTCOME(double, test_log_likelihood, .label = "test log-likelihood", .unit = "nats a sample", .better = kHigher, \
      .noise = kRounding, .featured = true, .doubts = {&kTestRestsOnDropped, &kTestNotGiven}, \
      .brief = "test LL", .digits = 5) \
  OUTCOME(std::int64_t, test_rests_on_dropped) \
  CASE(std::string, test_hash) \
  CASE(std::string, validation_hash) \
  CASE(std::int64_t, pseudocount_from_validation) /* 1 or 0 */ \
  OUTCOME(SearchLimit, cut_short_by) \
  CASE(std::int64_t, searches) /* 1 or 0 */ \
  OUTCOME(BoundOfShape, counting_bound) \
  OUTCOME(std::int64_t, waited_for_core) /* 1 or 0 */ \
  CASE(std::int64_t, resolution_is_auto) /* 1 or 0 */ \
  OUTCOME(double, used_resolution) \
  CASE(std::int64_t, jobs) \
  SETTING(jobs, .name = "jobs", .tasks = kRun, .role = kLimit, .arity = kOne, .parse = integers(1, kMaxThreads), \
      .fallback = "1", .help = "Cases side by side, which share out the default threads and the memory limit") \
  CASE(std::string, precision) \
  SETTING(precision, .name = "precision", .tasks = kRun | kBuild | kEval, .parse = precisions, .fallback = "exact", \
      .help = "Rounds every weight and bias: exact, float64, float32, float16, bfloat16, float:E:M for E " \
      "exponent and M fraction bits, fixed:B for B bits, minimal for the fewest bits among those that meet the " \
      "tolerance, or minimal-fixed for the least B") \
  CASE(double, noise) \
  SETTING(noise, .name = "noise", .tasks = kRun | kBuild | kEval, .parse = deviation, .fallback = "0", \
      .help = "The standard deviation of normal noise on every weight and bias, added before rounding") \
  OUTCOME(std::int64_t, weight_bits, .label = "bits per weight", .better = kLower, .compared = kByDefault, \
      .brief = "bits a weight") \
  OUTCOME(std::int64_t, total_bits, .label = "total bits", .better = kLower, .compared = kOnRequest) \
  CASE(std::string, construction_hash) /* of a network file or a Python function */ \
  OUTCOME(std::string, used_precision, .label = "format") \
  OUTCOME(std::optional<NetworkShape>, shape) \
  OUTCOME(std::string, credit) \
  OUTCOME(double, log_partition, .label = "log Z", .unit = "nats", .noise = kRounding, .digits = 8) \
  OUTCOME(double, log_error_bound, .label = "bound on logarithms", .unit = "nats", .better = kLower, \
      .noise = kRounding, .brief = "log bound", .meaning = "how far a log-likelihood or log Z can be off, proven", \
      .digits = 2) \
  OUTCOME(double, train_log_likelihood, .label = "training log-likelihood", .unit = "nats a sample", \
      .better = kHigher, .noise = kRounding, .featured = true, .brief = "train LL", .digits = 5)
// clang-format on

#define BELIEFBENCH_SKIP(...)
#define BELIEFBENCH_RESULT_COLUMNS(COLUMN) BELIEFBENCH_COLUMNS_AND_SETTINGS(COLUMN, COLUMN, COLUMN, BELIEFBENCH_SKIP)

#pragma once

/// The columns of /results, in order, and the settings that fill some of them. This one list makes ResultRow and the
/// file, and for a setting also its flag, its study key, and its part in grids, case ids, case names and tables.
/// docs/results.md describes each column, and SettingSpec in src/study/setting_specs.hpp each part of a setting.
// clang-format off
#define BELIEFBENCH_COLUMNS_AND_SETTINGS(INTEGER, REAL, TEXT, SETTING) \
  SETTING(TEXT, construction, .name = "construction", .place = 0, .tasks = kRun | kBuild, .parse = constructions, \
          .fallback = joined(paper_constructions(), ","), .help = "A name, file:PATH for a network file, or all " \
          "(a study's default: the papers' five)") \
  SETTING(TEXT, target, .name = "target", .place = 1, .parse = targets, .fallback = "dirichlet", \
          .help = joined(generator_names()) + ", or a file of samples, counts or a kernel " \
          "(default: dirichlet, but none in eval)") \
  SETTING(INTEGER, n, .name = "n", .place = 2, .parse = integers(1, kMaxStudyBits), \
          .help = "Output bits (default: a file's or a network's own, and otherwise 2..10 in a study)") \
  SETTING(INTEGER, k, .name = "k", .place = 3, .parse = integers(0, kMaxStudyBits), \
          .help = "Input bits (default: a file's or a network's own, and otherwise 0)") \
  SETTING(INTEGER, seed, .name = "seed", .place = 4, .role = kDraw, .parse = integers(0), .fallback = "1", \
          .help = "Seeds a generated target, noise, and the random starts of a fit") \
  SETTING(REAL, tolerance, .name = "tolerance", .place = 5, .tasks = kEvaluating, .parse = fraction, \
          .fallback = "1e-6", .help = "The total variation to build or round for, or at which a fit without " \
          "validation stops") \
  REAL(sharpness) /* the w that was used */ \
  SETTING(INTEGER, budget, .name = "budget", .place = 7, .tasks = kRun | kBuild, .parse = budgets, .fallback = "none", \
          .help = "The most parameters allowed") \
  SETTING(INTEGER, threads, .name = "threads", .place = 10, .tasks = kEvaluating, .parse = integers(1, kMaxThreads), \
          .unnamed = "1", .help = "The number of threads (default: OpenMP's)") \
  INTEGER(repetition) \
  INTEGER(run) /* the row in /runs */ \
  TEXT(case_id) \
  TEXT(target_hash) \
  TEXT(status) \
  TEXT(message) \
  INTEGER(layers) \
  INTEGER(max_width) \
  INTEGER(hidden_units) \
  INTEGER(parameters) \
  INTEGER(nonzero_parameters) \
  INTEGER(free_parameters) \
  INTEGER(target_dimension) \
  REAL(log2_max_weight) \
  REAL(error_tv) \
  REAL(error_tv_mean) \
  REAL(error_kl) \
  REAL(error_max_abs) \
  REAL(error_bound) \
  TEXT(method) /* those that did the work */ \
  REAL(build_seconds) \
  REAL(eval_seconds) \
  REAL(cpu_seconds) \
  INTEGER(peak_bytes) \
  TEXT(network_kind) /* "joint" (read by conditioning if k > 0) or "feed-forward" */ \
  TEXT(size_origin)  /* "paper", "extension", "project" or "refuted" */ \
  TEXT(size_note) \
  TEXT(parameter_formula) \
  SETTING(TEXT, asked_sharpness, .name = "sharpness", .place = 6, .tasks = kRun | kBuild, .parse = sharpnesses, \
          .fallback = "auto", .help = "How large the weights are: a unit that should be certain errs with probability " \
          "e^-w. w itself; minimal, the least that meets the tolerance; or auto, from the tolerance") \
  SETTING(TEXT, asked_method, .name = "method", .place = 8, .tasks = kEvaluating, .parse = methods, .fallback = "auto", \
          .help = "How to evaluate: " + joined(method_names())) \
  SETTING(REAL, resolution, .name = "resolution", .place = 9, .tasks = kEvaluating, .arity = kOne, .parse = resolution, \
          .fallback = "auto", .help = "The most mass that evaluation may drop from a row; or auto: 1e-12, but coarser " \
          "where that is costly and the error against the target is still clear to three digits") \
  SETTING(REAL, max_seconds, .name = "max-seconds", .tasks = kEvaluating, .role = kLimit, .arity = kOne, \
          .parse = positive, .fallback = "600", .help = "The time limit, in a study for each repetition of a case") \
  SETTING(INTEGER, max_memory, .name = "max-memory", .tasks = kEvaluating, .role = kLimit, .arity = kOne, \
          .parse = memory_size, .fallback = "4GiB", .help = "The memory limit, in bytes or such as 512MiB") \
  REAL(dropped_mass) \
  INTEGER(kl_rests_on_dropped) /* 1 or 0 */ \
  REAL(pseudocount)            /* the one that was used */ \
  REAL(test_log_likelihood)    /* nats a sample */ \
  INTEGER(test_rests_on_dropped) \
  TEXT(test_hash) \
  TEXT(validation_hash) \
  INTEGER(pseudocount_from_validation) /* 1 or 0 */ \
  TEXT(cut_short_by)                   /* "time", "iterations", "request", or empty */ \
  INTEGER(searches)                    /* 1 or 0 */ \
  TEXT(counting_bound)                 /* "none" if the construction is not universal */ \
  INTEGER(waited_for_core)             /* 1 or 0 */ \
  INTEGER(resolution_is_auto)          /* 1 or 0 */ \
  REAL(used_resolution) \
  SETTING(INTEGER, jobs, .name = "jobs", .tasks = kRun, .role = kLimit, .arity = kOne, \
          .parse = integers(1, kMaxThreads), .fallback = "1", \
          .help = "Cases side by side, which share out the default threads and the memory limit") \
  SETTING(TEXT, precision, .name = "precision", .tasks = kRun | kBuild | kEval, .parse = precisions, .fallback = "exact", \
          .help = "Rounds every weight and bias: exact, float64, float32, float16, bfloat16, fixed:B for B bits, or " \
          "minimal, the least B that meets the tolerance") \
  SETTING(REAL, noise, .name = "noise", .tasks = kRun | kBuild | kEval, .parse = deviation, .fallback = "0", \
          .help = "The standard deviation of normal noise on every weight and bias, added before rounding") \
  INTEGER(weight_bits) \
  INTEGER(total_bits) \
  TEXT(construction_hash) /* of a network file or a Python function */
// clang-format on

#define BELIEFBENCH_COLUMN_OF_SETTING(TYPE, name, ...) TYPE(name)
#define BELIEFBENCH_RESULT_COLUMNS(INTEGER, REAL, TEXT) \
  BELIEFBENCH_COLUMNS_AND_SETTINGS(INTEGER, REAL, TEXT, BELIEFBENCH_COLUMN_OF_SETTING)

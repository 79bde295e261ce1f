#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/model/kernel.hpp"
#include "beliefbench/study/target_source.hpp"
#include "study/grid.hpp"

namespace beliefbench {

/// One target at one size, with its held-out samples. A source without a name is not asked for.
struct DataRequest {
  DataRequest(const Grid& grid, TargetRequest of_target, KernelShape of_shape);

  TargetRequest target;
  KernelShape shape;
  SampleSource test;
  SampleSource validation;
  bool n_was_given;
  /// See SampleChoice::keeps_rows.
  bool keeps_test_rows = false;
};

/// What a case needs from files. Each is absent if there is no such file.
struct CaseInputs {
  std::optional<Kernel> target;    ///< A kernel file's.
  std::optional<Samples> samples;  ///< A sample file's.
  std::optional<Samples> test;
  std::optional<Samples> validation;
  BitColumns columns;  ///< Those of the samples.
};

CaseInputs read_inputs(const DataRequest& request, const WarningHandler& warn);

/// What a study knows of a request: read once, and shared by all the cases that use it.
struct CaseData {
  TargetKind kind = TargetKind::kGenerator;

  /// A generator's name, or a hash of what a file holds.
  std::string identity;
  std::string target_hash;  ///< Empty until a generator has run, or a large file has been read.
  std::string counts_hash;
  std::string test_hash;
  std::string validation_hash;
  /// Why a file has nothing of this size.
  std::optional<Unsupported> unsupported;
  std::function<CaseInputs()> read;

  /// Reads them at the first call.
  const CaseInputs& inputs() const { return held_ ? *held_ : held_.emplace(read()); }

 private:
  mutable std::optional<CaseInputs> held_;
};

/// Large kernels are left until a case needs them, so planning never holds one.
std::shared_ptr<const CaseData> load_case_data(const DataRequest& request, const WarningHandler& warn);

}  // namespace beliefbench

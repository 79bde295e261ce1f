#include "study/weight_format.hpp"

#include <utility>

#include "beliefbench/study/minimal_precision.hpp"
#include "study/case_options.hpp"

namespace beliefbench {

WeightFormat::WeightFormat(const Case& row)
    : row_(row),
      is_open_(searches_precision(row.precision)),
      precision_(is_open_ || row.precision.empty() ? Precision() : Precision::parse(row.precision)) {}

std::string WeightFormat::settle(const Network& network, const Kernel& target) {
  // It is only borrowed.
  std::shared_ptr<const Network> source(std::shared_ptr<const Network>(), &network);
  if (row_.noise > 0) source = with_noise(source, row_.noise, row_.seed);
  const EvaluationOptions evaluation = evaluation_options_of(row_);
  const bool coarsens = may_coarsen(row_, false);
  if (row_.precision == kMinimalPrecision) {
    precision_ = minimal_precision(source, target, row_.tolerance, evaluation, coarsens).value_or(Precision());
  } else if (const auto bits = minimal_bits(source, target, row_.tolerance, evaluation, coarsens)) {
    precision_ = Precision::fixed(*bits);
  }
  is_open_ = false;
  return precision_.bits > 0 ? "" : "no number of bits was found to meet the tolerance, so the weights are not rounded";
}

std::unique_ptr<Network> WeightFormat::apply(std::unique_ptr<Network> network) const {
  if (row_.noise > 0) network = with_noise(std::move(network), row_.noise, row_.seed);
  if (precision_.kind != Precision::kExact) network = rounded(std::move(network), precision_);
  return network;
}

std::int64_t WeightFormat::total_bits(std::int64_t parameters) const {
  return precision_.bits < 0 || parameters < 0 ? -1 : (Count(precision_.bits) * parameters).narrow();
}

}  // namespace beliefbench

#include "fitting/wide/sample_loss.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "beliefbench/numerics/parallel.hpp"
#include "fitting/architecture.hpp"
#include "fitting/wide/parts.hpp"
#include "fitting/wide/wide_kernels.hpp"
#include "numerics/checkpoint.hpp"

namespace beliefbench::fitting {
namespace {

constexpr std::size_t kRowsInTask = 512;

double inner_product_of(std::span<const double> left, std::span<const double> right) {
  return std::inner_product(left.begin(), left.end(), right.begin(), 0.0);
}

/// The mean over rows of the sum of their softpluses. Each logit is replaced by the derivative by it.
double mean_softplus(std::span<double> logits, std::span<const double> shares) {
  const std::size_t width = logits.size() / shares.size();
  std::vector<double> sums(block_count(shares.size(), kRowsInTask));
  parallel_blocks(shares.size(), kRowsInTask, [&](std::size_t begin, std::size_t end) {
    const std::span<double> own = logits.subspan(begin * width, (end - begin) * width);
    std::vector<double> softpluses(own.size());
    sigmoids_and_softpluses(own, softpluses.data());
    double sum = 0;
    for (std::size_t row = 0; row < end - begin; ++row) {
      const double share = shares[begin + row];
      sum += share * std::reduce(softpluses.data() + row * width, softpluses.data() + (row + 1) * width);
      for (double& slope : own.subspan(row * width, width)) slope *= share;
    }
    sums[begin / kRowsInTask] = sum;
  });
  return std::reduce(sums.begin(), sums.end());
}

}  // namespace

std::optional<std::size_t> summed_units(const Shape& shape) {
  const std::optional<Architecture> architecture = architecture_of(shape);
  if (!architecture || architecture->family == Architecture::kDbn) return std::nullopt;
  return architecture->size;
}

SampleLoss::SampleLoss(const Shape& shape, const SampleRows& training, const SampleRows* validation,
                       Checkpoint checkpoint)
    : k_(static_cast<std::size_t>(shape.k)),
      n_(static_cast<std::size_t>(shape.n)),
      m_(summed_units(shape).value()),
      power_(shape.rbm_hidden ? 1 : -1),
      training_(training),
      validation_(validation),
      checkpoint_(std::move(checkpoint)),
      sums_(m_) {
  const bool joint = power_ > 0;
  const std::size_t row = joint ? k_ + n_ : k_;
  for (std::size_t unit = 0; unit < m_; ++unit) places_.push_back(m_ * row + unit);
  for (std::size_t input = 0; input < k_; ++input) {
    for (std::size_t unit = 0; unit < m_; ++unit) places_.push_back(unit * row + input);
  }
  for (std::size_t output = 0; output < n_; ++output) {
    for (std::size_t unit = 0; unit < m_; ++unit)
      places_.push_back(joint ? unit * row + k_ + output : m_ * (k_ + 1 + output) + unit);
  }
  for (std::size_t output = 0; output < n_; ++output) places_.push_back(m_ * (k_ + n_ + 1) + (joint ? k_ : 0) + output);
  weights_.resize(places_.size());
}

SampleLoss::Weights SampleLoss::view(std::vector<double>& values) const {
  const std::span<double> all = values;
  return {all.first(m_), all.subspan(m_, k_ * m_), all.subspan((1 + k_) * m_, n_ * m_), all.last(n_)};
}

Figures SampleLoss::evaluate(std::span<const double> parameters, std::span<double> gradient) {
  const CheckpointScope scope(checkpoint_);
  for (std::size_t index = 0; index < places_.size(); ++index) weights_[index] = parameters[places_[index]];
  const Weights weights = view(weights_);
  find_logits(training_);
  const std::span<const double> shares = tilt_shares(training_);
  std::vector<double> centre(m_);
  add_matrix_product(factor_of(shares.data(), 1, shares.size()), factor_of(tilts().data(), shares.size(), m_),
                     centre.data());
  sums_.set({m_, n_, weights.outputs, {}, weights.output_biases}, power_, centre);

  Figures figures{-log_likelihood(training_) - training_.entropy};
  find_slopes();
  // The biases of an RBM's inputs do not bear on its kernel.
  std::ranges::fill(gradient, 0);
  for (std::size_t index = 0; index < places_.size(); ++index) gradient[places_[index]] = slopes_[index];
  if (validation_ != nullptr) {
    find_logits(*validation_);
    figures.validation_log_likelihood = log_likelihood(*validation_);
  }
  return figures;
}

void SampleLoss::find_logits(const SampleRows& rows) {
  const Weights weights = view(weights_);
  given_.resize(rows.input_shares.size() * m_);
  for (std::size_t at = 0; at < given_.size(); at += m_) std::ranges::copy(weights.hidden_biases, &given_[at]);
  rows.inputs.add_product(weights.from_inputs, m_, given_);
  full_.resize(rows.shares.size() * m_);
  for (std::size_t row = 0; row < rows.shares.size(); ++row)
    std::copy_n(given_.data() + rows.input_of[row] * m_, m_, full_.data() + row * m_);
  rows.outputs.add_product(weights.outputs, m_, full_);
}

double SampleLoss::log_likelihood(const SampleRows& rows) {
  logs_ = sums_.logs(tilts(), tilt_shares(rows).size());
  return inner_product_of(view(weights_).output_biases, rows.means) +
         power_ * (mean_softplus(closed_logits(), closed_shares(rows)) - inner_product_of(logs_, tilt_shares(rows)));
}

void SampleLoss::find_slopes() {
  slopes_.assign(places_.size(), 0);
  const Weights slopes = view(slopes_);
  // The power comes in twice here, and so cancels.
  sums_.differentiate(tilts(), tilt_shares(training_), logs_, std::span(slopes_).last(n_ * (m_ + 1)));
  for (std::size_t output = 0; output < n_; ++output) slopes.output_biases[output] -= training_.means[output];
  // In both shapes the loss falls with the term of f, and rises with that of g.
  for (std::size_t row = 0; row < training_.shares.size(); ++row) {
    double* own = full_.data() + row * m_;
    double* given = given_.data() + training_.input_of[row] * m_;
    for (std::size_t unit = 0; unit < m_; ++unit) own[unit] = -own[unit];
    for (std::size_t unit = 0; unit < m_; ++unit) given[unit] += own[unit];
  }
  training_.outputs.add_transposed_product(full_, m_, slopes.outputs);
  training_.inputs.add_transposed_product(given_, m_, slopes.from_inputs);
  add_parts(given_, slopes.hidden_biases);
}

EvaluationCost SampleLoss::cost(const Shape& shape, double rows) {
  const std::size_t bits = summed_units(shape).value();
  const auto m = static_cast<double>(bits);
  const double columns = static_cast<double>(shape.k) + shape.n;
  const double tilts = shape.rbm_hidden ? std::min(rows, std::exp2(shape.k)) : rows;
  const EvaluationCost terms = evaluation::StateWeights::cost(bits, static_cast<std::size_t>(shape.n));
  const double doubles = rows * (2 * m + 6) + columns * ((kMostParts + 3) * (m + 1) + 48.0 * thread_count());
  return {4 * terms.seconds + 2e-10 * (tilts * std::exp2(m) + rows * columns * m),
          terms.bytes + HiddenSums::bytes(bits, tilts) + sizeof(double) * doubles + rows * columns / 8};
}

}  // namespace beliefbench::fitting

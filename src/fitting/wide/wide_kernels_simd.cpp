#include "fitting/wide/wide_kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "fitting/wide/wide_kernels_simd.cpp"
#include <hwy/foreach_target.h>
// The dispatch header must come first.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace beliefbench::fitting::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using WideLanes = hn::CappedTag<double, 8>;
using Values = hn::Vec<WideLanes>;

template <class D>
HWY_INLINE void sigmoid_and_softplus(D d, double* logits, double* softpluses) {
  const auto logit = hn::LoadU(d, logits);
  const auto one = hn::Set(d, 1.0);
  // Stopping at e^-100 changes no sum, and keeps later products clear of subnormal numbers.
  const auto ratio = hn::Exp(d, hn::Max(hn::Neg(hn::Abs(logit)), hn::Set(d, -100.0)));
  const auto sum = hn::Add(one, ratio);
  hn::StoreU(hn::Div(hn::IfThenElse(hn::Lt(logit, hn::Zero(d)), ratio, one), sum), d, logits);
  hn::StoreU(hn::Add(hn::Max(logit, hn::Zero(d)), hn::Log(d, sum)), d, softpluses);
}

void sigmoids_and_softpluses(std::span<double> logits, double* softpluses) {
  const std::size_t lanes = hn::Lanes(WideLanes());
  std::size_t at = 0;
  for (; at + lanes <= logits.size(); at += lanes) sigmoid_and_softplus(WideLanes(), &logits[at], softpluses + at);
  for (; at < logits.size(); ++at) sigmoid_and_softplus(hn::CappedTag<double, 1>(), &logits[at], softpluses + at);
}

// Division is the slowest step, so two rows share one.
HWY_INLINE void add_pair(Values b, Values first_a, Values second_a, Values first_mass, Values second_mass,
                         Values& first_sum, Values& second_sum, Values& column) {
  const Values first = hn::Add(first_a, b);
  const Values second = hn::Add(second_a, b);
  const Values inverse = hn::Div(hn::Set(WideLanes(), 1.0), hn::Mul(first, second));
  const Values first_share = hn::Mul(hn::Mul(first_mass, second), inverse);
  const Values second_share = hn::Mul(hn::Mul(second_mass, first), inverse);
  first_sum = hn::MulAdd(first_share, b, first_sum);
  second_sum = hn::MulAdd(second_share, b, second_sum);
  column = hn::Add(column, hn::Add(first_share, second_share));
}

void add_slopes(std::span<const SlopeRow> rows, std::span<const double> b, double* columns) {
  const WideLanes d;
  for (std::size_t row = 0; row < rows.size(); row += kSlopeRows) {
    const SlopeRow r0 = rows[row], r1 = rows[row + 1], r2 = rows[row + 2], r3 = rows[row + 3];
    const Values a0 = hn::Set(d, r0.a), a1 = hn::Set(d, r1.a), a2 = hn::Set(d, r2.a), a3 = hn::Set(d, r3.a);
    Values s0 = hn::Zero(d), s1 = s0, s2 = s0, s3 = s0;
    for (std::size_t at = 0; at < b.size(); at += hn::Lanes(d)) {
      const Values own = hn::LoadU(d, &b[at]);
      Values column = hn::LoadU(d, columns + at);
      add_pair(own, a0, a1, hn::LoadU(d, r0.masses + at), hn::LoadU(d, r1.masses + at), s0, s1, column);
      add_pair(own, a2, a3, hn::LoadU(d, r2.masses + at), hn::LoadU(d, r3.masses + at), s2, s3, column);
      hn::StoreU(column, d, columns + at);
    }
    *r0.sum += hn::GetLane(hn::SumOfLanes(d, s0));
    *r1.sum += hn::GetLane(hn::SumOfLanes(d, s1));
    *r2.sum += hn::GetLane(hn::SumOfLanes(d, s2));
    *r3.sum += hn::GetLane(hn::SumOfLanes(d, s3));
  }
}

}  // namespace beliefbench::fitting::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace beliefbench::fitting {

HWY_EXPORT(sigmoids_and_softpluses);
HWY_EXPORT(add_slopes);

void sigmoids_and_softpluses(std::span<double> logits, double* softpluses) {
  HWY_DYNAMIC_DISPATCH(sigmoids_and_softpluses)(logits, softpluses);
}

void add_slopes(std::span<const SlopeRow> rows, std::span<const double> b, double* columns) {
  HWY_DYNAMIC_DISPATCH(add_slopes)(rows, b, columns);
}

}  // namespace beliefbench::fitting
#endif

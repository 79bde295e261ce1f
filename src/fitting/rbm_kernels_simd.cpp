#include "fitting/rbm_kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "fitting/rbm_kernels_simd.cpp"
#include <hwy/foreach_target.h>
// The dispatch header must come first.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace beliefbench::fitting::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::CappedTag<double, 8> kLanes;

void multiply_by_odds_sum(const ScaledOdds& odds, std::span<double> products) {
  const auto off = hn::Set(kLanes, odds.off);
  const auto on = hn::Set(kLanes, odds.on);
  const double* lanes = odds.lanes;
  for (std::size_t at = 0; at < products.size(); at += hn::Lanes(kLanes)) {
    const auto sum = hn::MulAdd(on, hn::LoadU(kLanes, lanes + at), off);
    hn::StoreU(hn::Mul(hn::LoadU(kLanes, &products[at]), sum), kLanes, &products[at]);
  }
}

void move_into_logs(std::span<double> products, double offset, double* logs) {
  for (std::size_t at = 0; at < products.size(); at += hn::Lanes(kLanes)) {
    const auto term = hn::Add(hn::Log(kLanes, hn::LoadU(kLanes, &products[at])), hn::Set(kLanes, offset));
    hn::StoreU(hn::Add(hn::LoadU(kLanes, logs + at), term), kLanes, logs + at);
    hn::StoreU(hn::Set(kLanes, 1.0), kLanes, &products[at]);
  }
}

double exponentiate(std::span<double> values, double shift) {
  // Raising smaller results to about 1e-300 keeps Exp() in its range.
  const auto least = hn::Set(kLanes, -690.0);
  auto total = hn::Zero(kLanes);
  for (std::size_t at = 0; at < values.size(); at += hn::Lanes(kLanes)) {
    const auto exponent = hn::Sub(hn::LoadU(kLanes, &values[at]), hn::Set(kLanes, shift));
    const auto value = hn::Exp(kLanes, hn::Max(exponent, least));
    hn::StoreU(value, kLanes, &values[at]);
    total = hn::Add(total, value);
  }
  return hn::GetLane(hn::SumOfLanes(kLanes, total));
}

double add_hidden_slopes(const ScaledOdds& odds, std::span<const double> flows, double* slopes) {
  const auto off = hn::Set(kLanes, odds.off);
  const auto scale = hn::Set(kLanes, odds.on);
  const double* lanes = odds.lanes;
  auto total = hn::Zero(kLanes);
  for (std::size_t at = 0; at < flows.size(); at += hn::Lanes(kLanes)) {
    const auto on = hn::Mul(scale, hn::LoadU(kLanes, lanes + at));
    const auto slope = hn::Mul(hn::LoadU(kLanes, &flows[at]), hn::Div(on, hn::Add(on, off)));
    hn::StoreU(hn::Add(hn::LoadU(kLanes, slopes + at), slope), kLanes, slopes + at);
    total = hn::Add(total, slope);
  }
  return hn::GetLane(hn::SumOfLanes(kLanes, total));
}

}  // namespace beliefbench::fitting::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace beliefbench::fitting {

HWY_EXPORT(multiply_by_odds_sum);
HWY_EXPORT(move_into_logs);
HWY_EXPORT(exponentiate);
HWY_EXPORT(add_hidden_slopes);

void multiply_by_odds_sum(const ScaledOdds& odds, std::span<double> products) {
  HWY_DYNAMIC_DISPATCH(multiply_by_odds_sum)(odds, products);
}

void move_into_logs(std::span<double> products, double offset, double* logs) {
  HWY_DYNAMIC_DISPATCH(move_into_logs)(products, offset, logs);
}

double exponentiate(std::span<double> values, double shift) {
  return HWY_DYNAMIC_DISPATCH(exponentiate)(values, shift);
}

double add_hidden_slopes(const ScaledOdds& odds, std::span<const double> flows, double* slopes) {
  return HWY_DYNAMIC_DISPATCH(add_hidden_slopes)(odds, flows, slopes);
}

}  // namespace beliefbench::fitting
#endif

#include "constructions/shallow/soft_output.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <numbers>

namespace beliefbench::constructions {

namespace {

constexpr std::size_t kWaveLanes = 8;

}  // namespace

SoftOutput::SoftOutput(double reach) {
  constexpr double kLogRoundingGrowth = 8;
  constexpr double kLogAccuracy = 33;
  constexpr double kLastNode = 11;  // 1 / sin(pi s) has fallen to 2e-15.
  damping_ = std::min(0.5, kLogRoundingGrowth / reach);
  step_ = 2 * std::numbers::pi / std::max(kLogAccuracy / damping_, (kLogAccuracy + reach) / (1 - damping_));
  const std::size_t nodes = (static_cast<std::size_t>(kLastNode / step_) / kWaveLanes + 1) * kWaveLanes;
  for (std::size_t node = 0; node < nodes; ++node) {
    const std::complex<double> s(damping_, (static_cast<double>(node) + 0.5) * step_);
    const std::complex<double> weight = step_ / std::sin(std::numbers::pi * s);
    rule_.real.push_back(weight.real());
    rule_.imag.push_back(weight.imag());
  }
  terms_ = waves_ = rule_;
}

const SoftOutput::Nodes& SoftOutput::waves_of(double x) {
  if (x_of_waves_ == x) return waves_;
  x_of_waves_ = x;
  response_.reset();
  double* const real = waves_.real.data();
  double* const imag = waves_.imag.data();
  const std::complex<double> half_turn = std::polar(1.0, -step_ * x / 2);
  real[0] = std::exp(-damping_ * x) * half_turn.real();
  imag[0] = std::exp(-damping_ * x) * half_turn.imag();
  // The nodes so far, turned on by their number, are the next as many.
  std::complex<double> turn = half_turn * half_turn;
  for (std::size_t known = 1; known < waves_.real.size(); known *= 2, turn *= turn) {
    const std::size_t count = std::min(known, waves_.real.size() - known);
    const double cosine = turn.real();
    const double sine = turn.imag();
#pragma omp simd
    for (std::size_t node = 0; node < count; ++node) {
      real[known + node] = real[node] * cosine - imag[node] * sine;
      imag[known + node] = real[node] * sine + imag[node] * cosine;
    }
  }
  return waves_;
}

void SoftOutput::reset(double bias) {
  terms_ = rule_;
  add_bit(bias, 1);
}

void SoftOutput::add_bit(double weight, double probability) {
  response_.reset();
  if (weight == 0) return;
  const Nodes& waves = waves_of(weight);
  const std::size_t nodes = waves.real.size();
#pragma omp simd
  for (std::size_t node = 0; node < nodes; ++node) {
    const double real = 1 - probability + probability * waves.real[node];
    const double imag = probability * waves.imag[node];
    const double before = terms_.real[node];
    terms_.real[node] = before * real - terms_.imag[node] * imag;
    terms_.imag[node] = before * imag + terms_.imag[node] * real;
  }
}

SoftOutput::Response SoftOutput::at(double shift) {
  const Nodes& waves = waves_of(shift);
  if (response_) return *response_;
  std::array<double, kWaveLanes> offs{};
  // Summing from the last node twice over gives each term as often as its place.
  std::array<double, kWaveLanes> tails{};
  std::array<double, kWaveLanes> moments{};
  for (std::size_t end = waves.real.size(); end > 0; end -= kWaveLanes) {
#pragma omp simd
    for (std::size_t lane = 0; lane < kWaveLanes; ++lane) {
      const std::size_t node = end - kWaveLanes + lane;
      offs[lane] += terms_.real[node] * waves.real[node] - terms_.imag[node] * waves.imag[node];
      moments[lane] += tails[lane];
      tails[lane] += terms_.real[node] * waves.imag[node] + terms_.imag[node] * waves.real[node];
    }
  }
  double off = 0;
  double moment = 0;
  for (std::size_t lane = 0; lane < kWaveLanes; ++lane) {
    off += offs[lane];
    moment += kWaveLanes * moments[lane] + (static_cast<double>(lane) + 0.5) * tails[lane];
  }
  response_ = {1 - off, damping_ * off - step_ * moment};
  return *response_;
}

}  // namespace beliefbench::constructions

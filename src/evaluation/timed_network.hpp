#pragma once

#include <atomic>

#include "beliefbench/model/network.hpp"
#include "beliefbench/numerics/parallel.hpp"
#include "beliefbench/numerics/stopwatch.hpp"

namespace beliefbench::evaluation {

/// Passes a network through, and adds up the time that it spends making layers. One thread of a team of T is 1 / T of
/// the wall time.
class TimedNetwork final : public Network {
 public:
  explicit TimedNetwork(const Network& network) : network_(network), outer_team_(team_size()) {}

  int k() const override { return network_.k(); }
  int n() const override { return network_.n(); }
  const Rbm* rbm() const override { return network_.rbm(); }
  std::size_t depth() const override { return network_.depth(); }
  std::size_t width(std::size_t level) const override { return network_.width(level); }
  bool has_exponents() const override { return network_.has_exponents(); }

  void write_layers(std::size_t first, LayerBuffer& buffer) const override {
    const Stopwatch watch;
    network_.write_layers(first, buffer);
    seconds_ += watch.seconds() * outer_team_ / team_size();
  }

  double fill_seconds() const { return seconds_; }

 private:
  const Network& network_;
  int outer_team_;
  mutable std::atomic<double> seconds_ = 0;
};

}  // namespace beliefbench::evaluation

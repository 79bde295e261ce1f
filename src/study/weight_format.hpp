#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "beliefbench/model/kernel.hpp"
#include "beliefbench/model/precision.hpp"
#include "beliefbench/results/results.hpp"

namespace beliefbench {

/// Gives networks the noise and the precision that a row asks for.
class WeightFormat {
 public:
  explicit WeightFormat(const Case& row);

  /// Whether settle() must come before apply().
  bool is_open() const { return is_open_; }
  /// Finds the least bits. If none will do, the weights stay exact, and the result is a remark that says so.
  std::string settle(const Network& network, const Kernel& target);
  std::unique_ptr<Network> apply(std::unique_ptr<Network> network) const;

  std::string name() const { return precision_.name(); }
  /// Both are -1 if the weights are exact.
  std::int64_t weight_bits() const { return precision_.bits; }
  std::int64_t total_bits(std::int64_t parameters) const;

 private:
  const Case& row_;
  bool is_open_;
  Precision precision_;
};

}  // namespace beliefbench

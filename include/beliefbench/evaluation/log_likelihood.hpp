#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "beliefbench/evaluation/evaluate.hpp"
#include "beliefbench/model/network.hpp"

namespace beliefbench {

/// The most units whose states are summed over. The other side of the network may have any width.
inline constexpr std::size_t kMaxSummedUnits = 40;

/// A view of rows of bits, packed as in Samples: each row starts a byte, with eight columns to a byte from bit 0 up.
struct BitRows {
  std::size_t columns = 0;
  std::string_view packed;

  std::size_t row_bytes() const { return (columns + 7) / 8; }
  std::size_t size() const { return columns == 0 ? 0 : packed.size() / row_bytes(); }
  bool bit(std::size_t row, std::size_t column) const {
    return ((packed[row * row_bytes() + column / 8] >> (column % 8)) & 1) != 0;
  }
};

struct LikelihoodOptions {
  /// Its limits hold for all the work. The rest is for evaluate(), where that lists a layer; a method other than kAuto
  /// makes it list the whole kernel.
  EvaluationOptions evaluation = {};
  /// Gets the share of the work that is done, often, and on the calling thread. It may throw to stop the work. The
  /// share starts again if a loose bound calls for a slower way.
  std::function<void(double)> progress = nullptr;
};

struct LogLikelihoods {
  /// log q(x | y) for each row, in nats.
  std::vector<double> values;
  /// log Z of the RBM on top, over all its units. Empty without one, or if it has inputs and Z would cost far more.
  std::optional<double> log_partition;
  /// A proven bound on the error of each of those figures. Infinite if some figure could be anything.
  double log_error_bound = 0;
  /// What was summed over: "hidden", "visible" or "outputs" of a lone RBM; "hidden" or "terms" for directed layers,
  /// with evaluate()'s methods before a "+" if it gave the last hidden layer; or those alone if it gave the kernel.
  std::string method;
};

/// Scores rows of k inputs and then n outputs from the weights alone, by the cheapest way, on thread_count() threads,
/// with the same bits on any number. docs/likelihood-method.md has the ways and the bound.
/// Throws TooLarge at once, naming the limit, if no way is within the limits, and InputError if the rows do not fit.
LogLikelihoods log_likelihoods(const Network& network, BitRows rows, const LikelihoodOptions& options = {});

/// The same without rows, from the RBM on top alone. Throws Unsupported if there is none.
LogLikelihoods log_partition(const Network& network, const LikelihoodOptions& options = {});

}  // namespace beliefbench

#pragma once

#include "io/file_formats.hpp"

/// The names that the reader and the writer of network files share.
namespace beliefbench::network_format {

inline constexpr const char* kRbm = "/rbm";
inline constexpr const char* kRbmWeights = "/rbm/weights";
inline constexpr const char* kHiddenBiases = "/rbm/hidden_biases";
inline constexpr const char* kVisibleBiases = "/rbm/visible_biases";
inline constexpr const char* kLayers = "/layers";
inline constexpr const char* kWidths = "/layers/widths";
inline constexpr const char* kWeights = "/layers/weights";
inline constexpr const char* kExponents = "/layers/exponents";
inline constexpr const char* kBiases = "/layers/biases";

/// How many values of an array are in memory at once.
inline constexpr std::size_t kBatchValues = 1 << 17;

/// Places in the flat arrays of weights and biases.
struct Offsets {
  std::size_t weights = 0;
  std::size_t biases = 0;

  void pass_layer(std::size_t inputs, std::size_t units) {
    weights += inputs * units;
    biases += units;
  }
};

}  // namespace beliefbench::network_format

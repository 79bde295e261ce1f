#include "fitting/hardest/supports.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

namespace beliefbench::fitting {
namespace {

// A state is an index into a kernel's values here, so the outputs are its low bits.

/// The image of each state under a symmetry.
using StateMap = std::vector<State>;

StateMap state_map(const std::vector<int>& order, State flips) {
  StateMap images(state_count(static_cast<int>(order.size())), flips);
  for (State state = 0; state < images.size(); ++state) {
    for (int bit = 0; bit < std::ssize(order); ++bit) images[state] ^= State(bit_of(state, bit)) << order[bit];
  }
  return images;
}

std::vector<int> bits_in_order(KernelShape shape) {
  std::vector<int> order(shape.k + shape.n);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

std::vector<StateMap> all_symmetries(KernelShape shape) {
  std::vector<StateMap> maps;
  std::vector<int> order = bits_in_order(shape);
  const auto inputs = order.begin() + shape.n;
  do {
    for (State flips = 0; flips < state_count(shape.k + shape.n); ++flips) maps.push_back(state_map(order, flips));
  } while (std::next_permutation(order.begin(), inputs) || std::next_permutation(inputs, order.end()));
  return maps;
}

StateMap random_symmetry(KernelShape shape, Random& random) {
  std::vector<int> order = bits_in_order(shape);
  for (int bit = 0; bit < std::ssize(order); ++bit) {
    const int first = bit < shape.n ? 0 : shape.n;
    std::swap(order[bit], order[first + random.below(bit - first + 1)]);
  }
  return state_map(order, random.below(state_count(shape.k + shape.n)));
}

/// Nothing if a row would be empty.
template <class Holds>
std::optional<Kernel> uniform_where(KernelShape shape, Holds holds) {
  Kernel kernel(shape.k, shape.n);
  for (State state = 0; state < kernel.values().size(); ++state) kernel.values()[state] = holds(state) ? 1 : 0;
  for (State y = 0; y < kernel.rows(); ++y) {
    if (std::ranges::max(kernel.row(y)) == 0) return std::nullopt;
  }
  scale_rows(kernel);
  return kernel;
}

}  // namespace

std::vector<Kernel> all_supports(KernelShape shape) {
  const std::vector<StateMap> symmetries = all_symmetries(shape);
  const int states = static_cast<int>(state_count(shape.k + shape.n));
  std::vector<bool> seen(state_count(states));
  std::vector<Kernel> kernels;
  for (State support = 1; support < seen.size(); ++support) {
    if (seen[support]) continue;
    for (const StateMap& images : symmetries) {
      State image = 0;
      for (int state = 0; state < states; ++state) image |= State(bit_of(support, state)) << images[state];
      seen[image] = true;
    }
    if (auto kernel = uniform_where(shape, [&](State state) { return bit_of(support, static_cast<int>(state)); }))
      kernels.push_back(std::move(*kernel));
  }
  return kernels;
}

std::vector<Kernel> supports_by_ones(KernelShape shape) {
  const int bits = shape.k + shape.n;
  std::vector<Kernel> kernels;
  for (State difference = 0; difference < state_count(bits + 1); ++difference) {
    // Bit i says whether i ones are in the support. Parity comes first, in case time runs out.
    const State counts = (0x5555555555555555U ^ difference) % state_count(bits + 1);
    // Flipping every bit reverses the counts.
    State reversed = 0;
    for (int ones = 0; ones <= bits; ++ones) reversed |= State(bit_of(counts, ones)) << (bits - ones);
    if ((reversed ^ counts ^ difference) < difference) continue;
    if (auto kernel = uniform_where(shape, [&](State state) { return bit_of(counts, std::popcount(state)); }))
      kernels.push_back(std::move(*kernel));
  }
  return kernels;
}

Kernel random_support(KernelShape shape, Random& random) {
  const StateMap images = random.below(2) == 0 ? random_symmetry(shape, random) : state_map(bits_in_order(shape), 0);
  const double density = random.uniform();
  Kernel kernel(shape.k, shape.n);
  const auto set_orbit = [&](State first, double mass) {
    State state = first;
    do {
      kernel.values()[state] = mass;
      state = images[state];
    } while (state != first);
  };
  for (State state = 0; state < images.size(); ++state) set_orbit(state, random.uniform() < density ? 1 : 0);
  for (State y = 0; y < kernel.rows(); ++y) {
    if (std::ranges::max(kernel.row(y)) == 0) set_orbit((y << shape.n) + random.below(kernel.columns()), 1);
  }
  scale_rows(kernel);
  return kernel;
}

Kernel with_random_masses(Kernel kernel, Random& random) {
  const double spread = 2 * random.uniform();
  for (double& mass : kernel.values()) mass *= std::exp(spread * random.normal());
  scale_rows(kernel);
  return kernel;
}

void scale_rows(Kernel& kernel) {
  for (State y = 0; y < kernel.rows(); ++y) {
    const double sum = std::accumulate(kernel.row(y).begin(), kernel.row(y).end(), 0.0);
    for (double& mass : kernel.row(y)) mass /= sum;
  }
}

}  // namespace beliefbench::fitting

#include "beliefbench/targets/generators.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include "beliefbench/model/errors.hpp"
#include "beliefbench/numerics/parallel.hpp"
#include "beliefbench/text/parse.hpp"
#include "numerics/accurate_sum.hpp"
#include "numerics/hash.hpp"
#include "targets/recipes.hpp"

namespace beliefbench {
namespace {

double parse_fraction(std::string_view text, std::string_view what) {
  const double value = parse_positive(text, what);
  if (value > 1) throw InputError(fmt::format("{}: '{}' is not a fraction above 0 and at most 1", what, text));
  return value;
}

double parse_components(std::string_view text, std::string_view what) {
  return static_cast<double>(parse_integer(text, what, 1, 10'000));
}

double parse_beta(std::string_view text, std::string_view what) {
  const double value = parse_real(text, what);
  if (value < 0) throw InputError(fmt::format("{}: '{}' is below 0", what, text));
  return value + 0.0;  // No minus zero.
}

struct Generator {
  std::string_view name;
  recipes::RowWriter (*recipe)(const recipes::Request&);
  std::string_view parameter_name = {};
  double (*parse_parameter)(std::string_view text, std::string_view what) = nullptr;
  double parameter = 0;
};

constexpr std::array<Generator, 9> kGenerators{{
    {"dirichlet", recipes::dirichlet, "alpha", parse_positive, 1},
    {"sparse", recipes::sparse, "fraction", parse_fraction, 0.1},
    {"uniform", recipes::uniform},
    {"point", recipes::point},
    {"product", recipes::product},
    {"parity", recipes::parity},
    {"mixture", recipes::mixture, "components", parse_components, 4},
    {"ising", recipes::ising, "beta", parse_beta, 1},
    {"boolean", recipes::boolean},
}};

const Generator* find_generator(std::string_view spec) {
  const std::string_view name = trim(spec.substr(0, spec.find(':')));
  for (const Generator& generator : kGenerators) {
    if (generator.name == name) return &generator;
  }
  return nullptr;
}

Generator parse_generator(std::string_view spec) {
  const std::size_t colon = spec.find(':');
  const Generator* found = find_generator(spec);
  if (found == nullptr) throw InputError(unknown_name_message("target", spec.substr(0, colon), generator_names()));
  Generator generator = *found;
  if (colon == std::string_view::npos) return generator;
  if (generator.parse_parameter == nullptr) {
    throw InputError(fmt::format("target '{}': {} takes no parameter", spec, generator.name));
  }
  generator.parameter =
      generator.parse_parameter(spec.substr(colon + 1), fmt::format("target '{}': {}", spec, generator.parameter_name));
  return generator;
}

}  // namespace

std::vector<std::string> generator_names() {
  std::vector<std::string> names;
  names.reserve(kGenerators.size());
  for (const Generator& generator : kGenerators) names.emplace_back(generator.name);
  return names;
}

bool is_generator(std::string_view spec) {
  return find_generator(spec) != nullptr;
}

std::string canonical_generator(std::string_view spec) {
  const Generator generator = parse_generator(spec);
  if (generator.parameter == find_generator(spec)->parameter) return std::string(generator.name);
  return fmt::format("{}:{}", generator.name, generator.parameter);
}

Kernel generate_target(std::string_view spec, int k, int n, std::uint64_t seed) {
  const Generator generator = parse_generator(spec);
  Kernel kernel(k, n);
  // The parameter stays out of the seed, so that a sweep of beta cools one and the same model.
  const Hasher origin = Hasher().add(generator.name).add(k).add(n).add(seed);
  Random shared(origin.value());
  const recipes::RowWriter write_row = generator.recipe({k, n, generator.parameter, shared});

  constexpr std::size_t kEntriesPerStream = 1 << 16;
  parallel_blocks(kernel.rows(), std::max<std::size_t>(1, kEntriesPerStream >> n), [&](State begin, State end) {
    Random random(Hasher(origin).add(begin).value());
    for (State y = begin; y < end; ++y) {
      const std::span<double> row = kernel.row(y);
      write_row(y, row, random);
      const double total = accurate_sum(row);
      for (double& value : row) value /= total;
    }
  });
  return kernel;
}

std::string kernel_hash(const Kernel& kernel) {
  Hasher hasher;
  hasher.add(kernel.k()).add(kernel.n());
  for (const double value : kernel.values()) hasher.add(value == 0 ? 0 : std::bit_cast<std::uint64_t>(value));
  return fmt::format("{:016x}", hasher.value());
}

}  // namespace beliefbench

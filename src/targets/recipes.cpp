#include "targets/recipes.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

#include "targets/draws.hpp"

namespace beliefbench::recipes {
namespace {

// Gamma(alpha) is Gamma(alpha + 1) U^(1 / alpha), which underflows for a small alpha: so work with alpha times its log.
void write_spiky_dirichlet(std::span<double> row, Random& random, double alpha) {
  for (double& value : row) {
    value = alpha * draws::portable_log(draws::scaled_gamma(random, alpha + 1));
    value -= draws::exponential(random);
  }
  const double largest = *std::max_element(row.begin(), row.end());
  for (double& value : row) value = draws::portable_exp((value - largest) / alpha);
}

// Spreads `mass` over the states of independent bits, each on with a uniformly drawn probability.
void write_product(std::span<double> row, Random& random, double mass) {
  row[0] = mass;
  for (std::size_t size = 1; size < row.size(); size *= 2) {
    const double on = random.uniform();
    for (std::size_t x = 0; x < size; ++x) {
      row[size + x] = row[x] * on;
      row[x] *= 1 - on;
    }
  }
}

double spin(State state, int unit) {
  return 2 * bit_of(state, unit) - 1;
}

// An output spin's field, and its couplings to the inputs and to the outputs before it.
struct Site {
  double field = 0;
  std::vector<double> to_inputs;
  std::vector<double> to_outputs;
};

// Adds one spin at a time, so that each state costs a few additions.
void write_alignments(const std::vector<Site>& sites, State y, std::span<double> row) {
  std::size_t size = 1;
  for (const Site& site : sites) {
    const std::span<double> pull = row.subspan(size, size);
    pull[0] = site.field;
    int input = 0;
    for (const double coupling : site.to_inputs) pull[0] += coupling * spin(y, input++);
    std::size_t known = 1;
    for (const double coupling : site.to_outputs) {
      for (std::size_t x = 0; x < known; ++x) {
        pull[known + x] = pull[x] + coupling;
        pull[x] -= coupling;
      }
      known *= 2;
    }
    for (std::size_t x = 0; x < size; ++x) {
      const double before = row[x];
      row[x] = before - pull[x];
      pull[x] += before;
    }
    size *= 2;
  }
}

}  // namespace

RowWriter dirichlet(const Request& request) {
  return [alpha = request.parameter](State, std::span<double> row, Random& random) {
    if (alpha < 1) return write_spiky_dirichlet(row, random, alpha);
    for (double& value : row) value = alpha == 1 ? draws::exponential(random) : draws::scaled_gamma(random, alpha);
  };
}

RowWriter sparse(const Request& request) {
  const auto support = static_cast<std::size_t>(std::max(1.0, std::round(std::ldexp(request.parameter, request.n))));
  return [support](State, std::span<double> row, Random& random) {
    // Floyd's way to draw a subset.
    for (std::size_t last = row.size() - support; last < row.size(); ++last) {
      const std::size_t drawn = random.below(last + 1);
      row[row[drawn] == 0 ? drawn : last] = draws::exponential(random);
    }
  };
}

RowWriter uniform(const Request&) {
  return [](State, std::span<double> row, Random&) { std::fill(row.begin(), row.end(), 1.0); };
}

RowWriter point(const Request& request) {
  const State x = request.shared.below(state_count(request.n));
  return [x](State, std::span<double> row, Random&) { row[x] = 1; };
}

RowWriter product(const Request&) {
  return [](State, std::span<double> row, Random& random) { write_product(row, random, 1); };
}

RowWriter parity(const Request&) {
  return [](State y, std::span<double> row, Random&) {
    for (State x = 0; x < row.size(); ++x) row[x] = std::popcount(x ^ y) % 2 == 0 ? 1 : 0;
  };
}

RowWriter mixture(const Request& request) {
  const int components = static_cast<int>(request.parameter);
  return [components, n = request.n](State, std::span<double> row, Random& random) {
    // A component is the product of its two halves, so it needs no second row.
    std::vector<double> low(state_count(n / 2));
    std::vector<double> high(state_count(n - n / 2));
    for (int component = 0; component < components; ++component) {
      write_product(low, random, draws::exponential(random));
      write_product(high, random, 1);
      std::size_t x = 0;
      for (const double high_part : high) {
        for (const double low_part : low) row[x++] += high_part * low_part;
      }
    }
  };
}

RowWriter ising(const Request& request) {
  const auto draw = [&] { return draws::normal(request.shared) / std::sqrt(request.k + request.n); };
  std::vector<Site> sites(request.n);
  for (int unit = 0; unit < request.n; ++unit) {
    sites[unit].field = draw();
    std::generate_n(std::back_inserter(sites[unit].to_inputs), request.k, draw);
    std::generate_n(std::back_inserter(sites[unit].to_outputs), unit, draw);
  }
  return [sites, beta = request.parameter](State y, std::span<double> row, Random&) {
    write_alignments(sites, y, row);
    const double largest = *std::max_element(row.begin(), row.end());
    for (double& value : row) value = draws::portable_exp(beta * (value - largest));
  };
}

RowWriter boolean(const Request&) {
  return [](State, std::span<double> row, Random& random) { row[random.below(row.size())] = 1; };
}

}  // namespace beliefbench::recipes

#include "evaluation/rbm_boosts.hpp"

#include <numeric>

#include "beliefbench/numerics/parallel.hpp"
#include "evaluation/logit_search.hpp"
#include "evaluation/square_layer.hpp"

namespace beliefbench::evaluation {

namespace {

constexpr std::size_t kParts = 16;
constexpr std::size_t kTasksARound = 32;
// A task ends early past this many terms, so that a round's memory is bounded.
constexpr std::size_t kMostTermsATask = 1 << 15;

struct Term {
  // Their sum is the logarithm of the factor.
  double high;
  float low;
  std::uint32_t state;
};

// A run of 64 states has one part, so that threads seldom share a cache line of slots.
std::size_t part_of(State state, std::size_t parts) {
  return ((state >> 6U) * 0x9E3779B97F4A7C15U >> 60U) & (parts - 1);
}

/// The terms of some consecutive units. Threads write to neighbouring tasks, so each has cache lines of its own.
struct alignas(128) Task {
  std::vector<std::vector<Term>> terms;
  std::vector<std::size_t> broad_units = {};
  std::size_t count = 0;
  std::size_t end = 0;

  void search(const Layer& hidden, double floor, std::size_t first, std::size_t last) {
    for (std::vector<Term>& part : terms) part.clear();
    broad_units.clear();
    count = 0;
    for (end = first; end < last && count < kMostTermsATask; ++end) {
      if (!search_unit(hidden, end, floor)) broad_units.push_back(end);
    }
  }

  bool search_unit(const Layer& hidden, std::size_t unit, double floor) {
    const std::span<const double> weights = hidden.row(unit);
    // A unit without weights scales every state alike.
    if (std::ranges::all_of(weights, [](double weight) { return weight == 0; })) return true;
    // The logits lie symmetrically about their mean, so if that matters, half of them do.
    if (hidden.biases[unit] + std::accumulate(weights.begin(), weights.end(), 0.0) / 2 > floor) return false;
    std::array<std::size_t, kParts> sizes{};
    std::ranges::transform(terms, sizes.begin(), &std::vector<Term>::size);
    const std::size_t most =
        count + std::clamp<std::size_t>(state_count(static_cast<int>(hidden.inputs)) / 4, 256, 1 << 20);
    // The neighbours of a sharp unit's state mostly have one logit.
    long double last_logit = floor;
    Term term{};
    const bool is_narrow = LogitSearch(weights, hidden.biases[unit], 1).run(floor, [&](State state, long double logit) {
      if (logit != last_logit) {
        const long double factor = long_softplus(last_logit = logit);
        term.high = static_cast<double>(factor);
        term.low = static_cast<float>(factor - term.high);
      }
      term.state = static_cast<std::uint32_t>(state);
      terms[part_of(state, terms.size())].push_back(term);
      return ++count < most;
    });
    for (std::size_t part = 0; part < terms.size() && !is_narrow; ++part) terms[part].resize(sizes[part]);
    return is_narrow;
  }
};

// A state's slot is 1 + its place in its part, once it has one.
void add_terms(std::span<const Term> terms, std::vector<Boost>& boosts, std::vector<double>& slots) {
  for (const Term& term : terms) {
    if (slots[term.state] == 0) {
      boosts.push_back({0, term.state, 0});
      slots[term.state] = static_cast<double>(boosts.size());
    }
    Boost& boost = boosts[static_cast<std::size_t>(static_cast<std::int64_t>(slots[term.state])) - 1];
    boost.log_factor += static_cast<long double>(term.high) + term.low;
    ++boost.units;
  }
}

}  // namespace

double Boosts::bytes() const {
  std::size_t count = 0;
  for (const std::vector<Boost>& part : parts) count += part.capacity();
  return static_cast<double>(count * sizeof(Boost));
}

double Boosts::most_units() const {
  std::uint32_t most = 0;
  for_each([&](const Boost& boost) { most = std::max(most, boost.units); });
  return most;
}

Boosts find_boosts(const Layer& hidden, double floor, const Limits& limits, std::vector<double>& slots) {
  // A small RBM is not split. Terms are added in the order of their units, so no bit depends on how they were shared.
  const bool is_small = hidden.units <= (hidden.inputs <= 10 ? 512 : 2 * SquareLayer::kMaxWidth);
  const std::size_t parts = is_small ? 1 : kParts;
  Boosts boosts{std::vector<std::vector<Boost>>(parts), {}};
  std::vector<Task> tasks(is_small ? 1 : kTasksARound, Task{std::vector<std::vector<Term>>(parts)});
  std::size_t length = is_small ? hidden.units : 1;
  for (std::size_t first = 0; first < hidden.units;) {
    const auto start = [&](std::size_t task) { return std::min(first + task * length, hidden.units); };
    parallel_for(tasks.size(),
                 [&](std::size_t task) { tasks[task].search(hidden, floor, start(task), start(task + 1)); });
    std::size_t usable = 1;
    while (usable < tasks.size() && tasks[usable - 1].end == start(usable)) ++usable;
    const std::span<const Task> done = std::span(tasks).first(usable);
    parallel_for(parts, [&](std::size_t part) {
      // Moved out, since the parts' own sizes share cache lines.
      std::vector<Boost> own = std::move(boosts.parts[part]);
      for (const Task& task : done) add_terms(task.terms[part], own, slots);
      boosts.parts[part] = std::move(own);
    });
    std::size_t most_terms = 0;
    for (const Task& task : done) {
      boosts.broad_units.insert(boosts.broad_units.end(), task.broad_units.begin(), task.broad_units.end());
      most_terms = std::max(most_terms, task.count);
    }
    first = done.back().end;
    if (most_terms < kMostTermsATask / 8) length *= 2;
    if (most_terms > kMostTermsATask / 2) length = block_count(length, 2);
    limits.require("the RBM", 8.0 * static_cast<double>(slots.size()) + boosts.bytes());
  }
  return boosts;
}

}  // namespace beliefbench::evaluation

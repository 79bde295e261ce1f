#include "evaluation/rbm/narrow_units.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#include "beliefbench/numerics/parallel.hpp"
#include "evaluation/logits.hpp"
#include "evaluation/rbm/factor_tables.hpp"
#include "numerics/checkpoint.hpp"

namespace beliefbench::evaluation {
namespace {

// The sums of a table's entries wrap round, and only the last need have room.
__extension__ using Wrapping = unsigned __int128;

constexpr std::size_t kBytesAUnit = sizeof(double) + sizeof(Peak) + sizeof(std::uint64_t);
// Work is counted in steps: one for each entry that a subcube changes, and these for finding it.
constexpr std::size_t kStepsASubcube = 4;
constexpr double kSecondsAStep = 8e-9;
// A part's two tables take 32 bytes a state, so only one part in so many is in hand at once.
constexpr std::size_t kPartsAThread = 4;

Fixed size_of_fixed(Fixed value) {
  return value < 0 ? -value : value;
}

Fixed fixed_softplus(Fixed argument, Fixed floor, const FixedGrid& grid) {
  const Fixed size = size_of_fixed(argument);
  if (-size <= floor) return std::max<Fixed>(argument, 0);
  const double odds = std::exp(-grid.real<double>(size));
  // The series' next term is under a rounding.
  return std::max<Fixed>(argument, 0) + grid.size(odds < 1e-8 ? odds - odds * odds / 2 : std::log1p(odds));
}

template <class Visit>
void for_each_subset(State bits, Visit visit) {
  State subset = 0;
  do {
    visit(subset);
    subset = (subset - bits) & bits;
  } while (subset != 0);
}

template <class Visit>
void for_each_state(Subcubes cubes, Visit visit) {
  cubes.for_each_corner([&](State ones) { for_each_subset(cubes.free, [&](State subset) { visit(ones | subset); }); });
}

// The default instruction set has no such instruction, and the library's call is slow.
int count_bits(State state) {
  auto bits = static_cast<std::uint32_t>(state);
  bits -= bits >> 1U & 0x55555555U;
  bits = (bits & 0x33333333U) + (bits >> 2U & 0x33333333U);
  return static_cast<int>(((bits + (bits >> 4U)) & 0x0F0F0F0FU) * 0x01010101U >> 24U);
}

void take_subset_sums(std::span<Wrapping> table) {
  if (table.size() == 1) return;
  // By halves, so that most passes are in the cache.
  const std::size_t half = table.size() / 2;
  if (half > 1) {
    take_subset_sums(table.first(half));
    take_subset_sums(table.last(half));
  }
  for (std::size_t set = 0; set < half; ++set) table[half + set] += table[set];
}

}  // namespace

struct NarrowUnits::Census {
  std::vector<std::size_t> broad_units;
  double steps = 0;
  double touches = 0;
  double error = 0;
};

NarrowUnits::NarrowUnits(const RbmView& rbm, bool search, const Limits& limits) : rbm_(rbm) {
  // Parts repeat some of the search. The sums are exact, so no bit depends on how many there are.
  const auto part_bits = std::clamp<std::size_t>(std::bit_width(kPartsAThread * thread_count() - 1), 3, 6);
  low_bits_ = rbm.visible() - std::min(rbm.visible(), part_bits);
  const double largest = std::max(rbm.size_of_visible_biases(), largest_row(rbm.hidden_layer()));
  // Past this the grid could be too coarse for the floor. A visible bias that is NaN fails too.
  is_searched_ = search && largest < 1e15;
  if (!is_searched_) {
    broad_units_.resize(rbm.hidden());
    std::iota(broad_units_.begin(), broad_units_.end(), 0);
    return;
  }
  const auto units = static_cast<double>(rbm.hidden() + 1);
  // A lower floor costs more, the more units there are. This stays at a tenth of the usual resolution.
  const double left_out = std::clamp(units * 0x1p-60, 16 * kRounding, 1e-13);
  const double floor = std::log(left_out / units);
  grid_ = FixedGrid(units * (largest - floor));
  floor_ = grid_.fixed(floor);
  error_ = units * static_cast<double>(rbm.visible() + 2) * grid_.step() + 1.01 * left_out;

  constexpr std::size_t kUnitsATask = 256;
  limits.require("the RBM", kBytesAUnit * units);
  peaks_.resize(rbm.hidden());
  parts_touched_.resize(rbm.hidden());
  std::vector<Census> tasks(block_count(rbm.hidden(), kUnitsATask));
  // Counting is itself work, so it ends as soon as the count is over the limit.
  std::atomic<State> counted = 0;
  const auto charge = [&](State steps) {
    checkpoint();
    limits.require("part of the RBM", 0, kSecondsAStep * static_cast<double>(counted += steps));
  };
  parallel_blocks(rbm.hidden(), kUnitsATask,
                  [&](std::size_t begin, std::size_t end) { tasks[begin / kUnitsATask] = survey(begin, end, charge); });
  for (const Census& task : tasks) {
    broad_units_.insert(broad_units_.end(), task.broad_units.begin(), task.broad_units.end());
    steps_ += task.steps;
    touches_ += task.touches;
    error_ += task.error;
  }
  // Little work is not split.
  if (steps_ + (are_sparse() ? 0 : std::exp2(rbm.visible())) < 1 << 16) low_bits_ = rbm.visible();
}

NarrowUnits::Census NarrowUnits::survey(std::size_t begin, std::size_t end, const std::function<void(State)>& charge) {
  const Layer hidden = rbm_.hidden_layer();
  const State states = state_count(static_cast<int>(hidden.inputs));
  const auto floor = grid_.real<double>(floor_);
  Census census;
  for (std::size_t unit = begin; unit < end; ++unit) {
    const std::span<const double> weights = hidden.row(unit);
    // A unit without weights scales every state alike.
    if (std::ranges::all_of(weights, [](double weight) { return weight == 0; }) && !std::isnan(hidden.biases[unit]))
      continue;
    // The logits lie symmetrically about their mean, so if that matters, half of them do.
    const bool is_blunt = FactorTables::is_blunt(hidden, unit);
    const double mean = hidden.biases[unit] + std::accumulate(weights.begin(), weights.end(), 0.0) / 2;
    if (std::isnan(mean) || (is_blunt && mean > floor)) {
      census.broad_units.push_back(unit);
      continue;
    }
    peaks_[unit] = Peak::of(weights, hidden.biases[unit], grid_);
    // About what the unit would cost if it were broad.
    const State most_steps = std::clamp<State>(is_blunt ? states / 4 : 2 * states, 1 << 10, 1 << 24);
    State steps = 0;
    State touches = 0;
    std::uint64_t touched = 0;
    Fixed least = -floor_;
    const auto count = [&](Subcubes cubes, Fixed) {
      // A bit for each part that the free bits lead to from part 0.
      std::uint64_t own = 1;
      for (State rest = cubes.free >> low_bits_; rest != 0; rest &= rest - 1) own |= own << (rest & -rest);
      const Subcubes high{cubes.ones >> low_bits_, 0, cubes.toggles >> low_bits_};
      high.for_each_corner([&](State corner) { touched |= own << corner; });
      if (cubes.toggles % state_count(static_cast<int>(low_bits_)) != 0) touched |= own << high.ones;
      const State points = State{1} << count_bits(cubes.free);
      const State copies = std::max(count_bits(cubes.toggles), 1);
      touches += copies * points;
      steps += kStepsASubcube + copies * std::min(points, states >> count_bits(cubes.ones | cubes.free));
      return steps <= most_steps;
    };
    const bool is_narrow =
        UnitSubcubes(weights, peaks_[unit], grid_, floor_).for_each(count, [&](Subcubes cubes, Fixed argument) {
          least = std::min(least, size_of_fixed(argument));
          return count(cubes, argument);
        });
    if (steps > 1 << 12) charge(steps);
    if (!is_narrow) {
      census.broad_units.push_back(unit);
      continue;
    }
    parts_touched_[unit] = touched;
    census.steps += static_cast<double>(steps);
    census.touches += static_cast<double>(touches);
    const auto size = grid_.real<double>(least);
    census.error += (2 * size + 2 * kLibraryRoundings + 2) * kRounding * std::exp(-size);
  }
  return census;
}

Fixed NarrowUnits::sum_of(std::span<const double> weights, State state) const {
  Fixed sum = 0;
  for (; state != 0; state &= state - 1) sum += grid_.fixed(weights[std::countr_zero(state)]);
  return sum;
}

template <class Add>
void NarrowUnits::for_each_constant(std::size_t part, Add&& add) const {
  const Layer hidden = rbm_.hidden_layer();
  const std::uint64_t wanted = parts() == 1 ? UINT64_MAX : std::uint64_t{1} << part;
  // The neighbours of a sharp unit's state mostly have one logit.
  Fixed last_argument = floor_;
  Fixed softplus = 0;
  const auto linear = [&](Subcubes cubes, Fixed constant) {
    add(cubes, constant);
    return true;
  };
  const auto soft = [&](Subcubes cubes, Fixed argument) {
    if (argument != last_argument) softplus = fixed_softplus(last_argument = argument, floor_, grid_);
    return linear(cubes, softplus);
  };
  for (std::size_t unit = 0; unit < hidden.units; ++unit) {
    if (unit % 256 == 0) checkpoint();
    if ((parts_touched_[unit] & wanted) == 0) continue;
    const std::span<const double> weights = hidden.row(unit);
    const Peak peak = peaks_[unit].within(part, low_bits_, weights, grid_);
    UnitSubcubes(weights.first(low_bits_), peak, grid_, floor_).for_each(linear, soft);
  }
}

double NarrowUnits::bytes() const {
  return static_cast<double>(peaks_.size() * kBytesAUnit);
}

double NarrowUnits::seconds() const {
  return kSecondsAStep * steps_;
}

bool NarrowUnits::are_sparse() const {
  const double states = std::exp2(rbm_.visible());
  return is_searched_ && broad_units_.empty() && touches_ <= states && sparse_bytes() <= std::max(16 * states, 1e5);
}

double NarrowUnits::sparse_bytes() const {
  // A vector that grows may hold twice what it needs.
  return 2 * sizeof(StateLog) * touches_;
}

std::vector<std::vector<StateLog>> NarrowUnits::sparse_logs(std::span<double> slots) const {
  std::vector<std::vector<StateLog>> result(parts());
  parallel_for(parts(), [&](std::size_t part) {
    std::vector<StateLog> logs;
    for_each_constant(part, [&](Subcubes cubes, Fixed constant) {
      for_each_state(cubes, [&](State low) {
        const State state = part << low_bits_ | low;
        // A state's slot is 1 + its place in its part, once it has one.
        if (slots[state] == 0) {
          logs.push_back({0, static_cast<std::uint32_t>(state)});
          slots[state] = static_cast<double>(logs.size());
        }
        logs[static_cast<std::size_t>(static_cast<std::int64_t>(slots[state])) - 1].log += constant;
      });
    });
    // Whether a state has constants that cancel depends on the parts.
    std::erase_if(logs, [](const StateLog& each) { return each.log == 0; });
    for (StateLog& each : logs) each.log += sum_of(rbm_.visible_biases(), each.state);
    result[part] = std::move(logs);
  });
  return result;
}

void NarrowUnits::dense_logs(std::span<long double> logs) const {
  const State states = state_count(static_cast<int>(low_bits_));
  const auto sum_part = [&](std::size_t part) {
    std::vector<Wrapping> by_state(states);
    std::vector<Wrapping> by_set(states);
    by_set[0] = sum_of(rbm_.visible_biases(), part << low_bits_);
    for (State bit = 1; bit < states; bit *= 2) by_set[bit] = sum_of(rbm_.visible_biases(), bit);
    for_each_constant(part, [&](Subcubes cubes, Fixed constant) {
      const auto zeros = [&](State ones) { return (states - 1) ^ ones ^ cubes.free; };
      if (cubes.free == 0 || count_bits(cubes.free) <= count_bits(zeros(cubes.ones)) + (cubes.toggles != 0)) {
        return for_each_state(cubes, [&](State state) { by_state[state] += constant; });
      }
      const std::array<Fixed, 2> signs{constant, -constant};
      cubes.for_each_corner([&](State ones) {
        for_each_subset(zeros(ones), [&](State subset) { by_set[ones | subset] += signs[__builtin_parityll(subset)]; });
      });
    });
    take_subset_sums(by_set);
    for (State state = 0; state < states; ++state)
      logs[part * states + state] = grid_.real<long double>(static_cast<Fixed>(by_set[state] + by_state[state]));
  };
  // Parts with more bits on tend to have more work, and go first.
  std::atomic<std::size_t> taken = 0;
  parallel_for(block_count(parts(), kPartsAThread), [&](std::size_t) {
    for (std::size_t task = ++taken; task <= parts(); task = ++taken) sum_part(parts() - task);
  });
}

}  // namespace beliefbench::evaluation

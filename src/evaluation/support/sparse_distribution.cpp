#include "evaluation/support/sparse_distribution.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdint>
#include <memory>
#include <utility>

#include "evaluation/support/expander.hpp"
#include "numerics/checkpoint.hpp"

namespace beliefbench::evaluation {

namespace {

constexpr std::size_t kLeastStatesATask = 512;
constexpr std::size_t kSplitTasks = 128;
// The circuits of one round of splits may be this many times the first.
constexpr double kMostCircuits = 4;
// One task with more shows early that a run of several layers is too long.
constexpr double kOutcomesAStateOfATask = 32;
// A task narrows and lays out copies of its circuit. No more tasks run at once than fit in this part of the memory.
constexpr double kCircuitsATask = 3;
constexpr double kShareOfTasks = 1.0 / 8;

/// Amounts by input, from one task.
class Tally {
 public:
  explicit Tally(std::size_t inputs) : mask_(inputs - 1) {}

  void add(StateList::Key key, double amount) {
    if (amounts_.empty() || amounts_.back().first != (key[0] & mask_)) amounts_.emplace_back(key[0] & mask_, 0);
    amounts_.back().second += amount;
  }

  static std::vector<double> totals(const std::vector<Tally>& tallies) {
    std::vector<double> sums(tallies.front().mask_ + 1);
    for (const Tally& tally : tallies) {
      for (const auto& [input, amount] : tally.amounts_) sums[input] += amount;
    }
    return sums;
  }

 private:
  State mask_;
  std::vector<std::pair<State, double>> amounts_;
};

std::vector<double> states_of_each_input(const std::vector<StateList>& parts, std::size_t inputs) {
  std::vector<Tally> counts(parts.size(), Tally(inputs));
  parallel_for(parts.size(), [&](std::size_t part) {
    Tally count(inputs);
    for (std::size_t index = 0; index < parts[part].size(); ++index) {
      if (parts[part].mass(index) > 0) count.add(parts[part].key(index), 1);
    }
    counts[part] = std::move(count);
  });
  return Tally::totals(counts);
}

/// A range of a list, and a circuit that holds for it.
struct StateGroup {
  std::shared_ptr<const Circuit> circuit;
  std::size_t begin;
  std::size_t end;

  std::size_t size() const { return end - begin; }

  /// Makes the circuit its own. If a split then pays, sorts the states for it and returns where the second half starts.
  std::optional<std::size_t> narrow(StateList& list) {
    circuit = std::make_shared<const Circuit>(circuit->given(list.common_bits(begin, end)));
    // A split costs some passes over the circuit and the states, and saves each state a part of the gates.
    if (size() * circuit->gates().size() < 4 * circuit->size() + 24 * size() + 2000) return std::nullopt;
    const std::optional<std::size_t> bit = circuit->best_split();
    return bit ? std::optional(list.partition(begin, end, *bit)) : std::nullopt;
  }
};

/// Splits the list until there are groups enough for the threads, or cuts it where no split pays.
std::vector<StateGroup> tasks_of(StateList& list, Circuit circuit) {
  const std::size_t small = std::max(kLeastStatesATask, list.size() / kSplitTasks);
  const double most_bytes = kMostCircuits * circuit.bytes();
  std::vector<StateGroup> open;
  open.push_back({std::make_shared<const Circuit>(std::move(circuit)), 0, list.size()});
  if (list.size() <= small) return open;
  std::vector<StateGroup> tasks;
  for (double bytes_of_tasks = 0; !open.empty();) {
    std::vector<std::optional<std::size_t>> middles(open.size());
    parallel_for(open.size(), [&](std::size_t index) { middles[index] = open[index].narrow(list); });
    double bytes_if_split = bytes_of_tasks;
    for (const StateGroup& group : open) bytes_if_split += 2 * group.circuit->bytes();
    std::vector<StateGroup> next;
    for (std::size_t index = 0; index < open.size(); ++index) {
      const auto& [own, begin, end] = open[index];
      if (middles[index] && bytes_if_split <= most_bytes) {
        for (const StateGroup& half :
             {StateGroup{own, begin, *middles[index]}, StateGroup{own, *middles[index], end}}) {
          (half.size() <= small ? tasks : next).push_back(half);
          if (half.size() <= small) bytes_of_tasks += own->bytes() / 2;
        }
        continue;
      }
      bytes_of_tasks += own->bytes();
      // Each piece lays out the circuit again.
      const std::size_t piece = std::max(kLeastStatesATask, own->size() / 16);
      for (std::size_t first = begin; first < end; first += piece)
        tasks.push_back({own, first, std::min(first + piece, end)});
    }
    open = std::move(next);
  }
  return tasks;
}

/// How many tasks a thread takes in a row, so that not too many run at once.
std::size_t tasks_in_a_row(const std::vector<StateGroup>& tasks, double bytes) {
  double largest = 0;
  for (const StateGroup& task : tasks) largest = std::max(largest, task.circuit->bytes());
  const double at_once = std::max(1.0, std::floor(kShareOfTasks * bytes / (kCircuitsATask * largest + 1)));
  return block_count(tasks.size(), static_cast<std::size_t>(std::min(at_once, static_cast<double>(tasks.size()))));
}

/// What the tasks of one run of layers share.
struct LayerRun {
  double units;
  double allowance;
  std::span<const double> counts;
  double most_outcomes_a_state;
  std::atomic<std::int64_t> outcomes_left;
};

/// The outcomes of one group, on one thread. It sorts a copy of the states, since it may be stopped at any time.
struct GroupTask {
  LayerRun& run;
  StateList states;
  StateList outcomes;
  Tally lost;
  double relative = 0;
  std::size_t booked = 0;

  bool has_room() {
    checkpoint();
    const auto weight = static_cast<double>(std::max(states.size(), kLeastStatesATask));
    if (static_cast<double>(outcomes.size()) > run.most_outcomes_a_state * weight) run.outcomes_left = -1;
    const auto added = static_cast<std::int64_t>(outcomes.size() - std::exchange(booked, outcomes.size()));
    return (run.outcomes_left -= added) >= 0;
  }

  void expand(StateGroup group) {
    if (run.outcomes_left < 0) return;
    if (const std::optional<std::size_t> middle = group.narrow(states)) {
      expand({group.circuit, group.begin, *middle});
      expand({std::move(group.circuit), *middle, group.end});
      return;
    }
    Expander expander(*group.circuit, run.units, outcomes, [this] { return has_room(); });
    for (std::size_t index = group.begin; index < group.end && !expander.is_stopped(); ++index) {
      const StateList::Key key = states.key(index);
      const double share = run.allowance / 2 * (states.mass(index) + 1 / run.counts[key[0] & (run.counts.size() - 1)]);
      lost.add(key, expander.expand(key, states.mass(index), share));
    }
    relative = std::max(relative, expander.relative());
  }
};

}  // namespace

SparseDistribution::SparseDistribution(std::size_t input_bits, std::size_t widest, double allowance, double bytes)
    : input_bits_(input_bits),
      widest_(widest),
      allowance_(allowance),
      bytes_(bytes),
      counts_(state_count(static_cast<int>(input_bits))),
      errors_(counts_.size()) {}

void SparseDistribution::add(State input, State state, double mass) {
  if (mass == 0) return;
  list_.add(mass)[0] = input | state << input_bits_;
  ++counts_[input];
}

Circuit SparseDistribution::start_circuit(std::size_t width) const {
  // A state's share is at least half the allowance times its mass.
  return {input_bits_, width, allowance_ / (16 * static_cast<double>(widest_))};
}

double SparseDistribution::affordable_outcomes(const Circuit& circuit) const {
  const auto entry_bytes = [](std::size_t words) { return 8 * static_cast<double>(words + 1); };
  // The list and the tasks' copies; a round's circuits, and those that it splits.
  const double held =
      2 * static_cast<double>(size()) * entry_bytes(list_.words()) + 1.5 * kMostCircuits * circuit.bytes();
  // An outcome is in a vector that has grown and then in the new list, or in the tables that merge it.
  return std::max(0.0, (1 - kShareOfTasks) * bytes_ - held) /
         (3 * entry_bytes(StateList::words_for(circuit.outputs().size())) + 32);
}

std::optional<std::size_t> SparseDistribution::apply(Circuit circuit, std::size_t layers, double most_outcomes) {
  const std::size_t inputs = errors_.size();
  const StateList no_outcomes(circuit.outputs().size());
  const auto room = static_cast<std::int64_t>(most_outcomes);
  const double most_a_state = layers > 1 ? kOutcomesAStateOfATask : most_outcomes;
  LayerRun run{static_cast<double>(layers * widest_), static_cast<double>(layers) * allowance_, counts_, most_a_state,
               room};
  std::vector<StateGroup> groups = tasks_of(list_, std::move(circuit));
  std::vector<StateList> parts(groups.size(), no_outcomes);
  std::vector<Tally> lost(groups.size(), Tally(inputs));
  std::vector<double> relative(groups.size());
  parallel_blocks(groups.size(), tasks_in_a_row(groups, bytes_), [&](std::size_t begin, std::size_t end) {
    for (std::size_t index = begin; index < end; ++index) {
      StateGroup& group = groups[index];
      GroupTask task{run, StateList(list_, group.begin, group.end), no_outcomes, Tally(inputs)};
      task.expand({std::move(group.circuit), 0, group.size()});
      task.has_room();
      parts[index] = std::move(task.outcomes);
      lost[index] = std::move(task.lost);
      relative[index] = task.relative;
    }
  });
  if (run.outcomes_left < 0) return std::nullopt;

  list_ = no_outcomes;
  const double rounding = std::ranges::max(relative) + static_cast<double>(StateList::merge(parts)) * kRounding;
  const std::vector<double> merged = states_of_each_input(parts, inputs);
  parallel_for(parts.size(), [&](std::size_t part) {
    StateList& states = parts[part];
    states.filter([&](std::size_t index) {
      const double mass = states.mass(index);
      if (4 * merged[states.key(index)[0] & (inputs - 1)] * mass > run.allowance) return true;
      if (mass > 0) lost[part].add(states.key(index), mass);
      return false;
    });
  });
  counts_ = states_of_each_input(parts, inputs);
  list_ = StateList::joined(parts);
  const std::vector<double> dropped = Tally::totals(lost);
  for (std::size_t input = 0; input < inputs; ++input)
    errors_[input].add({.relative = rounding, .dropped = dropped[input]});
  return room - run.outcomes_left;
}

void SparseDistribution::write(std::span<double> rows) const {
  const std::size_t columns = rows.size() / errors_.size();
  parallel_blocks(list_.size(), 1 << 14, [&](std::size_t begin, std::size_t end) {
    for (std::size_t index = begin; index < end; ++index) {
      const State key = list_.key(index)[0];
      rows[(key & (errors_.size() - 1)) * columns + (key >> input_bits_)] = list_.mass(index);
    }
  });
}

}  // namespace beliefbench::evaluation

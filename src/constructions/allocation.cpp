#include "constructions/allocation.hpp"

#include <algorithm>
#include <numeric>
#include <optional>
#include <queue>
#include <utility>

#include "constructions/joint.hpp"

namespace beliefbench::constructions {
namespace {

/// Hands out the entries of a kernel, each time the heaviest that the row with the most mass missing lacks.
class Shortfall {
 public:
  struct Entry {
    State y;
    State x;
  };

  /// No row will be asked for more than `most` entries beyond its first.
  Shortfall(const Kernel& kernel, std::size_t most)
      : kernel_(kernel), kept_(kernel.values().size()), missing_(kernel.rows(), 1.0), passed_(kernel.rows()) {
    for (State y = 0; y < kernel.rows(); ++y) {
      orders_.push_back(heaviest(kernel.row(y), most + 1));
      queue_.emplace(missing_[y], y);
    }
  }

  State heaviest_of(State y) const { return orders_[y].front(); }

  void keep(State y, State x) {
    kept_[y * kernel_.columns() + x] = true;
    missing_[y] -= kernel_(y, x);
  }

  /// Nothing if no row lacks any mass.
  std::optional<Entry> most_wanted() {
    while (!queue_.empty()) {
      const auto [missing, y] = queue_.top();
      std::size_t& passed = passed_[y];
      while (passed < orders_[y].size() && kept_[y * kernel_.columns() + orders_[y][passed]]) ++passed;
      const bool wants = passed < orders_[y].size() && kernel_(y, orders_[y][passed]) > 0;
      if (wants && missing == missing_[y]) return Entry{y, orders_[y][passed]};
      queue_.pop();
      if (wants) queue_.emplace(missing_[y], y);
    }
    return std::nullopt;
  }

 private:
  const Kernel& kernel_;
  std::vector<bool> kept_;
  std::vector<double> missing_;
  std::vector<std::vector<State>> orders_;
  std::vector<std::size_t> passed_;
  /// May hold a row's earlier, larger figure, which is renewed when it comes to the top.
  std::priority_queue<std::pair<double, State>> queue_;
};

}  // namespace

std::vector<State> heaviest(std::span<const double> values, std::size_t count) {
  std::vector<State> places(values.size());
  std::iota(places.begin(), places.end(), 0);
  const auto end = places.begin() + static_cast<std::ptrdiff_t>(std::min(count, places.size()));
  const auto heavier = [&](State left, State right) {
    return values[left] != values[right] ? values[left] > values[right] : left < right;
  };
  std::nth_element(places.begin(), end, places.end(), heavier);
  std::sort(places.begin(), end, heavier);
  return {places.begin(), end};
}

ShallowPlan heaviest_units(const Kernel& code_mass, std::size_t most) {
  std::vector<double> totals(code_mass.columns());
  for (std::size_t entry = 0; entry < code_mass.values().size(); ++entry) {
    totals[entry % totals.size()] += code_mass.values()[entry];
  }
  ShallowPlan plan;
  plan.first_code = heaviest(totals, 1).front();
  Shortfall shortfall(code_mass, most);
  for (State y = 0; y < code_mass.rows(); ++y) shortfall.keep(y, plan.first_code);
  while (plan.units.size() < most) {
    const auto entry = shortfall.most_wanted();
    if (!entry) break;
    plan.units.push_back({static_cast<std::uint32_t>(entry->y / 2), static_cast<std::uint32_t>(entry->x)});
    shortfall.keep(entry->y, entry->x);
    if (code_mass.k() > 0) shortfall.keep(entry->y ^ 1U, entry->x);
  }
  if (plan.units.empty()) plan.units.push_back({0, static_cast<std::uint32_t>(plan.first_code ^ 1U)});
  return plan;
}

ShallowPlan first_units(const ShallowPlan& plan, std::size_t count) {
  const std::span<const HiddenUnit> units = std::span(plan.units).first(std::min(count, plan.units.size()));
  ShallowPlan part{{units.begin(), units.end()}, plan.first_code, plan.soft_bias};
  std::ranges::stable_sort(part.units, {}, &HiddenUnit::block);
  return part;
}

std::vector<State> heaviest_joint_states(const Kernel& target, std::size_t most, int pair_bit) {
  const State twin = twin_mask(pair_bit);
  const State twin_y = twin & (target.rows() - 1);
  const State twin_x = twin >> target.k();
  // An edge within a row counts as one entry, at its lower end.
  Kernel entries = target;
  for (State entry = 0; entry < entries.values().size(); ++entry) {
    if ((entry & twin_x) != 0) entries.values()[entry ^ twin_x] += std::exchange(entries.values()[entry], 0);
  }
  Shortfall shortfall(entries, most);
  std::vector<State> states;
  const auto keep = [&](State y, State x) {
    shortfall.keep(y, x);
    if (twin_y != 0) shortfall.keep(y ^ twin_y, x);
    states.push_back((y | x << target.k()) & ~twin);
  };
  for (State y = 0; y < target.rows(); ++y) {
    if ((y & twin_y) == 0) keep(y, shortfall.heaviest_of(y));
  }
  while (states.size() < most) {
    const auto entry = shortfall.most_wanted();
    if (!entry) break;
    keep(entry->y, entry->x);
  }
  return states;
}

std::vector<bool> kept_states(const Kernel& target, std::span<const State> states, int pair_bit) {
  std::vector<bool> kept(target.values().size());
  for (const State state : states) {
    kept[state] = true;
    kept[state | twin_mask(pair_bit)] = true;
  }
  return kept;
}

double missed_mass(const Kernel& target, const std::vector<bool>& kept) {
  double worst = 0;
  for (State y = 0; y < target.rows(); ++y) {
    double missed = 0;
    for (State x = 0; x < target.columns(); ++x) missed += kept[y | x << target.k()] ? 0 : target(y, x);
    worst = std::max(worst, missed);
  }
  return worst;
}

std::vector<double> joint_mass_on(const Kernel& target, const std::vector<bool>& kept) {
  std::vector<double> mass = joint_mass(target);
  const std::size_t rows = target.rows();
  std::vector<double> sums(rows);
  std::vector<double> counts(rows);
  for (State state = 0; state < mass.size(); ++state) {
    if (!kept[state]) continue;
    sums[state % rows] += mass[state];
    ++counts[state % rows];
  }
  for (State state = 0; state < mass.size(); ++state) {
    const State y = state % rows;
    if (kept[state]) {
      mass[state] = (sums[y] > 0 ? mass[state] / sums[y] : 1 / counts[y]) / static_cast<double>(rows);
    } else {
      mass[state] = 0;
    }
  }
  return mass;
}

}  // namespace beliefbench::constructions

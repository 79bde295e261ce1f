#include "evaluation/support/expander.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "evaluation/logits.hpp"

namespace beliefbench::evaluation {

Expander::Expander(const Circuit& circuit, double units, StateList& outcomes, std::function<bool()> has_room)
    : circuit_(circuit),
      units_(units),
      outcomes_(outcomes),
      has_room_(std::move(has_room)),
      columns_(circuit.nodes()),
      output_bits_(circuit.nodes()),
      heard_bits_(StateList::words_for(circuit.first_gate() - Circuit::kFirstBit)),
      logits_(circuit.gates().size()),
      keys_(outcomes.words()) {
  lay_out_weights();
  lay_out_outputs();
  for (std::size_t bit = 0; Circuit::kFirstBit + bit < circuit.first_gate(); ++bit) {
    const std::size_t node = Circuit::kFirstBit + bit;
    if (columns_[node].end > 0 || output_bits_[node].mask != 0) heard_bits_[bit / 64] |= unit_mask(bit % 64);
  }
}

void Expander::lay_out_weights() {
  const std::span<const Circuit::Gate> gates = circuit_.gates();
  biases_.reserve(gates.size());
  levels_.push_back(0);
  for (std::uint32_t gate = 0; gate < gates.size(); ++gate) {
    biases_.push_back(gates[gate].bias.sum);
    for (std::size_t term = gates[gate].first_term; term < gates[gate].end_term; ++term) {
      const Node source = circuit_.sources()[term];
      if (source >= circuit_.first_gate() + levels_.back()) levels_.push_back(gate);
      if (std::exchange(columns_[source].end, gate + 1) == 0) columns_[source].first = gate;
    }
  }
  if (!gates.empty()) levels_.push_back(static_cast<std::uint32_t>(gates.size()));
  std::size_t places = 0;
  for (Column& column : columns_) column.place = std::exchange(places, places + (column.end - column.first));
  weights_.resize(places);
  for (std::uint32_t gate = 0; gate < gates.size(); ++gate) {
    for (std::size_t term = gates[gate].first_term; term < gates[gate].end_term; ++term) {
      const Column& column = columns_[circuit_.sources()[term]];
      const std::size_t place = column.place + (gate - column.first);
      CompensatedSum weight{weights_[place]};
      weight.add(circuit_.weights()[term]);
      weights_[place] = weight.sum;
      if (weight.rest == 0) continue;
      rests_.resize(places);
      rests_[place] += weight.rest;
    }
  }
}

void Expander::lay_out_outputs() {
  const std::span<const Node> outputs = circuit_.outputs();
  for (std::size_t bit = 0; bit < outputs.size(); ++bit) {
    const auto word = static_cast<std::uint32_t>(bit / 64);
    OutputBits bits = output_bits_[outputs[bit]];
    if (bits.mask != 0 && bits.word != word) {
      output_bits_.push_back(bits);
      bits = {.next = static_cast<std::uint32_t>(output_bits_.size() - 1)};
    }
    output_bits_[outputs[bit]] = {bits.mask | unit_mask(bit % 64), word, bits.next};
  }
}

inline void Expander::toggle_outputs(std::span<const Node> nodes, std::size_t key) {
  if (outcomes_.words() == 1) {
    std::uint64_t bits = keys_[key];
    for (const Node node : nodes) bits ^= output_bits_[node].mask;
    keys_[key] = bits;
    return;
  }
  for (std::uint32_t place : nodes) {
    do {
      keys_[key + output_bits_[place].word] ^= output_bits_[place].mask;
      place = output_bits_[place].next;
    } while (place != 0);
  }
}

double Expander::expand(StateList::Key state, double mass, double share) {
  on_.clear();
  for (std::size_t word = 0; word < state.size(); ++word) {
    for (std::uint64_t rest = state[word] & heard_bits_[word]; rest != 0; rest &= rest - 1)
      on_.push_back(static_cast<Node>(Circuit::kFirstBit + 64 * word + std::countr_zero(rest)));
  }
  std::fill_n(keys_.begin(), outcomes_.words(), 0);
  toggle_outputs({&Circuit::kOn, 1}, 0);
  toggle_outputs(on_, 0);
  saturation_ = std::max(0.0, std::log(8 * units_ * mass / share)) + circuit_.doubt();
  nearest_ = std::numeric_limits<double>::infinity();
  const double cut = follow({0, 0, 0, 0, 0, mass, share / 2});
  const double settled = static_cast<double>(logits_.size()) * std::exp(circuit_.doubt() - nearest_);
  return cut + 2 * mass * (settled + circuit_.leak());
}

double Expander::relative() const {
  return static_cast<double>(most_factors_) * (kOddsError + kRounding + circuit_.logit_error());
}

/// Takes the likely way to the end, and each turn off it by a call. Returns the mass that it cut off.
double Expander::follow(Path path) {
  const std::size_t callers_soft = soft_.size();
  double cut = branch(path);
  while (path.next_level + 1 < levels_.size() && !is_stopped_) {
    path.first_soft = callers_soft;
    enter_level(path);
    cut += branch(path);
    soft_.resize(callers_soft);
  }
  emit(path);
  return cut;
}

// Each turn may drop a part of the allowance. Half of it goes by weight, since a level may have one turn that matters
// among hundreds that barely do. What the turns leave is for the levels after.
double Expander::branch(Path& path) {
  const std::size_t end = soft_.size();
  if (path.first_soft == end) return 0;
  const double even_share = path.allowance / static_cast<double>(2 * (end - path.first_soft) + 1);
  double mass = path.mass;
  double cut = 0;
  for (std::size_t index = path.first_soft; !is_stopped_; ++index) {
    const SoftGate* const soft = soft_.data();
    for (; index < end && mass * soft[index].turns <= even_share; ++index) {
      cut += mass * soft[index].turns;
      mass *= soft[index].stays;
    }
    if (index == end) break;
    const SoftGate gate = soft[index];
    const std::size_t first_on = on_.size();
    if (path.next_level + 1 < levels_.size()) {
      for (std::size_t place = path.first_on; place < first_on; ++place) {
        if (on_[place] != gate.node) on_.push_back(on_[place]);
      }
      if (!gate.is_likely_on) on_.push_back(gate.node);
    }
    const std::size_t words = outcomes_.words();
    const std::size_t key = path.key + words;
    if (keys_.size() == key) keys_.resize(key + words);
    for (std::size_t word = 0; word < words; ++word) keys_[key + word] = keys_[path.key + word];
    toggle_outputs({&gate.node, 1}, key);
    const double turn = mass * gate.turns;
    const double allowance = even_share + path.allowance / 2 * (turn / path.mass);
    cut += follow({path.next_level, key, first_on, index + 1, path.factors, turn, allowance});
    on_.resize(first_on);
    mass *= gate.stays;
  }
  path.mass = mass;
  path.allowance = std::max(0.0, path.allowance - cut);
  return cut;
}

/// Gives the next level's gates their likely values, and adds those that are not saturated to soft_.
void Expander::enter_level(Path& path) {
  const std::uint32_t begin = levels_[path.next_level];
  const std::uint32_t end = levels_[++path.next_level];
  double* const logits = logits_.data();
#pragma omp simd
  for (std::size_t gate = begin; gate < end; ++gate) logits[gate] = biases_[gate];
  // Now and then nodes that no longer matter are forgotten, or a deep circuit would cost its depth squared.
  if (path.next_level % 8 == 0) {
    const auto is_spent = [&](Node node) { return columns_[node].end <= begin; };
    on_.erase(std::remove_if(on_.begin() + static_cast<std::ptrdiff_t>(path.first_on), on_.end(), is_spent), on_.end());
  }
  const std::size_t end_on = on_.size();
  for (const Node node : std::span(on_).subspan(path.first_on)) {
    const Column& column = columns_[node];
    const double* const weights = weights_.data() + column.place;
    const std::size_t first = column.first;
    const std::size_t last = std::min(end, column.end);
#pragma omp simd
    for (std::size_t gate = std::max<std::size_t>(begin, first); gate < last; ++gate)
      logits[gate] += weights[gate - first];
  }
  const double off_below = -saturation_;
  for (std::uint32_t gate = begin;; ++gate) {
    // Most gates are off, and a loop of their own keeps its numbers in registers.
    double highest = -std::numeric_limits<double>::infinity();
    for (; gate < end && logits[gate] <= off_below; ++gate) highest = std::max(highest, logits[gate]);
    nearest_ = std::min(nearest_, -highest);
    if (gate == end) break;
    if (logits[gate] >= saturation_) {
      nearest_ = std::min(nearest_, logits[gate]);
      on_.push_back(circuit_.first_gate() + gate);
      continue;
    }
    const UnitOdds odds = odds_of(gate, std::span(on_).subspan(path.first_on, end_on - path.first_on));
    soft_.push_back(
        {circuit_.first_gate() + gate, odds.on > odds.off, std::max(odds.on, odds.off), std::min(odds.on, odds.off)});
    if (soft_.back().is_likely_on) on_.push_back(soft_.back().node);
    ++path.factors;
  }
  toggle_outputs(std::span(on_).subspan(end_on), path.key);
}

inline UnitOdds Expander::odds_of(std::uint32_t gate, std::span<const Node> on) {
  CompensatedSum logit = circuit_.gates()[gate].bias;
  for (const Node node : on) {
    const Column& column = columns_[node];
    if (gate - column.first >= column.end - column.first) continue;
    const std::size_t place = column.place + (gate - column.first);
    logit.add(weights_[place]);
    if (!rests_.empty()) logit.rest += rests_[place];
  }
  if (logit.sum == last_logit_.sum && logit.rest == last_logit_.rest) return last_odds_;
  last_logit_ = logit;
  // After cancellation the rest can be the larger.
  CompensatedSum exact{logit.sum};
  exact.add(logit.rest);
  return last_odds_ = precise_odds(exact.sum, exact.rest);
}

void Expander::emit(const Path& path) {
  const std::span<std::uint64_t> key = outcomes_.add(path.mass);
  for (std::size_t word = 0; word < key.size(); ++word) key[word] = keys_[path.key + word];
  most_factors_ = std::max(most_factors_, path.factors);
  constexpr std::size_t kOutcomesBetweenChecks = 512;
  if (outcomes_.size() % kOutcomesBetweenChecks == 0) is_stopped_ = !has_room_();
}

}  // namespace beliefbench::evaluation

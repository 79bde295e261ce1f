#include "evaluation/support/circuit.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "evaluation/logits.hpp"
#include "numerics/huge_pages.hpp"

namespace beliefbench::evaluation {

// exp_upper_bound() may be 4 times too large.
Circuit::Circuit(std::size_t kept, std::size_t width, double most_leak)
    : kept_(kept),
      first_gate_(static_cast<Node>(kFirstBit + kept + width)),
      saturation_(std::log(4 / most_leak)),
      outputs_(kept + width) {
  std::iota(outputs_.begin(), outputs_.end(), kFirstBit);
}

double Circuit::bytes() const {
  return static_cast<double>(gates_.size() * sizeof(Gate) + sources_.size() * (sizeof(Node) + sizeof(double)));
}

void Circuit::reserve(std::size_t terms) {
  sources_.reserve(terms);
  weights_.reserve(terms);
  advise_huge_pages(sources_.data(), terms * sizeof(Node));
  advise_huge_pages(weights_.data(), terms * sizeof(double));
}

template <class Source>
Circuit::Node Circuit::add_unit(CompensatedSum bias, std::span<const double> weights, Source source) {
  double sum = 0;
  double size = 0;
  double strongest = 0;
  for (std::size_t term = 0; term < weights.size(); ++term) {
    const double weight = weights[term];
    const Node node = source(term);
    if (node == kOn) bias.add(weight);
    if (node <= kOn) continue;
    sum += weight;
    size += std::abs(weight);
    strongest = std::max(strongest, weight);
  }
  const double lowest = bias.sum + (sum - size) / 2 - doubt_;
  const double highest = bias.sum + (sum + size) / 2 + doubt_;
  const double as_copy = std::min(strongest - highest, strongest + lowest);
  const double margin = std::max({-highest, lowest, as_copy});
  if (margin >= saturation_) {
    leak_ += exp_upper_bound(-margin);
    if (margin != as_copy) return lowest > 0 ? kOn : kOff;
    std::size_t term = 0;
    while (weights[term] != strongest || source(term) <= kOn) ++term;
    return source(term);
  }
  const std::size_t first = sources_.size();
  sources_.resize(first + weights.size());
  weights_.resize(first + weights.size());
  std::size_t end = first;
  for (std::size_t term = 0; term < weights.size(); ++term) {
    if (weights[term] == 0 || source(term) <= kOn) continue;
    sources_[end] = source(term);
    weights_[end++] = weights[term];
  }
  sources_.resize(end);
  weights_.resize(end);
  gates_.push_back({bias, lowest, highest, first, end});
  return static_cast<Node>(nodes() - 1);
}

bool Circuit::append(const Layer& layer) {
  // A margin takes one rounding for each input, in the bias or in the two sums, and 4 more. The 1e-6 covers their
  // products. A logit has inputs + 1 terms, so its CompensatedSum is within 2 roundings^2 of the row.
  const double roundings = static_cast<double>(layer.inputs + 4) * kRounding;
  const double doubt = roundings * largest_row(layer);
  if (!(doubt < 1)) return false;
  doubt_ = std::max(doubt_, doubt + 1e-6);
  logit_error_ = std::max(logit_error_, 2 * roundings * doubt);
  const std::vector<Node> above(outputs_.begin() + static_cast<std::ptrdiff_t>(kept_), outputs_.end());
  outputs_.resize(kept_);
  for (std::size_t unit = 0; unit < layer.units; ++unit)
    outputs_.push_back(
        add_unit({layer.biases[unit]}, layer.row(unit), [&](std::size_t input) { return above[input]; }));
  return true;
}

Circuit Circuit::given(const StateList::CommonBits& common) const {
  Circuit result;
  result.kept_ = kept_;
  result.first_gate_ = first_gate_;
  result.saturation_ = saturation_;
  result.leak_ = leak_;
  result.doubt_ = doubt_;
  result.logit_error_ = logit_error_;
  result.gates_.reserve(gates_.size());
  result.reserve(sources_.size());
  std::vector<Node> renamed{kOff, kOn};
  renamed.reserve(nodes());
  for (Node bit = 0; bit < first_gate_ - kFirstBit; ++bit) {
    const bool is_seen = StateList::has_bit(common.in_any, bit);
    renamed.push_back(!is_seen ? kOff : StateList::has_bit(common.in_all, bit) ? kOn : kFirstBit + bit);
  }
  for (const Gate& gate : gates_) {
    const Node* const sources = sources_.data() + gate.first_term;
    const Node* const names = renamed.data();
    renamed.push_back(result.add_unit(gate.bias, weights().subspan(gate.first_term, gate.end_term - gate.first_term),
                                      [=](std::size_t term) { return names[sources[term]]; }));
  }
  result.outputs_ = outputs_;
  for (Node& output : result.outputs_) output = renamed[output];
  result.remove_unheard_gates();
  return result;
}

void Circuit::remove_unheard_gates() {
  std::vector<Node> renamed(nodes(), kOff);
  for (const Node output : outputs_) renamed[output] = kOn;
  bool are_all_heard = true;
  for (std::size_t index = gates_.size(); index-- > 0;) {
    if (renamed[first_gate_ + index] == kOff) {
      are_all_heard = false;
      continue;
    }
    for (std::size_t term = gates_[index].first_term; term < gates_[index].end_term; ++term)
      renamed[sources_[term]] = kOn;
  }
  if (are_all_heard) return;
  std::iota(renamed.begin(), renamed.begin() + first_gate_, kOff);
  Node gates = 0;
  std::size_t terms = 0;
  for (std::size_t index = 0; index < gates_.size(); ++index) {
    if (std::exchange(renamed[first_gate_ + index], first_gate_ + gates) == kOff) continue;
    Gate& gate = gates_[gates++] = gates_[index];
    for (std::size_t term = std::exchange(gate.first_term, terms); term < gate.end_term; ++term) {
      sources_[terms] = renamed[sources_[term]];
      weights_[terms++] = weights_[term];
    }
    gate.end_term = terms;
  }
  gates_.resize(gates);
  sources_.resize(terms);
  weights_.resize(terms);
  for (Node& output : outputs_) output = renamed[output];
}

/// Calls visit(node, value) for each value of a bit of the state that alone saturates the gate.
template <class Visit>
void Circuit::for_each_deciding_bit(const Gate& gate, Visit visit) const {
  const double to_be_off = gate.highest + saturation_;
  const double to_be_on = saturation_ - gate.lowest;
  for (std::size_t term = gate.first_term; term < gate.end_term; ++term) {
    if (sources_[term] >= first_gate_) continue;
    const double weight = weights_[term];
    if (std::abs(weight) >= to_be_off) visit(sources_[term], weight < 0 ? 1U : 0U);
    if (std::abs(weight) >= to_be_on) visit(sources_[term], weight > 0 ? 1U : 0U);
  }
}

std::optional<std::size_t> Circuit::best_split() const {
  // The bits that decide the most gates are tried side by side, each value of each in one place of a mask.
  constexpr std::size_t kMostTried = 32;
  constexpr std::size_t kTermsAGate = 8;
  std::vector<std::size_t> decided(first_gate_);
  for (const Gate& gate : gates_) for_each_deciding_bit(gate, [&](Node node, unsigned) { ++decided[node]; });
  std::vector<Node> tried;
  for (Node node = kFirstBit; node < first_gate_; ++node) {
    if (decided[node] > 0) tried.push_back(node);
  }
  if (tried.empty()) return std::nullopt;
  std::ranges::sort(tried, std::greater{}, [&](Node node) { return std::pair(decided[node], node); });
  tried.resize(std::min(tried.size(), kMostTried));
  std::vector<std::uint64_t> place(first_gate_);
  for (std::size_t index = 0; index < tried.size(); ++index) place[tried[index]] = std::uint64_t{1} << 2 * index;

  std::vector<std::uint64_t> needed(nodes());
  for (const Node output : outputs_) needed[output] = ~std::uint64_t{0};
  const std::uint64_t all_places = ~std::uint64_t{0} >> 2 * (kMostTried - tried.size());
  std::vector<std::uint32_t> listeners(nodes());
  std::array<std::size_t, kMostTried> saved{};
  std::size_t all_costs = 0;
  for (std::size_t index = gates_.size(); index-- > 0;) {
    const Gate& gate = gates_[index];
    std::uint64_t stays = needed[first_gate_ + index];
    for_each_deciding_bit(gate, [&](Node node, unsigned value) { stays &= ~(place[node] << value); });
    for (const Node source : sources().subspan(gate.first_term, gate.end_term - gate.first_term)) {
      needed[source] |= stays;
      ++listeners[source];
    }
    const std::size_t cost = kTermsAGate + gate.end_term - gate.first_term + listeners[first_gate_ + index];
    all_costs += cost;
    for (std::uint64_t rest = all_places & ~stays; rest != 0; rest &= rest - 1)
      saved[std::countr_zero(rest) / 2] += cost;
  }
  const auto best = static_cast<std::size_t>(std::ranges::max_element(saved) - saved.begin());
  // Over both values, so an eighth at each.
  if (4 * saved[best] < all_costs) return std::nullopt;
  return tried[best] - kFirstBit;
}

}  // namespace beliefbench::evaluation

#include "evaluation/lazy/state.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <type_traits>

#include "beliefbench/numerics/parallel.hpp"
#include "evaluation/distribution.hpp"

namespace beliefbench::evaluation {
namespace {

// Past this width the states outgrow the second-level cache. A move's cells are then fetched some moves ahead, a pair
// at each visit to a neighbour, so that the waiting overlaps the arithmetic.
constexpr int kCachedBits = 15;
constexpr std::size_t kMovesAhead = 16;
constexpr int kSecondLevelCache = 2;
constexpr std::size_t kLineDoubles = 8;

// The masses of two twins. Every 64-bit CPU has vectors this long, so they need no dispatch.
using TwinMass = double __attribute__((vector_size(2 * sizeof(double))));

template <class Mass>
Mass load_mass(const double* place) {
  Mass mass;
  std::memcpy(&mass, place, sizeof(mass));
  return mass;
}

template <class Mass>
void add_mass(double* place, Mass added) {
  const Mass sum = load_mass<Mass>(place) + added;
  std::memcpy(place, &sum, sizeof(sum));
}

// value(0), or for twins value(0) and value(1).
template <class Mass, class Value>
Mass for_each_lane(Value value) {
  if constexpr (std::is_same_v<Mass, TwinMass>) {
    return Mass{value(0), value(1)};
  } else {
    return value(0);
  }
}

}  // namespace

LazyState::LazyState(int bits, int labels, int twin_bit)
    : bits_(bits),
      labels_(labels),
      twin_bit_(twin_bit),
      below_twin_((1U << twin_bit) - 1),
      above_twin_(~((2U << twin_bit) - 1)),
      storage_(zeroed_states(place(static_cast<NarrowState>(state_count(bits) - 1)) + 2 * kLineDoubles)),
      cells_(&storage_[(0 - reinterpret_cast<std::uintptr_t>(storage_.data())) / sizeof(double) % kLineDoubles]),
      strayed_(zeroed_states(labels * state_count(bits))) {
  for (int bit = 0; bit < bits; ++bit) {
    edges_[bit].step = static_cast<std::ptrdiff_t>(place(rank_of(1U << bit)));
    edges_[kOnEdges + bit].step = -edges_[bit].step;
  }
}

double LazyState::bytes_needed(int bits, int labels) {
  return (16.3 + 8.0 * labels) * static_cast<double>(state_count(bits));
}

void LazyState::load(std::span<const double> mass) {
  parallel_blocks(mass.size(), kStatesPerTask, [&](std::size_t begin, std::size_t end) {
    for (auto state = static_cast<NarrowState>(begin); state < end; ++state) {
      cell(state)[kIdeal] = mass[state];
      cell(state)[kBase] = 0;
    }
  });
  for (Edge& each : edges_) each = {each.step, 0, 0, 0};
  faulty_bits_ = 0;
  false_flags_ = 0;
  total_mass_ = total_mass(mass);
}

void LazyState::apply(const LazyStep& step, const LazyBatch& batch) {
  if (step.is_jump()) return apply_jump(step, batch);
  bits_ > kCachedBits ? apply_moves<true>(step, batch) : apply_moves<false>(step, batch);
}

template <bool kFetches>
void LazyState::apply_moves(const LazyStep& step, const LazyBatch& batch) {
  // Faults of this step must not be moved by it, and go by the ideal masses from before it.
  const std::span<const Move> moves = batch.moves_of(step);
  if (flows_.size() < moves.size()) flows_.resize(moves.size());
  for (std::size_t index = 0; index < moves.size(); ++index) {
    double* const source = cell(moves[index].source);
    flows_[index] = {source, nullptr, source[kBase], source[kIdeal] * moves[index].odds.on};
  }
  for (std::size_t index = 0; index < moves.size(); ++index) {
    const Move& move = moves[index];
    const Move& ahead = batch.moves[std::min(step.first_move + index + kMovesAhead, batch.moves.size() - 1)];
    if (move.twin == 1U << twin_bit_) {
      move_faults<TwinMass, kFetches>(&move, &flows_[index], ahead);
      ++index;
    } else if (move.flips_one_bit()) {
      move_faults<double, kFetches>(&move, &flows_[index], ahead);
    } else {
      move_faults_far(move, flows_[index]);
    }
  }
  if (labels_ > 0) move_strayed(moves);
  apply_transfers(batch.transfers_of(step));
  // A destination may be another move's source, so all sources give before any destination takes.
  for (std::size_t index = 0; index < moves.size(); ++index) flows_[index].source[kIdeal] *= moves[index].odds.off;
  for (const Flow& flow : std::span(flows_).first(moves.size())) flow.destination[kIdeal] += flow.moved;
  add_copies(batch.copies_of(step));
}

// Everything of one move, or of two twins, but the change to `ideal`.
template <class Mass, bool kFetches>
void LazyState::move_faults(const Move* moves, Flow* flows, const Move& ahead) {
  constexpr int kLanes = std::is_same_v<Mass, TwinMass> ? 2 : 1;
  const Move& move = moves[0];
  double* const source = flows[0].source;
  const Edge& own = edge(move.source, std::countr_zero(move.flips));
  double* const destination = source + own.step;
  for (int lane = 0; lane < kLanes; ++lane) flows[lane].destination = destination + lane;
  const auto ideal = load_mass<Mass>(source + kIdeal);
  const auto moved = for_each_lane<Mass>([&](int lane) { return flows[lane].moved; });
  Mass inflow = own.in * load_mass<Mass>(destination + kIdeal);
  Mass out = Mass{} + own.out;
  const NarrowState misfire_bits = move.misfire_bits | moves[kLanes - 1].misfire_bits;
  NarrowState rest = faulty_bits_ & ~move.flips & ~misfire_bits;

  if constexpr (kLanes == 2) {
    // Across the twin bit, each lane is the other's neighbour.
    const Edge& up = edge(0, twin_bit_);
    const Edge& down = edge(~0U, twin_bit_);
    inflow += Mass{up.in * ideal[1], down.in * ideal[0]};
    out += Mass{up.out, down.out};
    const Mass shift{moved[1] * down.spread, moved[0] * up.spread};
    add_mass(source + kBase, shift);
    add_mass(destination + kBase, -shift);
    rest &= ~move.twin;
  }
  const double* coming = nullptr;
  const double* going = nullptr;
  std::uint64_t to_fetch = 0;
  if constexpr (kFetches) {
    coming = cell(ahead.destination());
    going = cell(ahead.source);
    to_fetch = edges_of(ahead.destination(), faulty_bits_ | ahead.misfire_bits);
    __builtin_prefetch(coming);
    __builtin_prefetch(going);
  }
  const auto fetch_one = [&]() __attribute__((always_inline)) {
    if (!kFetches || to_fetch == 0) return;
    const std::ptrdiff_t step = edges_[std::countr_zero(to_fetch)].step;
    __builtin_prefetch(coming + step, 0, kSecondLevelCache);
    __builtin_prefetch(going + step, 0, kSecondLevelCache);
    to_fetch &= to_fetch - 1;
  };
  double out_across = 0;
  const auto visit_neighbours = [&](NarrowState bits, Mass misfire_rate) {
    for (std::uint64_t edges = edges_of(move.source, bits); edges != 0; edges &= edges - 1) {
      fetch_one();
      const Edge& across = edges_[std::countr_zero(edges)];
      const std::ptrdiff_t step = across.step;
      const auto neighbour = load_mass<Mass>(source + step + kIdeal);
      const Mass shift = moved * across.spread - misfire_rate * neighbour;
      inflow += across.in * neighbour;
      out_across += across.out;
      add_mass(source + step + kBase, shift);
      add_mass(destination + step + kBase, -shift);
    }
  };
  visit_neighbours(misfire_bits, for_each_lane<Mass>([&](int lane) { return moves[lane].misfire; }));
  visit_neighbours(rest, Mass{});
  for (std::uint64_t left = to_fetch; left != 0; left &= left - 1) fetch_one();
  out += out_across;

  const auto share = for_each_lane<Mass>([&](int lane) { return moves[lane].odds.on; });
  const auto base = for_each_lane<Mass>([&](int lane) { return flows[lane].base; });
  // Across the own bit, each end is the other's neighbour.
  const Mass shift = share * (base + inflow - out * ideal) + moved * (out + own.in);
  add_mass(source + kBase, -shift);
  add_mass(destination + kBase, shift);
}

void LazyState::move_faults_far(const Move& move, Flow& flow) {
  flow.destination = cell(move.destination());
  const double faults = move.odds.on * faults_at(move.source, flow.base);
  flow.source[kBase] -= faults;
  flow.destination[kBase] += faults;
  keep_faults(move.source, -flow.moved);
  keep_faults(move.destination(), flow.moved);
}

void LazyState::move_strayed(std::span<const Move> moves) {
  strayed_shares_.resize(moves.size() * labels_);
  double* share = strayed_shares_.data();
  for (const Move& move : moves) {
    const double* source = cell(move.source);
    for (int label = 0; label < labels_; ++label) {
      const double inflow = edge(~move.source, label).out * source[edge(move.source, label).step + kIdeal];
      *share++ = move.odds.on * (strayed_[std::size_t{move.source} * labels_ + label] + inflow);
    }
  }
  share = strayed_shares_.data();
  for (const Move& move : moves) {
    const std::size_t source = move.source;
    const std::size_t destination = move.destination();
    const double moved = cell(move.source)[kIdeal] * move.odds.on;
    for (int label = 0; label < labels_; ++label, ++share) {
      strayed_[source * labels_ + label] -= *share;
      strayed_[destination * labels_ + label] += *share;
      const double shift = moved * edge(move.source, label).out;
      strayed_[(source ^ unit_mask(label)) * labels_ + label] += shift;
      strayed_[(destination ^ unit_mask(label)) * labels_ + label] -= shift;
    }
  }
}

void LazyState::apply_transfers(std::span<const Transfer> transfers) {
  for (const Transfer& transfer : transfers) {
    const double mass = transfer.rate * cell(transfer.trigger)[kIdeal];
    cell(transfer.from)[kBase] -= mass;
    cell(transfer.to)[kBase] += mass;
  }
}

// The mass that jumps is set aside while the faults of copying are added, since it has faults of its own.
void LazyState::apply_jump(const LazyStep& step, const LazyBatch& batch) {
  const Jump& jump = step.jump;
  double* const source = cell(jump.source);
  double* const destination = cell(jump.destination);
  const double ideal = source[kIdeal];
  const double faults = faults_at(jump.source, source[kBase]);
  source[kBase] -= faults * jump.odds.on;
  destination[kBase] += faults * jump.odds.on;
  apply_transfers(batch.transfers_of(step));

  const double moved = ideal * jump.odds.on;
  keep_faults(jump.source, -moved);
  source[kIdeal] = ideal * jump.odds.off;
  add_copies(batch.copies_of(step));
  false_flags_ += jump.false_flag;
  destination[kBase] += jump.false_flag * (total_mass_ - moved);
  keep_faults(jump.destination, moved);
  destination[kIdeal] += moved;

  const std::span<const FlipRates> miswrites = batch.miswrites_of(step);
  for (int bit = 0; bit < bits_; ++bit) {
    const double mass = moved * miswrites[bit].from[0];
    destination[kBase] -= mass;
    destination[edge(jump.destination, bit).step + kBase] += mass;
  }
}

// r at a state, given its base.
double LazyState::faults_at(NarrowState state, double base) const {
  const double* const here = cell(state);
  double faults = base - false_flags_ * here[kIdeal];
  for (NarrowState rest = faulty_bits_; rest != 0; rest &= rest - 1) {
    const Edge& across = edge(state, std::countr_zero(rest));
    faults += across.in * here[across.step + kIdeal] - across.out * here[kIdeal];
  }
  return faults;
}

// Makes up in `base` for a change of `ideal`.
void LazyState::keep_faults(NarrowState state, double added_ideal) {
  double* const here = cell(state);
  double out = false_flags_;
  for (NarrowState rest = faulty_bits_; rest != 0; rest &= rest - 1) {
    const Edge& across = edge(state, std::countr_zero(rest));
    here[across.step + kBase] -= added_ideal * across.out;
    out += across.out;
  }
  here[kBase] += added_ideal * out;
}

void LazyState::add_copies(std::span<const FlipRates> rates) {
  for (NarrowState rest = ((1U << bits_) - 1) & ~faulty_bits_; rest != 0; rest &= rest - 1) {
    const FlipRates& rate = rates[std::countr_zero(rest)];
    if (rate.from[0] + rate.from[1] > 0) faulty_bits_ |= rest & -rest;
  }
  for (int bit = 0; bit < bits_; ++bit) {
    Edge& off = edges_[bit];
    Edge& on = edges_[kOnEdges + bit];
    off.out += rates[bit].from[0];
    on.out += rates[bit].from[1];
    if (bit < labels_) continue;
    off.spread = on.in = off.out;
    on.spread = off.in = on.out;
  }
}

// A fault in a label bit takes mass from its input's slice, and the fold gives that mass back to the same input. The
// two cancel, so neither is computed: `spread` and `in` are 0 for such a bit.
void LazyState::fold(std::span<double> mass) const {
  const std::size_t ranks = std::min(mass.size(), kRunRanks);
  Run out_inside{};
  std::array<NarrowState, kRunRanks> states{};
  for (NarrowState rank = 0; rank < ranks; ++rank) {
    states[rank] = state_of(rank);
    for (int rank_bit = 0; rank_bit < std::min(bits_, kRunBits); ++rank_bit)
      out_inside[rank] += edge(states[rank], bit_at(rank_bit)).spread;
  }
  parallel_blocks(mass.size(), kStatesPerTask, [&](std::size_t begin, std::size_t end) {
    for (auto first_rank = static_cast<NarrowState>(begin); first_rank < end; first_rank += kRunRanks) {
      const double* const run = cells_ + place(first_rank);
      const NarrowState first = state_of(first_rank);
      Run ideal{};
      Run faults{};
      for (NarrowState rank = 0; rank < ranks; rank += 2) {
        const double* const twins = run + rank % 4 + kLineDoubles * (rank / 4);
        std::memcpy(&ideal[rank], twins + kIdeal, sizeof(TwinMass));
        std::memcpy(&faults[rank], twins + kBase, sizeof(TwinMass));
      }
      const double out = add_inflow_from_other_runs(first_rank, faults);
      add_inflow_inside_run(ideal, faults);
      for (NarrowState rank = 0; rank < ranks; ++rank) faults[rank] -= (out + out_inside[rank]) * ideal[rank];
      for (int label = 0; label < labels_; ++label) {
        for (NarrowState rank = 0; rank < ranks; ++rank)
          faults[rank] += strayed_[((first | states[rank]) ^ unit_mask(label)) * labels_ + label];
      }
      for (NarrowState rank = 0; rank < ranks; ++rank)
        mass[first | states[rank]] = std::max(0.0, ideal[rank] + faults[rank]);
    }
  });
}

// Across a bit above the run, all its states have the same rates, and their neighbours are a run too. Several are read
// side by side, since memory serves a few streams faster than one. Returns the rate of leaving across these bits.
double LazyState::add_inflow_from_other_runs(NarrowState first_rank, Run& faults) const {
  constexpr int kStreams = 4;
  const double* const run = cells_ + place(first_rank) + kIdeal;
  double out = false_flags_;
  for (int rank_bit = kRunBits; rank_bit < bits_; rank_bit += kStreams) {
    std::array<Edge, kStreams> edges{};
    for (int stream = 0; stream < std::min(kStreams, bits_ - rank_bit); ++stream) {
      edges[stream] = edge(state_of(first_rank), bit_at(rank_bit + stream));
      out += edges[stream].spread;
    }
    for (std::size_t line = 0; line < kRunRanks / 4; ++line) {
      for (const std::size_t half : {0, 2}) {
        TwinMass inflow{};
        for (const Edge& across : edges)
          inflow += across.in * load_mass<TwinMass>(run + across.step + kLineDoubles * line + half);
        add_mass(&faults[4 * line + half], inflow);
      }
    }
  }
  return out;
}

void LazyState::add_inflow_inside_run(const Run& ideal, Run& faults) const {
  const std::size_t ranks = std::min<std::size_t>(state_count(bits_), kRunRanks);
  const TwinMass from_twin{edge(0, twin_bit_).in, edge(~0U, twin_bit_).in};
  for (std::size_t rank = 0; rank < ranks; rank += 2)
    add_mass(&faults[rank], from_twin * TwinMass{ideal[rank + 1], ideal[rank]});
  for (int rank_bit = 1; rank_bit < std::min(bits_, kRunBits); ++rank_bit) {
    const std::size_t across = std::size_t{1} << rank_bit;
    const double to_low = edge(0, bit_at(rank_bit)).in;
    const double to_high = edge(~0U, bit_at(rank_bit)).in;
    for (std::size_t low = 0; low < ranks; low = (low + across + 2) & ~across) {
      add_mass(&faults[low], to_low * load_mass<TwinMass>(&ideal[low + across]));
      add_mass(&faults[low + across], to_high * load_mass<TwinMass>(&ideal[low]));
    }
  }
}

}  // namespace beliefbench::evaluation

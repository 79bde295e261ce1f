#include "evaluation/lazy_state.hpp"

#include <algorithm>
#include <bit>

#include "beliefbench/numerics/parallel.hpp"
#include "evaluation/distribution.hpp"

namespace beliefbench::evaluation {
namespace {

constexpr std::size_t kMostMoves = 2 * SquareLayer::kMaxWidth;
// States that differ only in these bits have no gap between them.
constexpr int kFoldBlockBits = 8;
constexpr std::size_t kStatesPerTask = 1 << 14;

}  // namespace

LazyState::LazyState(int bits, int labels)
    : bits_(bits),
      labels_(labels),
      cells_(zeroed_states(place(static_cast<NarrowState>(state_count(bits) - 1)) + 2)),
      strayed_(zeroed_states(labels * state_count(bits))) {
  for (int bit = 0; bit < bits; ++bit) {
    edges_[2 * bit].step = static_cast<std::ptrdiff_t>(place(1U << bit));
    edges_[2 * bit + 1].step = -edges_[2 * bit].step;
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
  false_flags_ = 0;
  total_mass_ = total_mass(mass);
}

void LazyState::apply(const LazyStep& step, const LazyBatch& batch) {
  if (step.is_jump()) return apply_jump(step, batch);
  // Faults of this step must not be moved by it, and go by the ideal masses from before it.
  const std::span<const Move> moves = batch.moves_of(step);
  std::array<double, kMostMoves> before;
  for (std::size_t index = 0; index < moves.size(); ++index) before[index] = cell(moves[index].source)[kBase];
  for (std::size_t index = 0; index < moves.size(); ++index) move_faults(moves[index], before[index]);
  if (labels_ > 0) move_strayed(moves);
  apply_transfers(batch.transfers_of(step));
  move_ideal(moves);
  add_copies(batch.copies_of(step));
}

// Everything of one move but its change to `ideal`.
void LazyState::move_faults(const Move& move, double base_before) {
  double* const source = cell(move.source);
  const Edge& own = edge(move.source, move.unit);
  double* const destination = source + own.step;
  const double ideal = source[kIdeal];
  const double moved = ideal * move.odds.on;
  const std::array<double, 2> misfire{0, move.misfire};
  double inflow = 0;
  double out = 0;
  NarrowState state = move.source;
  NarrowState misfire_bits = move.misfire_bits;
  for (const Edge *pair = edges_.data(), *end = pair + 2 * bits_; pair != end;
       pair += 2, state >>= 1U, misfire_bits >>= 1U) {
    const Edge& across = pair[state & 1U];
    const std::ptrdiff_t step = across.step;
    const double neighbour = source[step + kIdeal];
    const double shift = moved * across.spread - misfire[misfire_bits & 1U] * neighbour;
    inflow += across.in * neighbour;
    out += across.out;
    if (&across == &own) continue;
    source[step + kBase] += shift;
    destination[step + kBase] -= shift;
  }
  const double faults_moved = move.odds.on * (base_before + inflow - out * ideal);
  // Across the own bit, each end is the other's neighbour.
  source[kBase] -= faults_moved + moved * (out + own.in);
  destination[kBase] += faults_moved + moved * (out + own.in);
}

void LazyState::move_strayed(std::span<const Move> moves) {
  std::array<double, kMostMoves * SquareLayer::kMaxWidth> shares;
  double* share = shares.data();
  for (const Move& move : moves) {
    const double* source = cell(move.source);
    for (int label = 0; label < labels_; ++label) {
      const double inflow = edge(~move.source, label).out * source[edge(move.source, label).step + kIdeal];
      *share++ = move.odds.on * (strayed_[std::size_t{move.source} * labels_ + label] + inflow);
    }
  }
  share = shares.data();
  for (const Move& move : moves) {
    const std::size_t source = move.source;
    const std::size_t destination = source ^ unit_mask(move.unit);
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

// A destination may be another move's source, so all sources give before any destination takes.
void LazyState::move_ideal(std::span<const Move> moves) {
  std::array<double, kMostMoves> moved;
  for (std::size_t index = 0; index < moves.size(); ++index) {
    double& ideal = cell(moves[index].source)[kIdeal];
    moved[index] = ideal * moves[index].odds.on;
    ideal *= moves[index].odds.off;
  }
  for (std::size_t index = 0; index < moves.size(); ++index) {
    cell(moves[index].source ^ (1U << moves[index].unit))[kIdeal] += moved[index];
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
  double faults = source[kBase] - false_flags_ * ideal;
  for (int bit = 0; bit < bits_; ++bit) {
    const Edge& across = edge(jump.source, bit);
    faults += across.in * source[across.step + kIdeal] - across.out * ideal;
  }
  source[kBase] -= faults * jump.odds.on;
  destination[kBase] += faults * jump.odds.on;
  apply_transfers(batch.transfers_of(step));

  const double moved = ideal * jump.odds.on;
  add_ideal_keeping_faults(jump.source, -moved);
  source[kIdeal] = ideal * jump.odds.off;
  add_copies(batch.copies_of(step));
  false_flags_ += jump.false_flag;
  destination[kBase] += jump.false_flag * (total_mass_ - moved);
  add_ideal_keeping_faults(jump.destination, moved);

  const std::span<const FlipRates> miswrites = batch.miswrites_of(step);
  for (int bit = 0; bit < bits_; ++bit) {
    const double mass = moved * miswrites[bit].from[0];
    destination[kBase] -= mass;
    destination[edge(jump.destination, bit).step + kBase] += mass;
  }
}

void LazyState::add_ideal_keeping_faults(NarrowState state, double mass) {
  double* const here = cell(state);
  double out = false_flags_;
  for (int bit = 0; bit < bits_; ++bit) {
    const Edge& across = edge(state, bit);
    here[across.step + kBase] -= mass * across.out;
    out += across.out;
  }
  here[kBase] += mass * out;
  here[kIdeal] += mass;
}

void LazyState::add_copies(std::span<const FlipRates> rates) {
  for (int bit = 0; bit < bits_; ++bit) {
    Edge& off = edges_[2 * bit];
    Edge& on = edges_[2 * bit + 1];
    off.out += rates[bit].from[0];
    on.out += rates[bit].from[1];
    if (bit < labels_) continue;
    off.spread = on.in = off.out;
    on.spread = off.in = on.out;
  }
}

void LazyState::fold(std::span<double> mass) const {
  const std::size_t block = state_count(std::min(bits_, kFoldBlockBits));
  parallel_blocks(mass.size(), kStatesPerTask, [&](std::size_t begin, std::size_t end) {
    for (std::size_t first = begin; first < end; first += block)
      fold_block(static_cast<NarrowState>(first), mass.subspan(first, block));
  });
}

void LazyState::fold_block(NarrowState first, std::span<double> mass) const {
  const double* const cells = cell(first);
  const std::size_t size = mass.size();
  std::array<double, state_count(kFoldBlockBits)> ideal;
  std::array<double, state_count(kFoldBlockBits)> faults;
  for (std::size_t index = 0; index < size; ++index) {
    ideal[index] = cells[2 * index + kIdeal];
    faults[index] = cells[2 * index + kBase] - false_flags_ * ideal[index];
  }
  // Once the label bits are summed out, a fault in one of them that was never moved has changed nothing.
  for (int bit = labels_; bit < bits_; ++bit) {
    const std::size_t half = state_count(bit);
    if (half >= size) {
      const Edge across = edge(first, bit);
      const double* const neighbours = cells + across.step + kIdeal;
#pragma omp simd
      for (std::size_t index = 0; index < size; ++index)
        faults[index] += across.in * neighbours[2 * index] - across.out * ideal[index];
      continue;
    }
    const double rise = edges_[2 * bit].out;
    const double fall = edges_[2 * bit + 1].out;
    for (std::size_t start = 0; start < size; start += 2 * half) {
      for (std::size_t off = start; off < start + half; ++off) {
        const double flow = rise * ideal[off] - fall * ideal[off + half];
        faults[off] -= flow;
        faults[off + half] += flow;
      }
    }
  }
  for (std::size_t index = 0; index < size; ++index) {
    for (int label = 0; label < labels_; ++label)
      faults[index] += strayed_[((first + index) ^ unit_mask(label)) * labels_ + label];
    mass[index] = std::max(0.0, ideal[index] + faults[index]);
  }
}

}  // namespace beliefbench::evaluation

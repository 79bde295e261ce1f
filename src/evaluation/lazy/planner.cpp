#include "evaluation/lazy/planner.hpp"

#include <algorithm>

#include "beliefbench/numerics/parallel.hpp"

namespace beliefbench::evaluation {
namespace {

// Beyond this a step is far too blunt for any resolution, and the error analysis assumes less.
constexpr double kMostFaults = 0.25;

void clear_batch(LazyBatch& batch) {
  batch.steps.clear();
  batch.rates.clear();
  batch.moves.clear();
  batch.transfers.clear();
}

// Keeps the step that `read` makes if it succeeds and the step is sharp, and otherwise takes back its parts.
template <class Read>
bool try_step(std::size_t first_layer, LazyBatch& batch, Read&& read) {
  LazyStep step;
  step.first_layer = first_layer;
  step.first_rate = batch.rates.size();
  step.first_move = batch.moves.size();
  step.first_transfer = batch.transfers.size();
  if (read(step) && step.errors.faults + step.errors.left_out < kMostFaults) {
    step.transfer_count = batch.transfers.size() - step.first_transfer;
    batch.steps.push_back(step);
    return true;
  }
  batch.rates.resize(step.first_rate);
  batch.moves.resize(step.first_move);
  batch.transfers.resize(step.first_transfer);
  return false;
}

}  // namespace

bool LazyPlanner::scan(std::size_t index, Patterns& patterns, Layer& layer) {
  if (index >= buffer_.size()) return false;
  layer = buffer_[index];
  if (layer.inputs != layer.units || !square_.assign(layer)) return false;
  scan_rows(layer, patterns.data());
  return true;
}

// Returns the number of layers to go on by: 0 if the buffer should be filled again from this one.
std::size_t LazyPlanner::plan_step(std::size_t index, std::size_t first_layer, LazyBatch& batch) {
  std::array<Layer, 3> layers;
  if (!scan(index, patterns_[0], layers[0])) return 1;
  if (!JumpReader::may_start(layers[0], patterns_[0].data())) {
    try_step(first_layer, batch,
             [&](LazyStep& step) { return moves_.read(layers[0], patterns_[0].data(), step, batch); });
    return 1;
  }
  if (index > 0 && index + 3 > buffer_.size()) return 0;
  const bool planned =
      scan(index + 1, patterns_[1], layers[1]) && scan(index + 2, patterns_[2], layers[2]) &&
      try_step(first_layer, batch, [&](LazyStep& step) {
        return jumps_.read(layers, {patterns_[0].data(), patterns_[1].data(), patterns_[2].data()}, step, batch);
      });
  return planned ? 3 : 1;
}

void LazyPlanner::plan(const Network& network, std::size_t first, std::size_t end, LazyBatch& batch) {
  // Layers are read soon after they are made, while they are in the cache.
  constexpr std::size_t kParametersAtOnce = 1 << 12;
  clear_batch(batch);
  while (first < end) {
    const std::size_t width = network.width(first);
    if (width == 0 || width > SquareLayer::kMaxWidth || network.width(first + 1) != width) {
      ++first;
      continue;
    }
    const std::size_t wanted = 3 * block_count(std::min(end - first, kParametersAtOnce / (width * (width + 1))), 3);
    const std::size_t most = std::min(wanted, network.depth() - first);
    std::size_t count = 1;
    while (count < most && network.width(first + count + 1) == width) ++count;
    network.fill(first, count, buffer_);
    std::size_t index = 0;
    for (std::size_t taken = 1; taken > 0 && index < std::min(end - first, count); index += taken) {
      taken = plan_step(index, first + index, batch);
    }
    first += index;
  }
}

bool LazyPlanner::plan_layer(const Layer& layer, LazyBatch& batch) {
  clear_batch(batch);
  scan_rows(layer, patterns_[0].data());
  return try_step(0, batch, [&](LazyStep& step) { return moves_.read(layer, patterns_[0].data(), step, batch); });
}

std::size_t for_each_lazy_step(const Network& network, std::size_t first, std::size_t end, const StepLimits& limits,
                               const std::function<bool(const LazyStep&, const LazyBatch&)>& consume) {
  // A round plans several batches while it consumes those of the round before. They start small, since a stretch may
  // end at once. Lengths are multiples of three, so that a run of jumps is not cut inside one.
  constexpr std::size_t kLongestBatch = 96;
  constexpr std::size_t kMovesThatStayCached = 2048;
  const std::size_t batches = thread_count() == 1 ? 1 : 8;
  std::vector<LazyPlanner> planners(thread_count(), LazyPlanner(limits));
  const int outer_index = thread_count() == 1 ? thread_index() : 0;
  std::vector<LazyBatch> ready(batches);
  std::vector<LazyBatch> planned(batches);
  std::size_t position = first;
  std::size_t planned_end = first;
  bool stopped = false;
  const auto consume_ready = [&](std::size_t ready_end) {
    for (const LazyBatch& batch : ready) {
      for (const LazyStep& step : batch.steps) {
        if (step.first_layer < position) continue;
        if (step.first_layer > position || position + step.layers > end || !consume(step, batch)) return false;
        position += step.layers;
      }
    }
    return position >= ready_end;
  };
  for (std::size_t length = 6; !stopped && position < end;) {
    const std::size_t ready_end = planned_end;
    parallel_for(1 + batches, [&](std::size_t task) {
      if (task == 0) {
        stopped = !consume_ready(ready_end);
        return;
      }
      const std::size_t start = std::min(end, ready_end + (task - 1) * length);
      planners[thread_index() - outer_index].plan(network, start, std::min(end, start + length), planned[task - 1]);
    });
    if (stopped) stopped = !consume_ready(ready_end);
    planned_end = std::min(end, ready_end + batches * length);
    std::swap(ready, planned);
    if (ready.back().moves.size() < kMovesThatStayCached) length = std::min(2 * length, kLongestBatch);
  }
  return position;
}

}  // namespace beliefbench::evaluation

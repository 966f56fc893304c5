#include "backend/cuda/reduce/tiles.hpp"

#include "backend/cuda/compiled/kernels.hpp"
#include "backend/cuda/interpreter.hpp"
#include "backend/producer.hpp"

namespace gpuarr::cuda {
namespace {

// A tile is a sixteenth of the operand within these bounds. The largest stays in an H100's cache.
constexpr int64_t kTilesWanted = 16;
constexpr int64_t kSmallestTileBytes = int64_t{512} << 10;
constexpr int64_t kLargestTileBytes = int64_t{32} << 20;

// The first tile, which no other is larger than. It exceeds `elements` only if one span does.
Producer::Tile first_tile(const ReductionPlan& plan, int64_t span_length, int64_t elements) {
  const auto fitting = [&](int64_t each, int64_t most) {
    return std::clamp<int64_t>(elements / each, 1, most);
  };
  const int64_t spans = fitting(span_length * plan.inner, ceil_div(plan.length, span_length));
  const bool is_whole = plan.length * plan.inner <= elements;
  return {{0, fitting(plan.length * plan.inner, plan.outer)},
          {0, is_whole ? plan.length : std::min(plan.length, spans * span_length)},
          {0, fitting(span_length, plan.inner)}};
}

// Moves the range on. Past the end it starts again, and the answer is false.
bool advance(Producer::Range& range, int64_t count, int64_t end) {
  const bool has_more = range.first + count < end;
  range.first = has_more ? range.first + count : 0;
  range.count = std::min(count, end - range.first);
  return has_more;
}

}  // namespace

void reduce_in_tiles(const ReductionTask& task, const Strategy& strategy, const Batching& batching,
                     const Gpu& gpu, Scratch& scratch,
                     const std::function<void(const TileReduction&)>& reduce) {
  const ReductionPlan& plan = task.plan;
  const int64_t span_length = std::min(plan.length, span_length_of(strategy));
  const int64_t wanted_bytes = plan.outputs() * plan.length / kTilesWanted * batching.itemsize;
  const int64_t bytes = std::clamp(wanted_bytes, kSmallestTileBytes, kLargestTileBytes);
  const Producer::Tile first = first_tile(plan, span_length, bytes / batching.itemsize);
  std::byte* const values = scratch.allocate(first.size() * batching.itemsize);

  Producer::Tile tile = first;
  do {
    task.producer->produce(tile, values, [&](const ElementwiseTask& part) {
      if (!part.program.calls_formula || !gpu.kernels->run(part)) interpret(part, gpu);
    });
    ReductionPlan part;
    part.outer = tile.outer.count;
    part.length = tile.length.count;
    part.inner = tile.inner.count;
    part.elements.axes[0] = {Divisor(tile.size()), batching.itemsize};
    const int64_t first_output = tile.outer.first * plan.inner + tile.inner.first;
    reduce({{task.spec, part, values, task.results + first_output * itemsize(task.spec.result)},
            strategy_for_part(strategy, part, batching),
            first_output,
            tile.length.first / span_length,
            tile.length.first});
  } while (advance(tile.inner, first.inner.count, plan.inner) ||
           advance(tile.length, first.length.count, plan.length) ||
           advance(tile.outer, first.outer.count, plan.outer));
}

}  // namespace gpuarr::cuda

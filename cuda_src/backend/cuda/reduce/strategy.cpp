#include "backend/cuda/reduce/strategy.hpp"

#include <bit>
#include <cstdlib>
#include <numeric>

#include "core/error.hpp"

namespace gpuarr::cuda {
namespace {

int64_t knob(const char* name, int64_t fallback) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::atol(text) : fallback;
}

#define kShortestRow knob("K_SHORTEST_ROW", 8)
#define kThinColumnLength knob("K_THIN_LENGTH", 16)
#define kThinSliceElements knob("K_THIN_SLICE", 512)
#define kRowBatchesPerThread knob("K_ROW_BATCHES", 8)
#define kMinTeam knob("K_MIN_TEAM", 8)
#define kRowWaves knob("K_ROW_WAVES", 2)
#define kColumnWaves knob("K_COLUMN_WAVES", 2)
#define kMinBatchesPerSpan knob("K_MIN_BATCHES", 4)
#define kRowsPerThread knob("K_ROWS_PER_THREAD", 32)
#define kMaxWideFold knob("K_MAX_FOLD", 8)

constexpr int kWarp = 32;

int64_t resident_threads(const Gpu& gpu) {
  return int64_t{gpu.multiprocessors} * gpu.threads_per_multiprocessor;
}

int ceil_log2(int64_t value) { return std::bit_width(static_cast<uint64_t>(value - 1)); }

unsigned checked_blocks(int64_t blocks) {
  if (blocks > INT32_MAX) fail(ErrorKind::Value, "the reduction has too many outputs for a GPU");
  return static_cast<unsigned>(blocks);
}

// Cuts `length` into about `wanted` spans, each a whole number of batches.
Split split_into(int64_t length, int64_t wanted, int64_t batch) {
  const int64_t batches = ceil_div(length, batch);
  const int64_t spans = std::max<int64_t>(1, std::min(wanted, batches / kMinBatchesPerSpan));
  const int64_t span_length = ceil_div(batches, spans) * batch;
  return {Divisor(ceil_div(length, span_length)), span_length};
}

Strategy thin_strategy(const ReductionPlan& plan, const Batching& batching) {
  Strategy strategy{ThinGeometry{plan.outputs(), plan.length, Divisor(plan.inner)}};
  strategy.blocks =
      checked_blocks(ceil_div<int64_t>(plan.outputs(), batching.thin_outputs * kReduceThreads));
  return strategy;
}

Strategy row_strategy(const ReductionPlan& plan, const Batching& batching, const Gpu& gpu) {
  const int64_t batch = int64_t{batching.row_chunk} * batching.row_chunks;
  const int64_t batches = ceil_div(plan.length, batch);
  const int64_t wanted_threads = kRowWaves * resident_threads(gpu);

  // Small teams merge less. But a team should read whole cache lines, and the GPU must be filled.
  const int64_t team = std::max({kMinTeam, ceil_div(batches, kRowBatchesPerThread),
                                 ceil_div(wanted_threads, plan.outer)});
  const int team_bits = ceil_log2(std::min({team, batches, int64_t{kReduceThreads}}));
  const int64_t threads = plan.outer << team_bits;
  const Split split = split_into(plan.length, wanted_threads / threads, batch << team_bits);

  Strategy strategy{RowGeometry{plan.outer, plan.length, team_bits, split}};
  strategy.spans = split.spans.value();
  strategy.blocks = checked_blocks(ceil_div<int64_t>(threads * strategy.spans, kReduceThreads));
  strategy.chunk = batching.row_chunk;
  strategy.pitch = std::gcd<int64_t>(strategy.chunk, plan.outer == 1 ? 0 : plan.length);
  return strategy;
}

Strategy column_strategy(const ReductionPlan& plan, const Batching& batching, const Gpu& gpu) {
  const int64_t width = batching.column_width;
  const int64_t cells = width * kReduceThreads;
  // Folding leaves fewer partial results to write, but each thread should keep enough rows.
  const int64_t deepest_fold = std::max<int64_t>(1, plan.length / kRowsPerThread);
  const int64_t tiles = ceil_div(plan.inner, cells / std::min(deepest_fold, kMaxWideFold));
  int64_t tile_width = plan.inner;
  if (tiles > 1) tile_width = round_up(ceil_div(plan.inner, tiles), 8 * width);
  // Never less than a warp's worth, though.
  int64_t fold = std::min(cells / tile_width, std::max(deepest_fold, kWarp * width / tile_width));
  if (const int64_t whole = width / std::gcd(tile_width, width); fold > whole) fold -= fold % whole;

  const Divisor tile_count(ceil_div(plan.inner, tile_width));
  const int64_t threads = round_up<int64_t>(ceil_div(fold * tile_width, width), kWarp);
  const int64_t strips = plan.outer * tile_count.value();
  const Split split =
      split_into(plan.length, kColumnWaves * resident_threads(gpu) / (strips * threads),
                 fold * batching.column_rows);

  Strategy strategy{ColumnGeometry{plan.length, plan.inner, tile_count,
                                   static_cast<int>(tile_width), static_cast<int>(fold), split}};
  strategy.spans = split.spans.value();
  strategy.blocks = checked_blocks(strips * strategy.spans);
  strategy.threads = static_cast<unsigned>(threads);
  strategy.shared_bytes = threads * width * batching.partial_bytes;
  strategy.chunk = batching.column_width;
  const int64_t row_pitch = tile_count.value() == 1 ? fold * plan.inner : plan.inner;
  const int64_t outer_pitch = plan.outer == 1 ? 0 : plan.length * plan.inner;
  strategy.pitch = std::gcd(width, std::gcd(row_pitch, outer_pitch));
  return strategy;
}

}  // namespace

Strategy choose_strategy(const ReductionPlan& plan, const Batching& batching, const Gpu& gpu) {
  if (plan.positions) return row_strategy(plan, batching, gpu);
  if (plan.length < kShortestRow) return thin_strategy(plan, batching);
  if (plan.inner == 1) return row_strategy(plan, batching, gpu);
  if (plan.length <= kThinColumnLength || plan.length * plan.inner < kThinSliceElements) {
    return thin_strategy(plan, batching);
  }
  return column_strategy(plan, batching, gpu);
}

MergeGeometry choose_merge(int64_t outputs, int64_t spans, const Gpu& gpu) {
  // Wide blocks read whole cache lines; narrow ones give each thread fewer spans to wait for.
  const int for_filling = ceil_log2(ceil_div<int64_t>(outputs, 4 * gpu.multiprocessors));
  const int for_few_spans = std::max(0, ceil_log2(kReduceThreads) - ceil_log2(spans));
  const int width_bits = std::min(std::max(for_filling, for_few_spans), ceil_log2(kReduceThreads));
  return {outputs, spans, width_bits};
}

}  // namespace gpuarr::cuda

#include "backend/cuda/reduce/strategy.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "core/error.hpp"

namespace gpuarr::cuda {
namespace {

// The measurements are of 2^26 float32 on an H100 or an H200, as multiples of the time that the
// memory bus needs. Changing a constant changes the order of additions, and so the last bits.

// Summing rows of 8 takes 1.07 in the thin kernel and 1.4 in the row kernel; rows of 16, 1.6
// and 1.1.
constexpr int64_t kShortestRow = 13;
// Variance down 16 rows takes 1.1 in the thin kernel and 1.3 in the column kernel.
constexpr int64_t kShortestColumn = 17;
// The thin kernel is no slower up to here, given enough columns to fill the GPU.
constexpr int64_t kLongestThin = 1024;
// A block of the column kernel needs this many elements for each byte of a partial result, or
// merging takes over: variance of slices of (300, 3) takes 3.9 there and 1.8 in the thin kernel.
constexpr int64_t kColumnElementsPerPartialByte = 64;
// Thin threads on narrow slices thrash the cache unless each has a single output: 1.9 against 1.4
// for slices of (40, 3).
constexpr int64_t kShortestFullDepth = 32;
// A team of 4 reads half a cache line at a time: 1.2 against 1.1 for rows of 257.
constexpr int64_t kSmallestLongRowTeam = 8;
// Rows of 1001 take 1.10 with 16 batches a thread and 1.03 with 4. Reducers whose partial results
// are costly to merge get twice as many.
constexpr int64_t kBatchesPerRowThread = 4;
// Variance down 257 rows takes 1.27 with this and 1.5 with half or twice as many.
constexpr int64_t kRowsPerColumnThread = 64;
// A deeper fold means narrower tiles: 129 columns take 1.2 with this and 1.3 with 8.
constexpr int64_t kDeepestWideFold = 4;
// What starting and merging a span costs, in batches. With 20, 600 rows take 1.21 instead of 1.14.
constexpr int64_t kSpanOverhead = 4;
constexpr int64_t kMostWaves = 8;
// Up to this many batches are over before the kernel that merges spans could be launched: summing
// 1,000 elements takes 9.5 us in two spans.
constexpr int64_t kBatchesInOneLaunch = 8;

int ceil_log2(int64_t value) {
  return static_cast<int>(std::bit_width(static_cast<uint64_t>(value - 1)));
}

int floor_log2(int64_t value) { return ceil_log2(value + 1) - 1; }

int64_t checked_blocks(int64_t blocks) {
  if (blocks > INT32_MAX) fail(ErrorKind::Value, "the reduction has too many outputs for a GPU");
  return blocks;
}

Split split_by(int64_t length, int64_t span_length) {
  return {Divisor(ceil_div(length, span_length)), span_length};
}

// The length of spans of whole batches. `strips` blocks share each span, and the GPU holds
// `resident` at a time. More spans fill its last wave of blocks better, but each has to be merged.
int64_t choose_span_length(int64_t length, int64_t batch, int64_t strips, int64_t resident) {
  const int64_t batches = ceil_div(length, batch);
  if (batches <= kBatchesInOneLaunch) return batches * batch;
  const auto cost = [&](int64_t spans) {
    const int64_t blocks = strips * spans;
    // Two thirds of a wave still fill the bus; fewer blocks take as long as that.
    const int64_t last_wave = (blocks - 1) % resident + 1;
    return (blocks - last_wave + std::max(last_wave, 2 * resident / 3)) *
           (ceil_div(batches, spans) + kSpanOverhead);
  };
  int64_t best = 1;
  for (int64_t waves = 1; waves <= kMostWaves; ++waves) {
    const int64_t spans = std::min(waves * resident / strips, batches / 2);
    if (spans > best && cost(spans) < cost(best)) best = spans;
  }
  return ceil_div(batches, best) * batch;
}

int thin_depth(const ReductionPlan& plan, const Batching& batching) {
  if (plan.length <= kShallowDepth) return kShallowDepth;
  if (plan.length >= kShortestFullDepth && plan.inner < kWarpSize) return batching.thin_elements;
  return kMiddleDepth;
}

int64_t thin_blocks(const ReductionPlan& plan, const Batching& batching, int depth) {
  const int outputs_per_thread = batching.thin_elements / depth;
  return ceil_div(plan.outputs(), int64_t{kReduceThreads} * outputs_per_thread);
}

bool suits_thin(const ReductionPlan& plan, const Batching& batching, const Gpu& gpu) {
  if (plan.inner == 1) return plan.length < kShortestRow;
  if (plan.length < kShortestColumn) return true;
  if (plan.length > kLongestThin) return false;
  if (plan.length * plan.inner < kColumnElementsPerPartialByte * batching.partial_bytes)
    return true;
  // It loads single elements, which fills the bus only if they are large enough.
  return batching.itemsize >= 4 && plan.inner >= kWarpSize &&
         thin_blocks(plan, batching, thin_depth(plan, batching)) >=
             int64_t{2} * gpu.multiprocessors;
}

Strategy lay_out_thin(const ReductionPlan& plan, const Batching& batching, int depth) {
  Strategy strategy{
      ThinGeometry{plan.outputs(), static_cast<int>(plan.length), depth, Divisor(plan.inner)}};
  strategy.grid.blocks = checked_blocks(thin_blocks(plan, batching, depth));
  strategy.step = plan.inner;
  strategy.output_step = kReduceThreads * (plan.inner == 1 ? plan.length : 1);
  return strategy;
}

// `batch` is what one thread takes at a time, and `resident` how many blocks the GPU holds.
int row_team_bits(const ReductionPlan& plan, int64_t batch, int partial_bytes, int64_t resident) {
  const int64_t share = kBatchesPerRowThread * (partial_bytes > 16 ? 2 : 1);
  const int64_t batches = std::max<int64_t>(1, plan.length / batch);
  // Work for a few blocks is bound by latency, so no thread should wait for a second batch.
  if (plan.outer * batches <= resident * kWarpSize) {
    return ceil_log2(std::clamp<int64_t>(ceil_div(plan.length, batch), 1, kReduceThreads));
  }
  // Small teams merge less, but there must be a few waves of threads.
  const int wanted = ceil_log2(std::max({kSmallestLongRowTeam, batches / share,
                                         ceil_div(4 * resident * kReduceThreads, plan.outer)}));
  // Each member gets a whole batch, or two if the merge has three steps or more.
  const int most =
      floor_log2(std::min<int64_t>(batches < 8 ? batches : batches / 2, kReduceThreads));
  // Even so, a pair reads much better than a thread on its own.
  const int least = plan.length > batch + batch / 4 ? 1 : 0;
  return std::max(least, std::min(wanted, most));
}

int64_t row_strips(const ReductionPlan& plan, int team_bits) {
  return ceil_div<int64_t>(plan.outer << team_bits, kReduceThreads);
}

Strategy lay_out_rows(const ReductionPlan& plan, const Batching& batching, int team_bits,
                      int64_t span_length) {
  const Split split = split_by(plan.length, span_length);
  const int64_t step = int64_t{batching.row_chunk} << team_bits;
  Strategy strategy{RowGeometry{plan.outer, plan.length, team_bits, Divisor(step), split}};
  strategy.spans = split.spans.value();
  strategy.grid.blocks = checked_blocks(row_strips(plan, team_bits) * strategy.spans);
  strategy.chunk = batching.row_chunk;
  strategy.step = step;
  strategy.pitch = std::gcd<int64_t>(strategy.chunk, plan.outer == 1 ? 0 : plan.length);
  return strategy;
}

Strategy row_strategy(const ReductionPlan& plan, const Batching& batching, const Gpu& gpu) {
  const int64_t batch = int64_t{batching.row_chunk} * batching.row_chunks;
  const int64_t resident = int64_t{gpu.multiprocessors} * kRowBlocksResident;
  const int team_bits = row_team_bits(plan, batch, batching.partial_bytes, resident);
  return lay_out_rows(
      plan, batching, team_bits,
      choose_span_length(plan.length, batch << team_bits, row_strips(plan, team_bits), resident));
}

int64_t column_threads(const Batching& batching, int64_t tile_width, int64_t fold) {
  return round_up<int64_t>(ceil_div<int64_t>(fold * tile_width, batching.column_width), kWarpSize);
}

Strategy lay_out_columns(const ReductionPlan& plan, const Batching& batching, int64_t tile_width,
                         int64_t fold, int64_t span_length) {
  const int64_t width = batching.column_width;
  const Divisor tiles(ceil_div(plan.inner, tile_width));
  const int64_t threads = column_threads(batching, tile_width, fold);
  const Split split = split_by(plan.length, span_length);
  const int64_t step = fold * plan.inner;

  Strategy strategy{ColumnGeometry{plan.length, plan.inner, tiles, static_cast<int>(tile_width),
                                   static_cast<int>(fold), Divisor(step), split}};
  strategy.spans = split.spans.value();
  strategy.grid.blocks = checked_blocks(plan.outer * tiles.value() * strategy.spans);
  strategy.grid.threads = static_cast<int>(threads);
  strategy.grid.shared_bytes = threads * width * batching.partial_bytes;
  strategy.chunk = batching.column_width;
  strategy.step = step;
  const int64_t row_pitch = tiles.value() == 1 ? step : plan.inner;
  const int64_t outer_pitch = plan.outer == 1 ? 0 : plan.length * plan.inner;
  strategy.pitch = std::gcd(width, std::gcd(row_pitch, outer_pitch));
  return strategy;
}

Strategy column_strategy(const ReductionPlan& plan, const Batching& batching, const Gpu& gpu) {
  const int64_t width = batching.column_width;
  const int64_t cells = width * kReduceThreads;
  // Folding leaves fewer partial results to write, but each thread should keep enough rows.
  const int64_t deepest_fold = std::max<int64_t>(1, plan.length / kRowsPerColumnThread);
  int64_t tile_width = plan.inner;
  if (const int64_t widest = cells / std::min(deepest_fold, kDeepestWideFold);
      tile_width > widest) {
    // Whole cache lines where the rows are made of them, and otherwise tiles of equal width.
    tile_width = round_up(ceil_div(plan.inner, ceil_div(plan.inner, widest)),
                          std::max(width, std::gcd(plan.inner, 8 * width)));
  }
  // At least a warp's worth of cells, and if possible a whole number of threads' worth.
  int64_t fold =
      std::min(cells / tile_width, std::max(deepest_fold, kWarpSize * width / tile_width));
  if (const int64_t whole = width / std::gcd(tile_width, width); fold > whole) fold -= fold % whole;

  const int64_t threads = column_threads(batching, tile_width, fold);
  const int64_t strips = plan.outer * ceil_div(plan.inner, tile_width);
  const int64_t resident =
      gpu.multiprocessors * (int64_t{batching.column_blocks} * kReduceThreads / threads);
  return lay_out_columns(
      plan, batching, tile_width, fold,
      choose_span_length(plan.length, fold * batching.column_rows, strips, resident));
}

}  // namespace

Strategy choose_strategy(const ReductionPlan& plan, const Batching& batching, const Gpu& gpu) {
  if (!plan.positions && suits_thin(plan, batching, gpu)) {
    return lay_out_thin(plan, batching, thin_depth(plan, batching));
  }
  return plan.inner == 1 ? row_strategy(plan, batching, gpu) : column_strategy(plan, batching, gpu);
}

int64_t span_length_of(const Strategy& strategy) {
  if (const auto* rows = std::get_if<RowGeometry>(&strategy.geometry)) {
    return rows->split.span_length;
  }
  if (const auto* columns = std::get_if<ColumnGeometry>(&strategy.geometry)) {
    return columns->split.span_length;
  }
  return std::get<ThinGeometry>(strategy.geometry).length;
}

Strategy strategy_for_part(const Strategy& whole, const ReductionPlan& part,
                           const Batching& batching) {
  if (const auto* rows = std::get_if<RowGeometry>(&whole.geometry)) {
    return lay_out_rows(part, batching, rows->team_bits, rows->split.span_length);
  }
  if (const auto* columns = std::get_if<ColumnGeometry>(&whole.geometry)) {
    // Which block a column falls to has no bearing on its order; the fold does.
    return lay_out_columns(part, batching, std::min<int64_t>(columns->tile_width, part.inner),
                           columns->fold, columns->split.span_length);
  }
  return lay_out_thin(part, batching, std::get<ThinGeometry>(whole.geometry).depth);
}

MergeGeometry choose_merge(int64_t outputs, int64_t spans, const Gpu& gpu) {
  // Wide blocks read whole cache lines; narrow ones give each thread fewer spans to wait for.
  const int for_filling = ceil_log2(ceil_div(outputs, int64_t{4} * gpu.multiprocessors));
  const int for_few_spans = ceil_log2(kReduceThreads) - ceil_log2(spans);
  return {outputs, spans,
          std::min(std::max(for_filling, for_few_spans), ceil_log2(kReduceThreads))};
}

}  // namespace gpuarr::cuda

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

#define kShortestRow knob("K_SHORTEST_ROW", 13)
#define kThinColumnLength knob("K_THIN_LENGTH", 16)
#define kThinWideLength knob("K_THIN_WIDE", 1024)
#define kThinSliceElements knob("K_THIN_SLICE", 64) * batching.partial_bytes
#define kRowBatchesPerThread knob("K_ROW_BATCHES", 4)
#define kMinTeam knob("K_MIN_TEAM", 8)
#define kDeepInner knob("K_DEEP_INNER", 32)
#define kDeepFrom knob("K_DEEP_FROM", 32)
#define kThinFill knob("K_THIN_FILL", 1)
#define kSpanOverheadBatches knob("K_OVERHEAD", 4)
#define kMinWaves knob("K_MIN_WAVES", 1)
#define kMinBatchesPerSpan knob("K_MIN_BATCHES", 2)
#define kRowsPerThread knob("K_ROWS_PER_THREAD", 64)
#define kMaxWideFold knob("K_MAX_FOLD", 4)

constexpr int64_t kMaxWaves = 8;
constexpr int kWarp = 32;

int ceil_log2(int64_t value) { return std::bit_width(static_cast<uint64_t>(value - 1)); }

unsigned checked_blocks(int64_t blocks) {
  if (blocks > INT32_MAX) fail(ErrorKind::Value, "the reduction has too many outputs for a GPU");
  return static_cast<unsigned>(blocks);
}

// Cuts `length` into spans of whole batches. `strips` blocks share each span, and the GPU holds
// `resident` at a time. More spans fill its last wave of blocks better, but each has to be merged.
Split split_into(int64_t length, int64_t batch, int64_t strips, int64_t resident) {
  const int64_t batches = ceil_div(length, batch);
  const auto cost = [&](int64_t spans) {
    const int64_t blocks = strips * spans;
    // Half of the blocks can still fill the bus; fewer take as long as that.
    const int64_t last_wave = (blocks - 1) % resident + 1;
    return (blocks - last_wave + std::max(last_wave, 2 * resident / 3)) *
           (ceil_div(batches, spans) + kSpanOverheadBatches);
  };
  int64_t best = 1;
  for (int64_t waves = kMinWaves; waves <= kMaxWaves; ++waves) {
    const int64_t spans = std::min(waves * resident / strips, batches / kMinBatchesPerSpan);
    if (spans > best && cost(spans) < cost(best)) best = spans;
  }
  const int64_t span_length = ceil_div(batches, best) * batch;
  return {Divisor(ceil_div(length, span_length)), span_length};
}

int thin_depth(const ReductionPlan& plan, const Batching& batching) {
  if (plan.length <= kShallowDepth) return kShallowDepth;
  return plan.length >= kDeepFrom && plan.inner < kDeepInner ? batching.thin_elements : kMiddleDepth;
}

int64_t thin_blocks(const ReductionPlan& plan, const Batching& batching) {
  const int outputs_per_thread = batching.thin_elements / thin_depth(plan, batching);
  return ceil_div(plan.outputs(), int64_t{kReduceThreads} * outputs_per_thread);
}

bool suits_thin(const ReductionPlan& plan, const Batching& batching, const Gpu& gpu) {
  if (plan.inner == 1) return plan.length < kShortestRow;
  if (plan.length <= kThinColumnLength || (plan.length * plan.inner < kThinSliceElements && plan.length <= kThinWideLength)) return true;
  return plan.length <= kThinWideLength && plan.inner >= kWarp && batching.itemsize >= 4 &&
         thin_blocks(plan, batching) >= kThinFill * gpu.multiprocessors;
}

Strategy thin_strategy(const ReductionPlan& plan, const Batching& batching) {
  Strategy strategy{
      ThinGeometry{plan.outputs(), static_cast<int>(plan.length), thin_depth(plan, batching), Divisor(plan.inner)}};
  strategy.blocks = checked_blocks(thin_blocks(plan, batching));
  strategy.step = plan.inner;
  strategy.output_step = kReduceThreads * (plan.inner == 1 ? plan.length : 1);
  return strategy;
}

Strategy row_strategy(const ReductionPlan& plan, const Batching& batching, const Gpu& gpu) {
  const int64_t batch = int64_t{batching.row_chunk} * batching.row_chunks;
  const int64_t batches = std::max<int64_t>(1, plan.length / batch);
  const int64_t resident = int64_t{gpu.multiprocessors} * kRowBlocksResident;

  // Small teams merge less. But a team should read whole cache lines, and the GPU must be filled.
  const int64_t team = std::max({kMinTeam, ceil_div(batches, kRowBatchesPerThread),
                                 ceil_div(4 * resident * kReduceThreads, plan.outer)});
  // Each member gets a whole batch, except that a pair reads much better than a thread on its own.
  const auto largest = static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(batches < knob("K_HALVE", 8) ? batches : batches / 2)));
  const int64_t smallest = plan.length > batch + batch / 4 ? 2 : 1;
  const int team_bits =
      ceil_log2(std::max(smallest, std::min({team, largest, int64_t{kReduceThreads}})));
  const int64_t strips = ceil_div<int64_t>(plan.outer << team_bits, kReduceThreads);
  const Split split = split_into(plan.length, batch << team_bits, strips, resident);
  const int64_t step = int64_t{batching.row_chunk} << team_bits;

  Strategy strategy{RowGeometry{plan.outer, plan.length, team_bits, Divisor(step), split}};
  strategy.spans = split.spans.value();
  strategy.blocks = checked_blocks(strips * strategy.spans);
  strategy.chunk = batching.row_chunk;
  strategy.step = step;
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
  if (tiles > 1) {
    // Whole cache lines where the rows are made of them, and otherwise tiles of equal width.
    tile_width = round_up(ceil_div(plan.inner, tiles), std::max(width, std::gcd(plan.inner, 8 * width)));
  }
  // Never less than a warp's worth, though.
  int64_t fold = std::min(cells / tile_width, std::max(deepest_fold, kWarp * width / tile_width));
  if (const int64_t whole = width / std::gcd(tile_width, width); fold > whole) fold -= fold % whole;

  const Divisor tile_count(ceil_div(plan.inner, tile_width));
  const int64_t threads = round_up<int64_t>(ceil_div(fold * tile_width, width), kWarp);
  const int64_t strips = plan.outer * tile_count.value();
  const int64_t resident = gpu.multiprocessors * (kColumnBlocksResident * kReduceThreads / threads);
  const Split split = split_into(plan.length, fold * batching.column_rows, strips, resident);

  Strategy strategy{ColumnGeometry{plan.length, plan.inner, tile_count,
                                   static_cast<int>(tile_width), static_cast<int>(fold),
                                   Divisor(fold * plan.inner), split}};
  strategy.step = fold * plan.inner;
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
  if (suits_thin(plan, batching, gpu)) return thin_strategy(plan, batching);
  if (plan.inner == 1) return row_strategy(plan, batching, gpu);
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

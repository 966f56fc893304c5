// Running sums, products and extrema.
//
// Note [Scans in a fixed order]
// CUB's scan lets each block look back at whatever its predecessors have finished, so its rounding
// varies from run to run. Here the order depends on the shape and the card alone. Lines that are
// many are each scanned by one block. For few that are contiguous, see scan_long.cuh. Others are
// cut into *spans*: one pass takes the total of each span, those totals are scanned in the same
// way, and a second pass starts each span from the total before it.

#include "backend/cuda/algorithms/launch.cuh"
#include "backend/cuda/algorithms/scan_long.cuh"
#include "backend/cuda/warp.hpp"
#include "core/divisor.hpp"
#include "ops/running.hpp"

namespace gpuarr::cuda {
namespace {

template <class Monoid, class T>
struct Pass {
  using Carry = typename Monoid::Carry;

  Lines lines;
  int64_t span_length;  // in rows. With a single span, that of several whole lines.
  int64_t spans;        // of each line
  const T* input;
  T* output;      // null in the pass that takes totals
  Carry* totals;  // of shape (outer, spans, inner)

  // `piece` counts the spans of all lines.
  __device__ Carry carry_into(int64_t piece, int64_t column) const {
    if (output == nullptr || piece % spans == 0) return Monoid::identity();
    return totals[(piece - 1) * lines.inner + column];
  }

  __device__ static Carry joined(Carry carry, T element) {
    return Monoid::join(carry, running::to_carry<Carry>(element));
  }
};

template <class T>
constexpr int kDepth = sizeof(T) <= 8 ? kBatch<T> : 4;

// For short lines that lie side by side. A thread takes all of one, and has so little to do that
// the bookkeeping of `scan_columns` would double its time.
template <class Monoid, class T>
struct ShortColumn {
  static constexpr int kLongest = kDepth<T> / 2;

  Divisor inner;
  int length;
  const T* input;
  T* output;

  __device__ void operator()(int64_t line) const {
    const int64_t step = inner.value();
    const int64_t start = line + inner.divide(line) * (length - 1) * step;
    T batch[kLongest] = {};
#pragma unroll
    for (int k = 0; k < kLongest; ++k) {
      if (k < length) batch[k] = input[start + k * step];
    }
    auto total = Monoid::identity();
#pragma unroll
    for (int k = 0; k < kLongest; ++k) {
      if (k >= length) break;
      total = Pass<Monoid, T>::joined(total, batch[k]);
      output[start + k * step] = running::from_carry<T>(total);
    }
  }
};

// For other lines that lie side by side. A block takes a strip of their spans. Each of its `teams`
// has a thread for each column, and takes the next few rows.
template <class Monoid, class T>
__global__ void __launch_bounds__(kBlockThreads, sizeof(typename Monoid::Carry) <= 8 ? 4 : 2)
    scan_columns(const Pass<Monoid, T> pass, int teams) {
  using Carry = typename Monoid::Carry;
  __shared__ Carry room[2][kBlockThreads];
  const Lines& lines = pass.lines;
  const int width = kBlockThreads / teams;
  const int team = this_thread() / width;
  const int64_t strand = this_block() * width + this_thread() % width;
  const bool is_real = strand < lines.count() * pass.spans;
  const int64_t piece = strand / lines.inner;
  const int64_t column = strand % lines.inner;
  const int64_t first = piece % pass.spans * pass.span_length + team * kDepth<T>;
  const int64_t own_rows =
      is_real ? lesser(pass.span_length - team * kDepth<T>, lines.length - first) : 0;
  const int64_t start = (piece / pass.spans * lines.length + first) * lines.inner + column;
  const auto rows_from = [&](int64_t row) {
    return static_cast<int>(greater<int64_t>(0, lesser<int64_t>(own_rows - row, kDepth<T>)));
  };

  Carry carry = is_real ? pass.carry_into(piece, column) : Monoid::identity();
  int side = 0;
  for (int64_t row = 0; row < pass.span_length; row += teams * kDepth<T>, side = 1 - side) {
    const int rows = rows_from(row);
    const int64_t index = start + row * lines.inner;
    T batch[kDepth<T>] = {};
#pragma unroll
    for (int k = 0; k < kDepth<T>; ++k) {
      if (k < rows) batch[k] = pass.input[index + k * lines.inner];
    }

    Carry total = carry;
    if (teams > 1) {
      Carry own = Monoid::identity();
#pragma unroll
      for (int k = 0; k < kDepth<T>; ++k) {
        if (k < rows) own = pass.joined(own, batch[k]);
      }
      room[side][this_thread()] = own;
      __syncthreads();
      for (int other = 0; other < teams; ++other) {
        if (other == team) total = carry;
        carry = Monoid::join(carry, room[side][this_thread() + (other - team) * width]);
      }
    }
#pragma unroll
    for (int k = 0; k < kDepth<T>; ++k) {
      if (k >= rows) break;
      total = pass.joined(total, batch[k]);
      if (pass.output != nullptr) {
        pass.output[index + k * lines.inner] = running::from_carry<T>(total);
      }
    }
    if (teams == 1) carry = total;
  }
  if (pass.output == nullptr && is_real && team == 0) pass.totals[strand] = carry;
}

// Odd, so that threads which are this far apart use different banks of shared memory.
template <class T>
constexpr int kRowsEach = sizeof(T) <= 4   ? 15
                          : sizeof(T) <= 8 ? 7
                                           : 3;

// Joins each thread's `tail` with those before it in its column and line, and returns where in
// `room` all of the results are. The line has had `open_rows` up to the thread's last.
template <class Monoid, int Rows, class Carry>
__device__ __forceinline__ const Carry* scan_tails(Carry (&room)[2][kBlockThreads], Carry tail,
                                                   int width, int64_t open_rows) {
  const int thread = this_thread();
  const auto open = static_cast<int>(lesser<int64_t>(open_rows, Rows * kBlockThreads));
  int side = 0;
  room[side][thread] = tail;
  __syncthreads();
  for (int reach = 1; reach * width < kBlockThreads; reach *= 2) {
    if (thread >= reach * width && open > reach * Rows) {
      tail = Monoid::join(room[side][thread - reach * width], tail);
    }
    side = 1 - side;
    room[side][thread] = tail;
    __syncthreads();
  }
  return room[side];
}

// The totals for `scan_tiles`. They need no order within a span, and so no tiles.
template <class Monoid, class T>
__global__ void __launch_bounds__(kBlockThreads) total_spans(const Pass<Monoid, T> pass) {
  constexpr int kLoads = 2 * kRowsEach<T>;
  __shared__ typename Monoid::Carry room[2][kBlockThreads];
  const auto width = static_cast<int>(pass.lines.inner);
  const int step = kBlockThreads / width * width;
  const int64_t first = this_block() % pass.spans * pass.span_length;
  const T* span = pass.input + (this_block() / pass.spans * pass.lines.length + first) * width;
  const int64_t size = lesser(pass.span_length, pass.lines.length - first) * width;

  auto total = Monoid::identity();
  for (int64_t i = this_thread(); i < size && this_thread() < step; i += kLoads * step) {
    const auto left = static_cast<int>(lesser<int64_t>(size - i, kLoads * step));
    T batch[kLoads] = {};
#pragma unroll
    for (int k = 0; k < kLoads; ++k) {
      if (k * step < left) batch[k] = span[i + k * step];
    }
#pragma unroll
    for (int k = 0; k < kLoads; ++k) {
      if (k * step < left) total = pass.joined(total, batch[k]);
    }
  }
  const auto* joined = scan_tails<Monoid, 1>(room, total, width, kBlockThreads);
  if (this_thread() >= width) return;
  pass.totals[this_block() * width + this_thread()] = joined[step - width + this_thread()];
}

// For rows of a few columns, or just one. A block moves a tile of rows at a time through shared
// memory. There a *team* of one thread for each column takes a few rows, whichever lines they are
// in.
template <class Monoid, class T>
__global__ void __launch_bounds__(kBlockThreads) scan_tiles(const Pass<Monoid, T> pass) {
  using Carry = typename Monoid::Carry;
  constexpr int kRows = kRowsEach<T>;
  __shared__ T tile[kBlockThreads * kRows];
  __shared__ Carry room[2][kBlockThreads];

  const int64_t length = pass.lines.length;
  const auto width = static_cast<int>(pass.lines.inner);
  const int teams = kBlockThreads / width;
  const int team = this_thread() / width;
  const int column = this_thread() % width;
  const int tile_size = teams * kRows * width;
  T* const own = tile + team * kRows * width + column;

  int64_t first_row = this_block() * pass.span_length;
  int64_t end_row = pass.lines.outer * length;
  if (pass.spans > 1) {
    const int64_t line_start = this_block() / pass.spans * length;
    first_row = line_start + this_block() % pass.spans * pass.span_length;
    end_row = line_start + length;
  }
  const int64_t end = lesser(first_row + pass.span_length, end_row) * width;

  // Rows are counted from the start of a line or, since no line ends inside one, of a span.
  const auto wrapped = [&](int64_t rows) { return rows >= length ? rows - length : rows; };
  const int64_t rows_per_team = kRows % length;
  const int64_t rows_per_tile = teams * kRows % length;
  int64_t rows_before = team * kRows % length;

  // Calls `step(element)` on the thread's rows, and starts `total` afresh after a line's last.
  const auto walk = [&](Carry& total, auto step) {
    auto left = static_cast<int>(lesser<int64_t>(length - rows_before, kRows + 1));
#pragma unroll
    for (int k = 0; k < kRows; ++k) {
      step(own[k * width]);
      if (--left > 0) continue;
      total = Monoid::identity();
      left = static_cast<int>(lesser<int64_t>(length, kRows + 1));
    }
  };

  T batch[kRows];
  const auto size_from = [&](int64_t start) {
    return static_cast<int>(greater<int64_t>(0, lesser<int64_t>(end - start, tile_size)));
  };
  const auto load = [&](int64_t start) {
#pragma unroll
    for (int k = 0; k < kRows; ++k) {
      const int i = k * kBlockThreads + this_thread();
      batch[k] = i < size_from(start) ? pass.input[start + i] : T{};
    }
  };

  Carry carry = pass.carry_into(this_block(), column);
  load(first_row * width);
  for (int64_t start = first_row * width; start < end; start += tile_size) {
#pragma unroll
    for (int k = 0; k < kRows; ++k) tile[k * kBlockThreads + this_thread()] = batch[k];
    __syncthreads();
    load(start + tile_size);  // arrives while this tile is scanned

    Carry total = team == 0 ? carry : Monoid::identity();
    if (team < teams) walk(total, [&](T element) { total = pass.joined(total, element); });
    const Carry* tails =
        scan_tails<Monoid, kRows>(room, total, width, wrapped(rows_before + rows_per_team));
    total = team == 0 ? carry : tails[this_thread() - width];
    carry = tails[(teams - 1) * width + column];
    if (team < teams) {
      walk(total, [&](T& element) {
        total = pass.joined(total, element);
        element = running::from_carry<T>(total);
      });
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < kRows; ++k) {
      const int i = k * kBlockThreads + this_thread();
      if (i < size_from(start)) pass.output[start + i] = tile[i];
    }
    rows_before = wrapped(rows_before + rows_per_tile);
  }
}

template <class Monoid, class T>
void scan(const Lines& lines, const T* input, T* output, const Gpu& gpu, Scratch& scratch) {
  using Carry = typename Monoid::Carry;
  const bool is_tiled = lines.inner < kWarpSize;
  using Short = ShortColumn<Monoid, T>;
  if (!is_tiled && lines.length <= Short::kLongest) {
    const auto length = static_cast<int>(lines.length);
    return Each{}(lines.count(), Short{Divisor(lines.inner), length, input, output});
  }
  const int64_t full_card = int64_t{kResidentBlocks} * gpu.multiprocessors;
  const auto blocks_with = [&](int teams) {
    return is_tiled ? lines.outer : ceil_div<int64_t>(lines.count(), kBlockThreads / teams);
  };
  int teams = 1;
  while (teams < kBlockThreads / kWarpSize && blocks_with(teams) < full_card &&
         teams * kDepth<T> < lines.length) {
    teams *= 2;
  }
  const int64_t blocks = blocks_with(teams);
  const int64_t unit = is_tiled ? kBlockThreads / lines.inner * kRowsEach<T> : teams * kDepth<T>;

  Pass<Monoid, T> pass{lines, lines.length, 1, input, output, nullptr};
  // Spans cost a second reading. On an H100, one block a multiprocessor is as fast without it.
  if (lines.length > 4 * unit && blocks < gpu.multiprocessors) {
    // Many waves of blocks, so that the last, which is partly empty, matters little.
    const int64_t wanted = ceil_div(6 * full_card, blocks);
    pass.span_length = round_up(ceil_div(lines.length, wanted), unit);
    pass.spans = ceil_div(lines.length, pass.span_length);
  } else if (is_tiled) {
    pass.span_length *= greater<int64_t>(1, 2 * unit / lines.length);
  }

  const auto run = [&](const Pass<Monoid, T>& one) {
    if (!is_tiled) {
      const int64_t strips = ceil_div<int64_t>(lines.count() * one.spans, kBlockThreads / teams);
      return launch(scan_columns<Monoid, T>, {strips}, one, teams);
    }
    const int64_t pieces = one.spans > 1 ? lines.outer * one.spans
                                         : ceil_div(lines.outer * lines.length, one.span_length);
    launch(one.output ? scan_tiles<Monoid, T> : total_spans<Monoid, T>, {pieces}, one);
  };
  if (pass.spans > 1) {
    pass.totals = scratch.allocate_array<Carry>(lines.count() * pass.spans);
    run({lines, pass.span_length, pass.spans, input, nullptr, pass.totals});
    scan<Monoid, Carry>({lines.outer, pass.spans, lines.inner}, pass.totals, pass.totals, gpu,
                        scratch);
  }
  run(pass);
}

}  // namespace

void perform(const ScanTask& task, const Gpu& gpu, Scratch& scratch) {
  const auto scan_as = [&]<class Monoid, class T>(Monoid, T) {
    Lines lines = task.lines;
    lines.inner *= itemsize(task.dtype) / int64_t{sizeof(T)};
    const auto method = long_scan::suits<T>(lines) ? long_scan::scan<Monoid, T> : scan<Monoid, T>;
    method(lines, reinterpret_cast<const T*>(task.input), reinterpret_cast<T*>(task.output), gpu,
           scratch);
  };
  if (!running::visit_monoid(task.ufunc, task.dtype, scan_as)) scan_by_folding(task, scratch);
}

}  // namespace gpuarr::cuda

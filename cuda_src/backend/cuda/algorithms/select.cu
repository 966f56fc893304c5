// Short lines are sorted in shared memory, and only the wanted ranks are stored.
//
// Note [Radix selection]
// In a long line, a *search* finds the key of one rank a digit at a time. It counts the next digit
// of the keys that agree with it so far, and the counts say which digit the rank falls in. That is
// three readings of float32 whatever the data, and nothing is moved. The last reading also finds
// the key of the next rank. Searches in one line run side by side, and so share the cache.

#include "backend/cuda/algorithms/network.cuh"
#include "backend/cuda/warp.hpp"
#include "backend/loops/atomics.hpp"
#include "ops/sort_key.hpp"

namespace gpuarr::cuda {
namespace {

using Wide = loops::AtomicWord;

constexpr int kDigitBits = 11;
constexpr int kDigits = 1 << kDigitBits;

template <class Bits>
struct Selecting {
  SelectTask task;
  KeyCodec<Bits> codec;

  __device__ const Bits* input() const { return reinterpret_cast<const Bits*>(task.input); }

  __device__ void store(int64_t which, int64_t line, Bits lower, Bits upper, bool has_nan) const {
    const bool is_spoilt = has_nan && task.nan_wins;
    const int64_t index = which * task.lines.count() + line;
    reinterpret_cast<Bits*>(task.lower)[index] = codec.decode(is_spoilt ? codec.kLargest : lower);
    reinterpret_cast<Bits*>(task.upper)[index] = codec.decode(is_spoilt ? codec.kLargest : upper);
  }
};

template <class Bits, class Key = TileKey<Bits>>
__global__ void __launch_bounds__(SortingTile<Key>::kThreads)
    select_in_tiles(const Selecting<Bits> job, const SortingTile<Key> tile) {
  __shared__ Key keys[SortingTile<Key>::kRoom];
  tile.sort(keys, job.input(), [&](Bits bits, int) { return Key{job.codec.encode(bits)}; });

  const int last = tile.length() - 1;
  const int lines = tile.own_lines();
#pragma unroll 1
  for (int64_t i = this_thread(); i < lines * job.task.rank_count; i += tile.kThreads) {
    const int64_t which = i / lines;
    const auto line = static_cast<int>(i - which * lines);
    const auto rank = static_cast<int>(job.task.rank_of(which, tile.first_line() + line));
    const auto key_at = [&](int at) { return static_cast<Bits>(tile.at(keys, line, at)); };
    job.store(which, tile.first_line() + line, key_at(rank), key_at(lesser(rank + 1, last)),
              job.codec.is_nan(key_at(last)));
  }
}

struct Search {
  Wide prefix;   // the digits that are known, in their places
  int64_t rank;  // among the keys that have them
  Wide next;     // the key of the next rank, once all digits are known
  uint32_t has_nan;
};

// The digit that a reading counts, when the lowest `unknown` bits are still to be found.
struct Digit {
  int unknown;
  GA_INLINE int shift() const { return greater(unknown - kDigitBits, 0); }
  GA_INLINE bool is_last() const { return unknown <= kDigitBits; }
};

// Searches are numbered by line, and within that by rank.
template <class Bits>
__device__ Search start_search(const Selecting<Bits>& job, int64_t number) {
  return {0, job.task.rank_of(number % job.task.rank_count, number / job.task.rank_count), ~Wide{0},
          0};
}

template <class Bits>
__device__ void finish_search(const Selecting<Bits>& job, int64_t number, const Search& search) {
  const int64_t which = number % job.task.rank_count;
  const int64_t line = number / job.task.rank_count;
  const bool has_next = job.task.rank_of(which, line) + 1 < job.task.lines.length;
  job.store(which, line, static_cast<Bits>(search.prefix),
            static_cast<Bits>(has_next ? search.next : search.prefix), search.has_nan != 0);
}

// Counts, in shared memory, the digits in the block's share of a line: part `part` of `parts`.
template <class Bits>
__device__ __forceinline__ void count_digits(const Selecting<Bits>& job, int64_t number,
                                             int64_t part, int64_t parts, Digit digit,
                                             Search& search, uint32_t* counts) {
  for (int i = this_thread(); i < kDigits; i += kBlockThreads) counts[i] = 0;
  __syncthreads();

  const auto prefix = static_cast<Bits>(search.prefix);
  const auto unknown = static_cast<Bits>(~Wide{0} >> (64 - digit.unknown));
  const Bits highest = prefix | unknown;
  const int shift = digit.shift();
  Bits least_beyond = job.codec.kLargest;
  Bits largest = 0;
  const int64_t length = job.task.lines.length;
  read_batches(job.input() + number / job.task.rank_count * length, length, part, parts,
               [&](Bits bits, int64_t) {
                 const Bits key = job.codec.encode(bits);
                 largest = greater(largest, key);
                 if (key > highest) {
                   least_beyond = lesser(least_beyond, key);
                 } else if (key >= prefix) {
                   atomicAdd(counts + ((key & unknown) >> shift), 1U);
                 }
               });
  if (digit.is_last()) {
    Wide least = least_beyond;
    for (int reach = kWarpSize / 2; reach > 0; reach /= 2) {
      least = lesser(least, __shfl_xor_sync(~0U, least, reach));
    }
    if (this_thread() % kWarpSize == 0) atomicMin(&search.next, least);
    if (job.codec.is_nan(largest)) atomicOr(&search.has_nan, 1U);
  }
  __syncthreads();
}

// The sum of `own` over the block's earlier threads.
__device__ __forceinline__ int64_t sum_before(int64_t own) {
  __shared__ int64_t warp_sums[kBlockThreads / kWarpSize];
  const int lane = this_thread() % kWarpSize;
  int64_t sum = own;
  for (int reach = 1; reach < kWarpSize; reach *= 2) {
    const int64_t earlier = __shfl_up_sync(~0U, sum, reach);
    if (lane >= reach) sum += earlier;
  }
  if (lane == kWarpSize - 1) warp_sums[this_thread() / kWarpSize] = sum;
  __syncthreads();
  for (int warp = 0; warp < this_thread() / kWarpSize; ++warp) sum += warp_sums[warp];
  return sum - own;
}

// Adds to the search the digit that its rank falls in.
template <class Count>
__device__ __forceinline__ void choose_digit(const Count* counts, Digit digit, Search& search) {
  constexpr int kEach = kDigits / kBlockThreads;
  const Wide prefix = search.prefix;
  const int64_t rank = search.rank;
  const int first = this_thread() * kEach;
  int64_t own = 0;
  for (int k = 0; k < kEach; ++k) own += static_cast<int64_t>(counts[first + k]);
  int64_t before = sum_before(own);
  for (int k = 0; k < kEach; ++k) {
    const int64_t after = before + static_cast<int64_t>(counts[first + k]);
    const Wide key = prefix | static_cast<Wide>(first + k) << digit.shift();
    if (before <= rank && rank < after) {
      search.prefix = key;
      search.rank = rank - before;
    }
    if (digit.is_last() && before <= rank + 1 && rank + 1 < after) search.next = key;
    before = after;
  }
  __syncthreads();
}

// For many searches: a block does all of one.
template <class Bits>
__global__ void __launch_bounds__(kBlockThreads) search_in_blocks(const Selecting<Bits> job) {
  __shared__ uint32_t counts[kDigits];
  __shared__ Search search;
  if (this_thread() == 0) search = start_search(job, this_block());
  for (Digit digit{8 * sizeof(Bits)}; digit.unknown > 0; digit.unknown = digit.shift()) {
    count_digits(job, this_block(), 0, 1, digit, search, counts);
    choose_digit(counts, digit, search);
  }
  if (this_thread() == 0) finish_search(job, this_block(), search);
}

// For few searches, each is shared among blocks, with two kernels for each digit.
struct SharedSearch {
  Search search;
  Wide counts[kDigits];
};

template <class Bits>
__global__ void __launch_bounds__(kBlockThreads)
    start_shared(const Selecting<Bits> job, SharedSearch* searches) {
  SharedSearch& shared = searches[this_block()];
  if (this_thread() == 0) shared.search = start_search(job, this_block());
  for (int i = this_thread(); i < kDigits; i += kBlockThreads) shared.counts[i] = 0;
}

template <class Bits>
__global__ void __launch_bounds__(kBlockThreads)
    count_shared(const Selecting<Bits> job, SharedSearch* searches, int64_t count, Digit digit) {
  __shared__ uint32_t counts[kDigits];
  const int64_t number = this_block() % count;
  SharedSearch& shared = searches[number];
  count_digits(job, number, this_block() / count, gridDim.x / count, digit, shared.search, counts);
  for (int i = this_thread(); i < kDigits; i += kBlockThreads) {
    if (counts[i] != 0) atomicAdd(shared.counts + i, Wide{counts[i]});
  }
}

template <class Bits>
__global__ void __launch_bounds__(kBlockThreads)
    choose_shared(const Selecting<Bits> job, SharedSearch* searches, Digit digit) {
  SharedSearch& shared = searches[this_block()];
  choose_digit(shared.counts, digit, shared.search);
  for (int i = this_thread(); i < kDigits; i += kBlockThreads) shared.counts[i] = 0;
  if (digit.is_last() && this_thread() == 0) finish_search(job, this_block(), shared.search);
}

template <class Bits>
void select(const SelectTask& task, const Gpu& gpu, Scratch& scratch) {
  const Selecting<Bits> job{task, KeyCodec<Bits>(task.dtype, false)};
  const int64_t length = task.lines.length;
  if (length <= longest_strided_line(task.dtype, false)) {
    const SortingTile<TileKey<Bits>> tile(task.lines);
    return launch(select_in_tiles<Bits>, tile.grid(), job, tile);
  }

  // A single wave of blocks, each with a few batches to read, and none with 2^32 keys.
  int resident = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, count_shared<Bits>, kBlockThreads,
                                                      0),
        "planning a selection");
  const int64_t count = task.lines.count() * task.rank_count;
  const int64_t parts = greater(
      lesser<int64_t>(resident * gpu.multiprocessors / count, length / (4 * kBlockBatch<Bits>)),
      (length >> 31) + 1);
  if (parts == 1) return launch(search_in_blocks<Bits>, {count}, job);

  auto* searches = scratch.allocate_array<SharedSearch>(count);
  launch(start_shared<Bits>, {count}, job, searches);
  for (Digit digit{8 * sizeof(Bits)}; digit.unknown > 0; digit.unknown = digit.shift()) {
    launch(count_shared<Bits>, {count * parts}, job, searches, count, digit);
    launch(choose_shared<Bits>, {count}, job, searches, digit);
  }
}

}  // namespace

void perform(const SelectTask& task, const Gpu& gpu, Scratch& scratch) {
  visit_bits(task.dtype, [&]<class Bits>(Bits) { select<Bits>(task, gpu, scratch); });
}

}  // namespace gpuarr::cuda

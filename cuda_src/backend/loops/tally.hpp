#pragma once

// Note [Sums in any order]
// Integers add up to the same bits in any order, so atomics may do it. One pass finds the largest
// exponent in each bin. The next cuts the 96 bits below that of every weight into three limbs, and
// adds each to a 64-bit word. The first two are as wide as the count allows, so the third is mostly
// zero. So a weight is off by less than 2^-95 of its bin's largest, and the total is rounded once.
// In a bin with an infinity or NaN, the words count those instead.

#include <bit>

#include "backend/algorithm_task.hpp"
#include "backend/loops/atomics.hpp"
#include "core/scratch.hpp"
#include "ops/real.hpp"

namespace gpuarr::loops {

struct Tally {
  static constexpr int kLimbs = 3;
  static constexpr int kBits = 96;
  static constexpr AtomicWord kNotFinite = 0x7ff + 1;

  TallyTask task;
  int64_t copies;    // of each bin, so that neighbours do not queue at one word; a power of two
  int wide_bits;     // of the first two limbs
  AtomicWord* tops;  // each bin's largest biased exponent plus one, or zero while it is empty
  AtomicWord* limbs;

  GA_INLINE int64_t bin_of(int64_t i) const {
    return task.labels[i] + (task.labels[i] < 0 ? task.bins : 0);
  }
  GA_INLINE bool is_counted(int64_t bin) const { return bin >= 0 && bin < task.bins; }
  GA_INLINE uint64_t bits_of(int64_t i) const {
    return reinterpret_cast<const uint64_t*>(task.weights)[i];
  }
  GA_INLINE AtomicWord* limbs_of(int64_t bin, int64_t copy) const {
    return limbs + (bin * copies + (copy & (copies - 1))) * kLimbs;
  }
  GA_INLINE int bits_in(int limb) const { return limb < 2 ? wide_bits : kBits - 2 * wide_bits; }
  // Every weight in the bin is below 2 to this power.
  GA_INLINE int bound_of(int64_t bin) const { return static_cast<int>(tops[bin]) - 1023; }
};

struct FindTop : Tally {
  GA_INLINE void operator()(int64_t i) const {
    const uint64_t bits = bits_of(i);
    const int64_t bin = bin_of(i);
    if (!is_counted(bin) || bits == math::kSignBit<double>) return;
    const AtomicWord top = (bits >> 52 & 0x7ff) + 1;
    // A stale read costs only an atomic.
    if (tops[bin] < top) raise_to(tops + bin, top);
  }
};

struct AddWeight : Tally {
  GA_INLINE void operator()(int64_t i) const {
    cut(i, [&](int64_t bin, int k, int64_t limb) { add_to(limbs_of(bin, i) + k, limb); });
  }

  // Calls `add(bin, k, limb)` for the limbs of weight `i`.
  template <class Add>
  GA_INLINE void cut(int64_t i, const Add& add) const {
    const int64_t bin = bin_of(i);
    const uint64_t bits = bits_of(i);
    if (!is_counted(bin)) return;
    if (task.dtype == DType::Int64) return add(bin, 0, static_cast<int64_t>(bits));
    const auto value = bit_cast<double>(bits);
    if (tops[bin] == kNotFinite) {
      if (!math::is_finite(value)) add(bin, value > 0 ? 0 : value < 0 ? 1 : 2, 1);
      return;
    }
    double rest = math::ldexp(value, -bound_of(bin));
    GA_UNROLL
    for (int k = 0; k < kLimbs; ++k) {
      rest *= static_cast<double>(int64_t{1} << bits_in(k));
      const auto limb = static_cast<int64_t>(rest);
      add(bin, k, limb);
      rest -= static_cast<double>(limb);
    }
  }
};

struct FinishBin : Tally {
  GA_INLINE void operator()(int64_t bin) const {
    AtomicWord sums[kLimbs] = {};
    for (int64_t copy = 0; copy < copies; ++copy) {
      GA_UNROLL
      for (int k = 0; k < kLimbs; ++k) sums[k] += limbs_of(bin, copy)[k];
    }
    if (task.dtype == DType::Int64) {
      reinterpret_cast<AtomicWord*>(task.totals)[bin] = sums[0];
    } else {
      reinterpret_cast<double*>(task.totals)[bin] = total_of(bin, sums);
    }
  }

  GA_INLINE double total_of(int64_t bin, const AtomicWord (&sums)[kLimbs]) const {
    if (tops[bin] == 0) return -0.0;
    if (tops[bin] == kNotFinite) {
      if (sums[2] != 0 || (sums[0] != 0 && sums[1] != 0)) return math::quiet_nan<double>();
      return sums[0] != 0 ? math::infinity<double>() : -math::infinity<double>();
    }
    __int128_t total = 0;
    GA_UNROLL
    for (int k = 0; k < kLimbs; ++k) {
      total = total * (int64_t{1} << bits_in(k)) + static_cast<int64_t>(sums[k]);
    }
    return math::ldexp(static_cast<double>(total), bound_of(bin) - kBits);
  }
};

template <class Each>
void tally(const TallyTask& task, Scratch& scratch, const Each& each) {
  static_assert(TallyTask::kScratchPerBin == (1 + Tally::kLimbs) * sizeof(AtomicWord));
  constexpr int64_t kEnoughBins = int64_t{1} << 14;
  constexpr int64_t kMostCopies = 128;
  const int64_t wanted = lesser(kEnoughBins, task.count / 16) / task.bins;
  const auto copies = static_cast<int64_t>(
      std::bit_floor<uint64_t>(greater<int64_t>(1, lesser(wanted, kMostCopies))));
  const int64_t word_count = task.bins * (1 + copies * Tally::kLimbs);
  auto* words = scratch.allocate_array<AtomicWord>(word_count);
  const int count_bits = static_cast<int>(std::bit_width<uint64_t>(task.count));
  const Tally state{task, copies, lesser(63 - count_bits, Tally::kBits / 2), words,
                    words + task.bins};
  each(word_count, Clear{words});
  if (task.dtype != DType::Int64) each(task.count, FindTop{state});
  each(task.count, AddWeight{state});
  each(task.bins, FinishBin{state});
}

}  // namespace gpuarr::loops

#include "backend/cpu/runs.hpp"

#include <cstring>

#include "backend/cpu/vectors.hpp"
#include "ops/instruction.hpp"

namespace gpuarr::cpu {
namespace {

template <class Word>
GA_INLINE void copy_word(std::byte* to, const std::byte* from) {
  Word word;
  std::memcpy(&word, from, sizeof(Word));
  std::memcpy(to, &word, sizeof(Word));
}

template <class Word>
GA_INLINE void copy_spaced(std::byte* to, int64_t to_stride, const std::byte* from,
                           int64_t from_stride, int64_t count) {
#pragma GCC unroll 8
  for (int64_t i = 0; i < count; ++i) copy_word<Word>(to + i * to_stride, from + i * from_stride);
}

struct Run {
  const std::byte* first;
  int64_t stride;
  int64_t count;
  std::byte* values;
};

template <class Word>
struct Gatherer {
  static constexpr int64_t kSize = sizeof(Word);

  // Repeats, reversals and the parts of complex numbers are shuffles of whole vectors.
  GA_INLINE void operator()(const Run run) const {
    if (run.stride == 0) return with_step<0>(run);
    if constexpr (kSize <= 8) {
      if (run.stride == -kSize) return with_step<-1>(run);
      if (run.stride == 2 * kSize) return with_step<2>(run);
    }
    copy_spaced<Word>(run.values, kSize, run.first, run.stride, run.count);
  }

  template <int Step>
  static GA_INLINE void with_step(const Run& run) {
    std::byte first[kSize];
    copy_word<Word>(first, run.first);
    GA_INDEPENDENT_LOOP
    for (int64_t i = 0; i < run.count; ++i) {
      copy_word<Word>(run.values + i * kSize, Step == 0 ? first : run.first + i * Step * kSize);
    }
  }
};

}  // namespace

void gather_run(const std::byte* first, int64_t stride, int64_t itemsize, int64_t count,
                std::byte* values) {
  if (stride == itemsize) {
    std::memcpy(values, first, count * itemsize);
    return;
  }
  visit_word(itemsize, [&]<class Word>(Word) {
    Gatherer<Word> gatherer;
    run_vectorized(gatherer, Run{first, stride, count, values});
  });
}

void scatter_run(std::byte* first, int64_t stride, int64_t itemsize, int64_t count,
                 const std::byte* values) {
  if (stride == itemsize) {
    std::memcpy(first, values, count * itemsize);
    return;
  }
  visit_word(itemsize, [&]<class Word>(Word) {
    copy_spaced<Word>(first, stride, values, sizeof(Word), count);
  });
}

}  // namespace gpuarr::cpu

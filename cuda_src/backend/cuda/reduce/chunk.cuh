#pragma once

// Loads a few consecutive elements, at any alignment and stride. Portable to NVRTC.

#include "core/portable.hpp"

namespace gpuarr::cuda {

template <int Count>
struct Words {
  uint32_t words[Count];
};

template <int Bytes>
using Bits = Conditional<Bytes == 16, uint4, UnsignedOfSize<Bytes>>;

// Through the read-only path. `address` is aligned to `Bytes`.
template <int Bytes>
__device__ __forceinline__ Bits<Bytes> load_bits(const char* address) {
  return __ldg(reinterpret_cast<const Bits<Bytes>*>(address));
}

// N elements of `Size` bytes on their way from memory. Loading and reading them are apart, so that
// a thread can start several loads before it waits for the first.
template <int Size, int N>
class Chunk {
  static constexpr int kBytes = Size * N;
  static constexpr int kWords = kBytes / 4;

 public:
  using Contents = Words<kWords>;

  // `address` is aligned to 16 bytes, or to the chunk's size if that is less.
  __device__ __forceinline__ void load_vectors(const char* address) {
    constexpr int kVector = kBytes < 16 ? kBytes : 16;
    Bits<kVector> vectors[kBytes / kVector];
    GA_UNROLL
    for (int i = 0; i < kBytes / kVector; ++i) {
      vectors[i] = load_bits<kVector>(address + i * kVector);
    }
    contents_ = bit_cast<Contents>(vectors);
  }

  // Loads elements `begin` to `end`, where element 0 would be at `address`. Going word by word
  // costs little more than vectors do, since the first load brings the rest into the cache.
  __device__ __forceinline__ void load_run(const char* address, int64_t stride, int begin,
                                           int end) {
    if (Size < 4 && stride == Size) {
      // Each word holds a wanted byte, so none strays into another page.
      skew_ = reinterpret_cast<uint64_t>(address) % 4;
      GA_UNROLL
      for (int i = 0; i <= kWords; ++i) {
        uint32_t& word = i < kWords ? contents_.words[i] : overhang_;
        if (4 * i + 4 > skew_ + begin * Size && 4 * i < skew_ + end * Size) {
          word = load_bits<4>(address - skew_ + 4 * i);
        }
      }
    } else {
      load_elements(address, stride, begin, end);
    }
  }

  // The same, one element at a time.
  __device__ __forceinline__ void load_elements(const char* address, int64_t stride, int begin,
                                                int end) {
    Bits<Size> elements[N] = {};
    GA_UNROLL
    for (int i = 0; i < N; ++i, address += stride) {
      if (begin <= i && i < end) elements[i] = load_bits<Size>(address);
    }
    contents_ = bit_cast<Contents>(elements);
  }

  __device__ __forceinline__ Contents contents() const {
    Contents result;
    GA_UNROLL
    for (int i = 0; i < kWords; ++i) {
      const uint32_t above = i + 1 < kWords ? contents_.words[i + 1] : overhang_;
      result.words[i] =
          Size < 4 ? __funnelshift_r(contents_.words[i], above, 8 * skew_) : contents_.words[i];
    }
    return result;
  }

  // Replaces the elements of `target` from `begin` on with this chunk's.
  __device__ __forceinline__ void splice_into(Contents& target, int begin) const {
    const Contents own = contents();
    GA_UNROLL
    for (int i = 0; i < kWords; ++i) {
      const uint32_t kept = __funnelshift_lc(~0U, 0, greater(0, 8 * (begin * Size - 4 * i)));
      target.words[i] = (target.words[i] & kept) | (own.words[i] & ~kept);
    }
  }

 private:
  Contents contents_{};
  uint32_t overhang_ = 0;  // the word after the contents, when they start `skew_` bytes early
  int skew_ = 0;
};

}  // namespace gpuarr::cuda

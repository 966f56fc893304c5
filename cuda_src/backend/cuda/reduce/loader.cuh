#pragma once

// Reads a stored array as the dense one that a reduction plan sees. Portable to NVRTC.

#include "core/index_map.hpp"

namespace gpuarr::cuda {

// What a thread loads at once: Chunks runs of N consecutive elements.
template <class T, int Chunks, int N>
struct Batch {
  T values[Chunks][N];
};

// Which elements a batch wants. Chunk i starts at `index + i * step`.
struct Extent {
  int64_t index;
  int64_t step;
  int chunks;      // at least 1
  int width;       // elements in each chunk but the last
  int last_width;  // at least 1

  // Up to Chunks chunks of `width` elements, cut off at `end`, which is beyond `index`.
  template <int Chunks>
  static __device__ __forceinline__ Extent before(int64_t end, int64_t index, int64_t step,
                                                  int width) {
    Extent extent{index, step, Chunks, width, width};
    int64_t left = end - index;
    if (left >= (Chunks - 1) * step + width) return extent;
    GA_NO_UNROLL
    for (extent.chunks = 1; left > step; left -= step) ++extent.chunks;
    extent.last_width = static_cast<int>(lesser<int64_t>(left, width));
    return extent;
  }

  __device__ __forceinline__ int width_of(int chunk) const {
    return chunk == chunks - 1 ? last_width : width;
  }
};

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

// The slow way, for a batch with a chunk whose elements are not side by side. It is kept out of
// line, and knows only the size of an element, so that it adds little to the build.
template <int Bytes, int N>
__device__ __noinline__ void gather(void* batch, const char* data, const IndexMap& map,
                                    Extent extent) {
  auto* chunk = static_cast<Bits<Bytes>*>(batch);
  const int64_t stride = map.axes[0].stride;
  GA_NO_UNROLL
  for (int c = 0; c < extent.chunks; ++c, chunk += N, extent.index += extent.step) {
    const int width = extent.width_of(c);
    // Usually one turn, with all of its loads in flight together.
    GA_NO_UNROLL
    for (int done = 0; done < width;) {
      const IndexMap::Place place = map.locate(extent.index + done);
      const int count = static_cast<int>(lesser<int64_t>(place.run, width - done));
      Bits<Bytes> values[N] = {};
      GA_UNROLL
      for (int i = 0; i < N; ++i) {
        if (i < count) values[i] = load_bits<Bytes>(data + place.offset + i * stride);
      }
      GA_UNROLL
      for (int i = 0; i < N; ++i) {
        if (i < count) chunk[done + i] = values[i];
      }
      done += count;
    }
  }
}

// A run of `Bytes` at any address, held as the aligned vectors that cover it.
template <int Bytes, int Alignment>
class Window {
  static constexpr int kVectorBytes = Bytes < 16 ? Bytes : 16;
  static constexpr int kVectorWords = kVectorBytes / 4;
  static constexpr int kWords = Bytes / 4;

 public:
  static __device__ __forceinline__ Words<kWords> load_aligned(const char* address) {
    Bits<kVectorBytes> vectors[Bytes / kVectorBytes];
    GA_UNROLL
    for (int i = 0; i < Bytes / kVectorBytes; ++i) {
      vectors[i] = load_bits<kVectorBytes>(address + i * kVectorBytes);
    }
    return bit_cast<Words<kWords>>(vectors);
  }

  // Starts the loads. Each vector holds a wanted byte, so none strays into another page.
  __device__ __forceinline__ void fetch(const char* address, int wanted_bytes) {
    skew_ = reinterpret_cast<uint64_t>(address) % kVectorBytes;
    GA_UNROLL
    for (int i = 0; i <= Bytes / kVectorBytes; ++i) {
      if (i == 0 || i * kVectorBytes < skew_ + wanted_bytes) {
        vectors_[i] = load_bits<kVectorBytes>(address - skew_ + i * kVectorBytes);
      }
    }
  }

  // Shifts the skew away one bit of it at a time, since registers cannot be indexed.
  __device__ __forceinline__ Words<kWords> contents() const {
    auto [words] = bit_cast<Words<kWords + kVectorWords>>(vectors_);
    GA_UNROLL
    for (int shift = kVectorWords / 2; shift > 0 && 4 * shift >= Alignment; shift /= 2) {
      const bool shifted = (skew_ & (4 * shift)) != 0;
      GA_UNROLL
      for (int i = 0; i < kWords + shift; ++i) words[i] = shifted ? words[i + shift] : words[i];
    }
    Words<kWords> run;
    GA_UNROLL
    for (int i = 0; i < kWords; ++i) {
      run.words[i] = Alignment < 4 ? __funnelshift_r(words[i], words[i + 1], 8 * skew_) : words[i];
    }
    return run;
  }

 private:
  Bits<kVectorBytes> vectors_[Bytes / kVectorBytes + 1] = {};
  int skew_ = 0;
};

template <class T>
struct StoredLoader {
  static constexpr int kSize = sizeof(T);

  const char* data;
  IndexMap map;
  bool contiguous;
  // Contiguous, and every chunk that the launch asks for starts on a whole vector.
  bool aligned;

  // A whole batch, if `aligned`.
  template <int Chunks, int N>
  __device__ __forceinline__ Batch<T, Chunks, N> load_aligned(int64_t index, int64_t step) const {
    Words<N * kSize / 4> chunks[Chunks];
    GA_UNROLL
    for (int i = 0; i < Chunks; ++i) {
      chunks[i] = Window<N * kSize, kSize>::load_aligned(data + (index + i * step) * kSize);
    }
    return bit_cast<Batch<T, Chunks, N>>(chunks);
  }

  // Any batch. What the extent does not want is garbage.
  template <int Chunks, int N>
  __device__ __forceinline__ Batch<T, Chunks, N> load(const Extent& extent) const {
    using Run = Words<N * kSize / 4>;
    Run runs[Chunks];
    if (int64_t offsets[Chunks]; find_runs(offsets, extent)) {
      // Every load starts before the first is waited for.
      Window<N * kSize, kSize> windows[Chunks];
      GA_UNROLL
      for (int i = 0; i < Chunks; ++i) {
        if (i < extent.chunks) windows[i].fetch(data + offsets[i], extent.width_of(i) * kSize);
      }
      GA_UNROLL
      for (int i = 0; i < Chunks; ++i) runs[i] = windows[i].contents();
    } else {
      alignas(16) Run gathered[Chunks];  // in local memory, which `runs` must not be
      gather<kSize, N>(gathered, data, map, extent);
      GA_UNROLL
      for (int i = 0; i < Chunks; ++i) runs[i] = gathered[i];
    }
    return bit_cast<Batch<T, Chunks, N>>(runs);
  }

  // Sets values[k][i] to the element at `indices[k] + i * step`, for i below `count`.
  template <int K, int N>
  __device__ __forceinline__ void load_elements(T (&values)[K][N], const int64_t (&indices)[K],
                                                int64_t step, int count) const {
    const auto load_all = [&](auto offset_of) {
      GA_UNROLL
      for (int i = 0; i < N; ++i) {
        if (i >= count) break;
        GA_UNROLL
        for (int k = 0; k < K; ++k) {
          values[k][i] = bit_cast<T>(load_bits<kSize>(data + offset_of(indices[k] + i * step)));
        }
      }
    };
    if (contiguous) {
      load_all([](int64_t index) { return index * kSize; });
    } else {
      load_all([&](int64_t index) { return map.locate(index).offset; });
    }
  }

  // Whether each chunk is one run of memory, and if so, where.
  template <int Chunks>
  __device__ __forceinline__ bool find_runs(int64_t (&offsets)[Chunks], const Extent& extent) const {
    if (!contiguous && map.axes[0].stride != kSize) return false;
    const int64_t reach = (extent.chunks - 1) * extent.step + extent.last_width;
    const auto first = contiguous ? IndexMap::Place{extent.index * kSize, reach}
                                  : map.locate(extent.index);
    GA_UNROLL
    for (int i = 0; i < Chunks; ++i) offsets[i] = first.offset + i * extent.step * kSize;
    if (first.run >= reach) return true;

    bool whole = first.run >= extent.width_of(0);
    GA_UNROLL
    for (int i = 1; i < Chunks; ++i) {
      const IndexMap::Place place = map.locate(extent.index + i * extent.step);
      offsets[i] = place.offset;
      whole &= i >= extent.chunks || place.run >= extent.width_of(i);
    }
    return whole;
  }
};

}  // namespace gpuarr::cuda

#pragma once

// Reads a stored array as the dense one that a reduction plan sees. Portable to NVRTC.
//
// Note [Two loops]
// A kernel's first loop takes whole batches of a regular layout, with no masks and few registers.
// Its second takes anything, the last batch included. Both give a reducer the same values in the
// same order. A warp enters the first together or not at all, or it would run one after the other.

#include "backend/cuda/reduce/chunk.cuh"
#include "backend/cuda/reduce/cursor.cuh"

namespace gpuarr::cuda {

// What a thread loads at once: Chunks runs of N consecutive elements.
template <class T, int Chunks, int N>
struct Batch {
  T values[Chunks][N];
};

// The chunks that a thread has yet to load.
struct Remainder {
  int chunks;
  int width;       // elements in each but the last
  int last_width;  // at least 1

  // Chunks of `width` that start `step` apart, cut off after `elements`, which may be negative.
  static __device__ __forceinline__ Remainder of(int64_t elements, const Divisor& step, int width) {
    if (elements <= 0) return {0, width, width};
    const int64_t before_last = step.divide(elements - 1);
    return {static_cast<int>(before_last) + 1, width,
            static_cast<int>(lesser<int64_t>(elements - before_last * step.value(), width))};
  }

  __device__ __forceinline__ int width_of(int chunk) const {
    return chunk == chunks - 1 ? last_width : width;
  }

  // Whether the next `count` chunks are all there in full.
  __device__ __forceinline__ bool fills(int count) const {
    return chunks - (last_width < width) >= count;
  }
};

template <class T>
struct StoredLoader {
  static constexpr int kSize = sizeof(T);

  template <int N>
  using Contents = typename Chunk<kSize, N>::Contents;

  Layout layout;
  Step step;         // from one of a thread's chunks to its next, along the reduced axis
  Step output_step;  // from one of a thin thread's outputs to its next
  // Every whole chunk that the launch asks for is one run of memory, and starts on a vector.
  bool aligned;

  __device__ __forceinline__ Cursor first() const { return {layout.data, {}}; }
  __device__ __forceinline__ Cursor seek(int64_t index) const { return Cursor::at(layout, index); }

  // Whether `load_regular` serves this thread from here on: each chunk is one run of memory, a
  // fixed distance from the last. With MayWrap, which costs registers, aligned ones may be
  // anywhere.
  template <bool MayWrap>
  __device__ __forceinline__ bool is_regular(const Cursor& cursor, int width) const {
    if (step.may_wrap) return MayWrap && aligned;
    return cursor.run_within(layout, width) == width;
  }

  // Loads the next Chunks chunks and moves on. Elements past `width` are garbage.
  template <int Chunks, int N, bool MayWrap>
  __device__ __forceinline__ Batch<T, Chunks, N> load_regular(Cursor& cursor, int width) const {
    Contents<N> contents[Chunks];
    const auto load_each = [&](bool may_wrap, auto load) {
      Chunk<kSize, N> chunks[Chunks];
      GA_UNROLL
      for (int i = 0; i < Chunks; ++i) {
        load(chunks[i]);
        cursor.address += step.bytes;
        if (may_wrap) cursor.carry(layout, step);
      }
      GA_UNROLL
      for (int i = 0; i < Chunks; ++i) contents[i] = chunks[i].contents();
    };
    if (MayWrap && step.may_wrap) {
      load_each(true, [&](auto& chunk) { chunk.load_vectors(cursor.address); });
    } else if (aligned) {
      load_each(false, [&](auto& chunk) { chunk.load_vectors(cursor.address); });
    } else if (layout.next.bytes == kSize) {
      load_each(false, [&](auto& chunk) { chunk.load_run(cursor.address, kSize, 0, width); });
    } else {
      load_each(false, [&](auto& chunk) {
        chunk.load_elements(cursor.address, layout.next.bytes, 0, width);
      });
    }
    // Only now, or each byte would take a register of its own where the branches meet.
    return bit_cast<Batch<T, Chunks, N>>(contents);
  }

  // The same for any layout, and for as many chunks as remain.
  template <int Chunks, int N>
  __device__ __forceinline__ Batch<T, Chunks, N> load(Cursor& cursor, Remainder remainder) const {
    const Cursor start = cursor;
    Chunk<kSize, N> chunks[Chunks];
    bool unfinished = false;
    GA_UNROLL
    for (int i = 0; i < Chunks; ++i) {
      if (i > 0 && i >= remainder.chunks) break;
      const int count = cursor.run_within(layout, remainder.width_of(i));
      __builtin_assume(count > 0);
      chunks[i].load_run(cursor.address, layout.next.bytes, 0, count);
      unfinished |= count < remainder.width_of(i);
      cursor.advance(layout, step);
    }
    Contents<N> contents[Chunks];
    GA_UNROLL
    for (int i = 0; i < Chunks; ++i) contents[i] = chunks[i].contents();
    if (unfinished) finish_chunks<Chunks, N>(contents, start, remainder);
    return bit_cast<Batch<T, Chunks, N>>(contents);
  }

  // Note [Origins and distances]
  // The kept and the reduced axes are distinct. So an element's address is its output's *origin*,
  // the address of the first element, plus a *distance* that is the same for every output.

  __device__ __forceinline__ const char* origin(int64_t index) const {
    return layout.data + layout.map.locate(index).offset;
  }

  __device__ __forceinline__ const char* next_origin(Cursor& cursor) const {
    cursor.advance(layout, output_step);
    return cursor.address;
  }

  // `cursor` starts as `first()`.
  __device__ __forceinline__ int64_t next_distance(Cursor& cursor) const {
    const int64_t distance = cursor.address - layout.data;
    cursor.advance(layout, step);
    return distance;
  }

  static __device__ __forceinline__ T element(const char* origin, int64_t distance) {
    return bit_cast<T>(load_bits<kSize>(origin + distance));
  }

 private:
  // Completes chunks that run over the end of the fastest axis. Neighbouring threads have just
  // brought the rest into the cache. The loop rotates `contents`, as registers cannot be indexed.
  template <int Chunks, int N>
  __device__ __forceinline__ void finish_chunks(Contents<N> (&contents)[Chunks], Cursor start,
                                                Remainder remainder) const {
    GA_NO_UNROLL
    for (int i = 0; i < Chunks; ++i, start.advance(layout, step)) {
      auto current = contents[0];
      const int width = i < remainder.chunks ? remainder.width_of(i) : 0;
      Cursor cursor = start;
      GA_NO_UNROLL
      for (int done = cursor.run_within(layout, width); done < width;) {
        cursor.skip_run(layout);
        const int end = done + cursor.run_within(layout, width - done);
        Chunk<kSize, N> rest;
        rest.load_run(cursor.address - done * layout.next.bytes, layout.next.bytes, done, end);
        rest.splice_into(current, done);
        done = end;
      }
      GA_UNROLL
      for (int j = 0; j < Chunks; ++j) contents[j] = j + 1 < Chunks ? contents[j + 1] : current;
    }
  }
};

}  // namespace gpuarr::cuda

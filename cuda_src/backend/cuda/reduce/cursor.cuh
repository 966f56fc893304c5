#pragma once

// Walks a strided array in fixed steps of its flat index. It adds and carries like an odometer,
// which costs a third of the divisions that would find each place afresh. Portable to NVRTC.

#include "core/index_map.hpp"

namespace gpuarr::cuda {

// The slowest axis never wraps, so it needs no digit.
inline constexpr int kDigits = IndexMap::kMaxRank - 1;

// A number of elements, written in the lengths of the axes.
struct Step {
  int64_t bytes;  // how far the address moves if nothing wraps
  uint32_t digits[kDigits];
  bool may_wrap;
};

struct Layout {
  const char* data;
  IndexMap map;
  uint32_t lengths[kDigits];
  int64_t wrap_bytes[kDigits];  // how much further the address moves when an axis wraps
  Step next;                    // one element

#ifndef __CUDACC_RTC__
  Layout(const void* first, const IndexMap& elements)
      : data(static_cast<const char*>(first)),
        map(elements),
        lengths{~0U},
        wrap_bytes{},
        next(step_of(1)) {
    for (int axis = 0; axis < map.rank - 1; ++axis) {
      const int64_t length = map.axes[axis].length.value();
      lengths[axis] = static_cast<uint32_t>(length);
      wrap_bytes[axis] = map.axes[axis + 1].stride - length * map.axes[axis].stride;
    }
  }

  Step step_of(int64_t elements) const {
    Step step{map.locate(elements).offset, {}, false};
    for (int axis = 0; axis < map.rank - 1; ++axis) {
      step.digits[axis] = static_cast<uint32_t>(elements % map.axes[axis].length.value());
      step.may_wrap |= step.digits[axis] != 0;
      elements /= map.axes[axis].length.value();
    }
    return step;
  }
#endif
};

struct Cursor {
  const char* address;
  uint32_t digits[kDigits];

  static __device__ __forceinline__ Cursor at(const Layout& layout, int64_t index) {
    Cursor cursor{layout.data, {}};
    GA_UNROLL
    for (int axis = 0; axis <= kDigits; ++axis) {
      const IndexMap::Axis& along = layout.map.axes[axis];
      if (axis == kDigits || axis == layout.map.rank - 1) {
        cursor.address += index * along.stride;
        break;
      }
      const int64_t rest = along.length.divide(index);
      cursor.digits[axis] = static_cast<uint32_t>(index - rest * layout.lengths[axis]);
      cursor.address += cursor.digits[axis] * along.stride;
      index = rest;
    }
    return cursor;
  }

  // How many elements from here differ in the fastest coordinate alone.
  __device__ __forceinline__ uint32_t run(const Layout& layout) const {
    return layout.lengths[0] - digits[0];
  }

  __device__ __forceinline__ int run_within(const Layout& layout, int most) const {
    return static_cast<int>(lesser<uint32_t>(run(layout), most));
  }

  __device__ __forceinline__ void skip_run(const Layout& layout) {
    address += (run(layout) - 1) * layout.next.bytes;
    digits[0] = layout.lengths[0] - 1;
    advance(layout, layout.next);
  }

  __device__ __forceinline__ void advance(const Layout& layout, const Step& step) {
    address += step.bytes;
    if (step.may_wrap) carry(layout, step);
  }

  // The rest of `advance`, once the address has moved by `step.bytes`.
  __device__ __forceinline__ void carry(const Layout& layout, const Step& step) {
    bool wrapped = false;
    GA_UNROLL
    for (int axis = 0; axis < kDigits; ++axis) {
      if (axis > 0 && axis == layout.map.rank - 1) break;
      digits[axis] += step.digits[axis] + wrapped;
      wrapped = digits[axis] >= layout.lengths[axis];
      if (wrapped) {
        digits[axis] -= layout.lengths[axis];
        address += layout.wrap_bytes[axis];
      }
    }
  }
};

}  // namespace gpuarr::cuda

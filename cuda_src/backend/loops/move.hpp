#pragma once

// Note [Shared loops]
// The algorithms in this folder are written once for both devices. `each(count, body)` calls
// `body(i)` for every i below `count`: in turn on the CPU, and in one kernel on a GPU.

#include <algorithm>
#include <vector>

#include "backend/algorithm_task.hpp"
#include "core/divisor.hpp"
#include "ops/word_size.hpp"

namespace gpuarr::loops {

GA_INLINE int64_t read_index(const std::byte* address, DType dtype) {
  if (dtype == DType::Int64) return *reinterpret_cast<const int64_t*>(address);
  switch (dtype) {
    case DType::Int8:
      return *reinterpret_cast<const int8_t*>(address);
    case DType::UInt8:
      return *reinterpret_cast<const uint8_t*>(address);
    case DType::Int16:
      return *reinterpret_cast<const int16_t*>(address);
    case DType::UInt16:
      return *reinterpret_cast<const uint16_t*>(address);
    case DType::Int32:
      return *reinterpret_cast<const int32_t*>(address);
    case DType::UInt32:
      return *reinterpret_cast<const uint32_t*>(address);
    default:
      return *reinterpret_cast<const int64_t*>(address);
  }
}

// A MoveTask as plain data, with as many of its axes as fit in a kernel's parameters.
struct Walk {
  static constexpr int kMaxRank = 8;
  // A thread finds its place once for this many elements, and has their loads in flight together.
  static constexpr int kBatch = 4;
  static constexpr int kOperands = MoveTask::kFirstIndex + MoveTask::kMaxIndices;

  struct Axis {
    Divisor length;
    int64_t strides[kOperands];
  };

  bool gathers;
  int index_count;
  int rank;
  std::byte* plain;
  std::byte* picked;
  const std::byte* mask;
  MoveTask::Index indices[MoveTask::kMaxIndices];
  Axis axes[kMaxRank];  // fastest first
  // One axis is cut into kBatch parts, and its length is that of a part. This is the whole.
  int cut_axis = 0;
  int64_t cut_length = 0;
  int64_t part_strides[kOperands] = {};

  void step_along(const Axis& axis) {
    plain += axis.strides[MoveTask::kPlain];
    picked += axis.strides[MoveTask::kPicked];
    if (mask != nullptr) mask += axis.strides[MoveTask::kMask];
    for (int k = 0; k < index_count; ++k) {
      indices[k].data += axis.strides[MoveTask::kFirstIndex + k];
    }
  }
};

template <class Word, int MostIndices>
struct MoveBatch {
  static constexpr int kUsed = MoveTask::kFirstIndex + MostIndices;

  Walk walk;

  GA_INLINE void operator()(int64_t batch) const {
    int64_t offsets[kUsed] = {};
    int64_t left = walk.cut_length;
    GA_NO_UNROLL
    for (int i = 0; i < walk.rank; ++i) {
      const Walk::Axis& axis = walk.axes[i];
      const int64_t slower = i + 1 < walk.rank ? axis.length.divide(batch) : 0;
      const int64_t coordinate = batch - slower * axis.length.value();
      GA_UNROLL
      for (int k = MoveTask::kPlain; k < kUsed; ++k) offsets[k] += coordinate * axis.strides[k];
      if (i == walk.cut_axis) left -= coordinate;
      batch = slower;
    }

    Word* plain[Walk::kBatch];
    Word* picked[Walk::kBatch];
    GA_UNROLL
    for (int i = 0; i < Walk::kBatch; ++i, left -= walk.axes[walk.cut_axis].length.value()) {
      picked[i] = left > 0 ? find_picked(offsets) : nullptr;
      plain[i] =
          left > 0 ? reinterpret_cast<Word*>(walk.plain + offsets[MoveTask::kPlain]) : nullptr;
      GA_UNROLL
      for (int k = MoveTask::kPlain; k < kUsed; ++k) offsets[k] += walk.part_strides[k];
    }
    Word words[Walk::kBatch] = {};
    GA_UNROLL
    for (int i = 0; i < Walk::kBatch; ++i) {
      if (picked[i] != nullptr) words[i] = *(walk.gathers ? picked[i] : plain[i]);
    }
    GA_UNROLL
    for (int i = 0; i < Walk::kBatch; ++i) {
      if (picked[i] != nullptr) *(walk.gathers ? plain[i] : picked[i]) = words[i];
    }
  }

  // Null if the element is not to be moved.
  GA_INLINE Word* find_picked(const int64_t (&offsets)[kUsed]) const {
    bool is_moved = walk.mask == nullptr || walk.mask[offsets[MoveTask::kMask]] != std::byte{0};
    auto offset = static_cast<uint64_t>(offsets[MoveTask::kPicked]);
    GA_UNROLL
    for (int k = 0; k < MostIndices; ++k) {
      if (MostIndices > 1 && k >= walk.index_count) break;
      const MoveTask::Index& index = walk.indices[k];
      const int64_t at = read_index(index.data + offsets[MoveTask::kFirstIndex + k], index.dtype);
      const auto position = static_cast<uint64_t>(at < 0 ? at + index.length : at);
      // It was checked, but another thread may have changed it since.
      is_moved &= index.length == 0 || position < static_cast<uint64_t>(index.length);
      offset += position * index.stride;
    }
    return is_moved ? reinterpret_cast<Word*>(walk.picked + static_cast<int64_t>(offset)) : nullptr;
  }
};

using WalkAxes = std::vector<Walk::Axis>;

// Where whole rows move, joins their elements into the widest words that stay aligned.
inline int64_t widen_words(const MoveTask& task, WalkAxes& axes) {
  Walk::Axis& row = axes[0];
  for (int k = MoveTask::kPlain; k < Walk::kOperands; ++k) {
    if (row.strides[k] != (k <= MoveTask::kPicked ? task.itemsize : 0)) return task.itemsize;
  }
  const int64_t row_bytes = row.length.value() * task.itemsize;
  int64_t bits = int64_t{sizeof(WideWord)} | row_bytes | reinterpret_cast<int64_t>(task.plain) |
                 reinterpret_cast<int64_t>(task.picked);
  for (const MoveTask::Index& index : task.indices) {
    // Without a length its elements are offsets, of which nothing is known.
    bits |= index.length == 0 ? task.itemsize : index.stride;
  }
  for (size_t i = 1; i < axes.size(); ++i) {
    bits |= axes[i].strides[MoveTask::kPlain] | axes[i].strides[MoveTask::kPicked];
  }
  const int64_t word = std::max(bits & -bits, task.itemsize);
  row.length = Divisor(row_bytes / word);
  row.strides[MoveTask::kPlain] = row.strides[MoveTask::kPicked] = word;
  return word;
}

template <class Each>
void move_along(Walk walk, WalkAxes axes, int64_t word_bytes, const Each& each) {
  const auto length_of = [](const Walk::Axis& axis) { return axis.length.value(); };
  if (axes.size() > Walk::kMaxRank) {
    const auto shortest = std::ranges::min_element(axes, {}, length_of);
    const Walk::Axis peeled = *shortest;
    axes.erase(shortest);
    for (int64_t i = 0; i < length_of(peeled); ++i, walk.step_along(peeled)) {
      move_along(walk, axes, word_bytes, each);
    }
    return;
  }
  // The slowest axis that divides into nearly equal parts, so that neighbours stay neighbours.
  const auto cut = std::ranges::max_element(axes.rbegin(), axes.rend(), {}, [&](const auto& axis) {
    return std::min<int64_t>(length_of(axis), 4 * Walk::kBatch);
  });
  walk.cut_axis = static_cast<int>(axes.rend() - cut - 1);
  walk.cut_length = length_of(*cut);
  cut->length = Divisor(ceil_div<int64_t>(walk.cut_length, Walk::kBatch));
  for (int k = 0; k < Walk::kOperands; ++k)
    walk.part_strides[k] = cut->strides[k] * length_of(*cut);

  int64_t count = 1;
  for (const Walk::Axis& axis : axes) {
    walk.axes[walk.rank++] = axis;
    count *= length_of(axis);
  }
  visit_size(word_bytes, [&]<class Word>(Word) {
    if (walk.index_count == 1) return each(count, MoveBatch<Word, 1>{walk});
    each(count, MoveBatch<Word, MoveTask::kMaxIndices>{walk});
  });
}

template <class Each>
void move(const MoveTask& task, const Each& each) {
  Walk walk{task.gathers,
            static_cast<int>(task.indices.size()),
            0,
            task.plain,
            task.picked,
            task.mask,
            {},
            {}};
  std::ranges::copy(task.indices, walk.indices);
  WalkAxes axes(task.plan.shape.size());
  for (size_t i = 0; i < axes.size(); ++i) {
    Walk::Axis& axis = axes[axes.size() - 1 - i];
    axis.length = Divisor(task.plan.shape[i]);
    for (size_t k = 0; k < task.plan.strides.operand_count(); ++k) {
      axis.strides[k] = task.plan.strides.at(k, i);
    }
  }
  const int64_t word_bytes = widen_words(task, axes);
  move_along(walk, std::move(axes), word_bytes, each);
}

}  // namespace gpuarr::loops

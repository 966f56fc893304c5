#include "array/compaction.hpp"

#include "array/algorithm.hpp"
#include "array/broadcast.hpp"
#include "array/computation.hpp"
#include "array/indexing.hpp"
#include "array/picks.hpp"
#include "array/ufunc.hpp"

namespace gpuarr {
namespace {

// A snapshot of flags, so that what is kept agrees with the count even if another thread changes
// them.
class CountedMask {
 public:
  explicit CountedMask(const Array& array)
      : stretches_(ceil_div<int64_t>(array.size(), PackedMask::kStretchBits)),
        words_(
            Array::empty({stretches_ * PackedMask::kStretchWords}, DType::UInt32, array.device())),
        ends_(Array::empty({stretches_}, DType::Int64, array.device())) {
    const Array flags = densified(as_dtype(array, DType::Bool));
    perform({&flags}, {&words_, &ends_}, [&](const Access& access) {
      return PackMaskTask{flags.size(), read_as<uint8_t>(access, flags), packed(access)};
    });
    if (stretches_ > 0) count_ = fetch_integer(slice(ends_, 0, stretches_ - 1, 1));
  }

  int64_t count() const { return count_; }

  // Fills `kept`, which is dense. Null for `array` keeps the positions.
  void keep(const Array* array, const Array& kept) const {
    const Array input = array ? densified(*array) : words_;
    perform({&input}, {&kept, &words_, &ends_}, [&](const Access& access) {
      return CompactTask{packed(access), kept.itemsize(), array ? access.read(input) : nullptr,
                         access.write(kept)};
    });
  }

  // Into `array`, which is dense, from as many `values` as were counted.
  void spread(const Array& values, const Array& array) const {
    const Array input = densified(values);
    perform({&input}, {&array, &words_, &ends_}, [&](const Access& access) {
      return SpreadTask{packed(access), array.itemsize(), access.read(input), access.write(array)};
    });
  }

 private:
  PackedMask packed(const Access& access) const {
    return {stretches_, write_as<uint32_t>(access, words_), write_as<int64_t>(access, ends_)};
  }

  int64_t stretches_;
  Array words_;
  Array ends_;
  int64_t count_ = 0;
};

Array keep(const Array* array, const Array& flags) {
  const CountedMask mask(flags);
  Array kept = Array::empty({mask.count()}, array ? array->dtype() : DType::Int64, flags.device());
  mask.keep(array, kept);
  return kept;
}

Array column_of(const Array& table, size_t column) {
  return table.view({table.shape()[0]}, {table.strides()[0]},
                    static_cast<int64_t>(column) * table.strides()[1]);
}

}  // namespace

Array compact(const Array& array, const Array& mask) {
  check_device(mask, array.device());
  return keep(&array, mask);
}

void spread(const Array& array, const Array& mask, const Array& values) {
  const CountedMask counted(mask);
  const Dims picked{counted.count()};
  const Array source = broadcast_to(apart_from(array, fit_values(values, picked)), picked);
  if (array.is_c_contiguous()) {
    return counted.spread(source, array);
  }
  // Either the picks' positions and coordinates are stored, or a dense array: whichever is smaller.
  const auto bytes_a_pick = static_cast<int64_t>((1 + array.ndim()) * sizeof(int64_t));
  if (counted.count() < array.nbytes() / bytes_a_pick) {
    const Array positions = Array::empty(picked, DType::Int64, array.device());
    counted.keep(nullptr, positions);
    Picks picks = pick_flat(array, 0, array.ndim(), positions);
    picks.are_distinct = true;
    return scatter(picks, source);
  }
  const Array dense = Array::empty(array.shape(), array.dtype(), array.device());
  counted.spread(source, dense);
  Computation computation;
  const Term chosen = computation.read(mask);
  computation.write(array, computation.read(dense), &chosen);
  computation.run();
}

Array flat_nonzero(const Array& array) { return keep(nullptr, array); }

Array argwhere(const Array& array) {
  const CountedMask mask(array);
  const auto ndim = static_cast<int64_t>(array.ndim());
  Array table = Array::empty({mask.count(), ndim}, DType::Int64, array.device(), {1, 0});
  if (table.size() == 0) return table;
  // The first column starts as the flat positions, and gives up one coordinate after another.
  const Array rest = column_of(table, 0);
  mask.keep(nullptr, rest);
  for (size_t axis = array.ndim(); axis-- > 1;) {
    const Array coordinates = column_of(table, axis);
    apply(Ufunc::Divmod, {rest, integer(array.shape()[axis])}, {.out = {&rest, &coordinates}});
  }
  return table;
}

std::vector<Array> nonzero(const Array& array) {
  if (array.ndim() == 0) {
    fail(ErrorKind::Value, "nonzero needs at least one dimension: reshape the array to (1,)");
  }
  const Array table = argwhere(array);
  std::vector<Array> coordinates(array.ndim());
  for (size_t axis = 0; axis < array.ndim(); ++axis) coordinates[axis] = column_of(table, axis);
  return coordinates;
}

std::vector<Array> unravel(const Array& positions, const Dims& shape) {
  std::vector<Array> coordinates(shape.size());
  Array rest = positions;
  for (size_t axis = shape.size(); axis-- > 1;) {
    coordinates[axis] = apply(Ufunc::Remainder, {rest, integer(shape[axis])});
    rest = apply(Ufunc::FloorDivide, {rest, integer(shape[axis])});
  }
  if (!shape.empty()) coordinates[0] = rest;
  return coordinates;
}

}  // namespace gpuarr

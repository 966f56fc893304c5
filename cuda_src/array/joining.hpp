#pragma once

// Arrays put together from pieces. Each piece is written straight to its place, with whatever is
// pending beneath it, so the whole takes one pass.

#include <optional>
#include <span>

#include "array/array.hpp"
#include "core/promotion.hpp"

namespace gpuarr {

struct JoinOptions {
  const Array* out = nullptr;
  std::optional<DType> dtype;  // by default that of `out`, or the one that the parts promote to
  Casting casting = Casting::SameKind;
};

// Along an axis that the parts have.
Array concatenate(std::span<const Array> parts, int64_t axis, const JoinOptions& options);
// Each part in C order, as one vector.
Array concatenate_flat(std::span<const Array> parts, const JoinOptions& options);
// Along a new axis.
Array stack(std::span<const Array> parts, int64_t axis, const JoinOptions& options);

// `shifts` has one entry for each axis. The result is pending; see Note [Rolls].
Array roll(const Array& array, const Dims& shifts);

}  // namespace gpuarr

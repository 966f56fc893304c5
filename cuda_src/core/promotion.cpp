#include "core/promotion.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "core/error.hpp"

namespace gpuarr {
namespace {

constexpr std::array<std::string_view, 5> kCastingNames = {"no", "equiv", "safe", "same_kind",
                                                           "unsafe"};

constexpr bool is_safe(DType from, DType to) {
  if (kind_of(from) > kind_of(to)) return false;
  if (from == DType::Bool) return true;
  const int64_t from_size = itemsize(real_dtype(from));
  const int64_t to_size = itemsize(real_dtype(to));
  if (is_inexact(from) || kind_of(from) == kind_of(to)) return from_size <= to_size;
  // An integer needs a larger type of another kind, except that double counts as holding them all.
  return from_size < to_size || real_dtype(to) == DType::Float64;
}

// For each dtype, one bit for every dtype to which it casts safely. The enumerators rise in size,
// so the lowest bit that several of these share is their common dtype.
constexpr auto kSafeTargets = [] {
  std::array<uint32_t, kDTypeCount> targets{};
  for (int from = 0; from < kDTypeCount; ++from) {
    for (int to = 0; to < kDTypeCount; ++to) {
      if (is_safe(static_cast<DType>(from), static_cast<DType>(to))) targets[from] |= 1U << to;
    }
  }
  return targets;
}();

uint32_t safe_targets(DType dtype) { return kSafeTargets[static_cast<int>(dtype)]; }
DType smallest(uint32_t targets) { return static_cast<DType>(std::countr_zero(targets)); }

}  // namespace

Casting parse_casting(std::string_view text) {
  const auto* const found = std::ranges::find(kCastingNames, text);
  if (found == kCastingNames.end()) {
    fail(ErrorKind::Value, "casting must be 'no', 'equiv', 'safe', 'same_kind' or 'unsafe', not '",
         text, "'");
  }
  return static_cast<Casting>(found - kCastingNames.begin());
}

std::string_view name_of(Casting casting) { return kCastingNames[static_cast<int>(casting)]; }

bool can_cast(DType from, DType to, Casting casting) {
  if (from == to || casting == Casting::Unsafe) return true;
  if (casting == Casting::SameKind) return kind_of(from) <= kind_of(to);
  return casting == Casting::Safe && ((safe_targets(from) >> static_cast<int>(to)) & 1U) != 0;
}

DType promote_types(DType a, DType b) { return smallest(safe_targets(a) & safe_targets(b)); }

OperandType type_of(const Scalar& scalar) {
  const bool python_int =
      scalar.is_huge_integer() || (scalar.is_weak() && is_integer(scalar.dtype()));
  return {python_int ? DType::Int64 : scalar.dtype(), scalar.is_weak()};
}

bool weakly_fits(DType weak, DType dtype) {
  return ((fitting_dtypes({weak, true}) >> static_cast<int>(dtype)) & 1U) != 0;
}

uint32_t fitting_dtypes(OperandType type) {
  if (!type.weak) return safe_targets(type.dtype);
  const DType least = is_complex(type.dtype)   ? DType::Complex64
                      : is_inexact(type.dtype) ? DType::Float16
                                               : DType::Int8;
  return safe_targets(DType::Bool) & (~0U << static_cast<int>(least));
}

DType result_type(std::span<const OperandType> types) {
  uint32_t targets = safe_targets(DType::Bool);
  for (const OperandType type : types) {
    if (!type.weak) targets &= safe_targets(type.dtype);
  }
  DType result = smallest(targets);
  for (const OperandType type : types) {
    if (!type.weak || weakly_fits(type.dtype, result)) continue;
    // Floats keep their precision when a Python complex joins them.
    result = is_inexact(result) ? promote_types(result, DType::Complex64) : type.dtype;
  }
  return result;
}

}  // namespace gpuarr

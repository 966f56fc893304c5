#pragma once

// Which reducer serves which statistic and dtype. A back end shares them out among its files by
// family or by dtype.

#include <optional>

#include "core/dtype.hpp"
#include "ops/reducers/position.hpp"
#include "ops/reducers/product.hpp"
#include "ops/reducers/sum.hpp"
#include "ops/reducers/variance.hpp"

namespace gpuarr::reducers {

enum class Family : uint8_t { Sums, Counts, Products, Variances, Extrema, Positions };

template <Family F>
struct FamilyTag {};

// Calls `visitor(FamilyTag<F>{})`. Of bools, only what counting cannot answer is asked for.
template <class Visitor>
void visit_family(const ReductionSpec& spec, const Visitor& visitor) {
  switch (spec.statistic) {
    case Statistic::Sum:
    case Statistic::Mean:
      if (spec.input != DType::Bool) return visitor(FamilyTag<Family::Sums>{});
      [[fallthrough]];
    case Statistic::Count:
    case Statistic::Any:
    case Statistic::All:
      return visitor(FamilyTag<Family::Counts>{});
    case Statistic::Product:
      return visitor(FamilyTag<Family::Products>{});
    case Statistic::Variance:
    case Statistic::Deviation:
      return visitor(FamilyTag<Family::Variances>{});
    case Statistic::Min:
    case Statistic::Max:
    case Statistic::Range:
      return visitor(FamilyTag<Family::Extrema>{});
    case Statistic::ArgMin:
    case Statistic::ArgMax:
      return visitor(FamilyTag<Family::Positions>{});
  }
}

// Wrapping sums and products of 64-bit integers do not care about the sign.
template <class T>
using Wrapping = Conditional<is_same<T, int64_t>, uint64_t, T>;

template <class T>
constexpr uint64_t significant_bits() {
  if constexpr (is_same<T, Complex<float>>) return 0x7fffffff7fffffff;
  constexpr int kBits = 8 * sizeof(T) / kParts<T>;
  return Inexact<T> ? ~uint64_t{0} >> (65 - kBits) : ~uint64_t{0};
}

template <class T>
constexpr uint64_t flipped_bits(Statistic statistic) {
  const uint64_t sign = SignedInteger<T> ? uint64_t{1} << (8 * sizeof(T) - 1) % 64 : 0;
  return statistic == Statistic::ArgMax ? sign : ~sign;
}

template <Family F, class T, bool SkipNan, class Visitor>
void choose_reducer(const ReductionSpec& spec, const std::optional<IndexMap>& c_order,
                    const Visitor& visitor) {
  if constexpr (F == Family::Counts) {
    using Bits = Conditional<sizeof(T) == 16, Complex<uint64_t>, UnsignedOfSize<sizeof(T)>>;
    visitor(Count<Bits>{{}, spec, significant_bits<T>()});
  } else if constexpr (F == Family::Variances) {
    visitor(Variance<T, SkipNan>{spec});
  } else if constexpr (F == Family::Positions) {
    using Keyed = Conditional<SignedInteger<T>, UnsignedOfSize<sizeof(T)>, T>;
    const Position<Keyed, SkipNan> position{{}, spec, flipped_bits<T>(spec.statistic)};
    if (c_order) return visitor(PermutedPosition<Keyed, SkipNan>{position, *c_order});
    visitor(position);
  } else if constexpr (Boolean<T>) {
    __builtin_unreachable();
  } else if constexpr (F == Family::Extrema) {
    visitor(Extrema<T>{{}, spec});
  } else if constexpr (F == Family::Products && Inexact<T>) {
    visitor(FloatProduct<T>{{}, spec});
  } else if constexpr (F == Family::Products) {
    visitor(IntegerProduct<Wrapping<T>>{{}, spec});
  } else if constexpr (Inexact<T>) {
    visitor(FloatSum<T, SkipNan>{{}, spec});
  } else {
    if constexpr (sizeof(T) >= 4) {
      if (spec.statistic == Statistic::Mean) return visitor(FloatSum<T, false>{{}, spec});
    }
    visitor(IntegerSum<Wrapping<T>>{{}, spec});
  }
}

// Calls `visitor(reducer)` for an input of type `T`. `c_order` is the plan's `positions`.
template <Family F, class T, class Visitor>
void visit_reducer_of(const ReductionSpec& spec, const std::optional<IndexMap>& c_order,
                      const Visitor& visitor) {
  if constexpr (Inexact<T>) {
    if (spec.skip_nan) return choose_reducer<F, T, true>(spec, c_order, visitor);
  }
  choose_reducer<F, T, false>(spec, c_order, visitor);
}

template <Family F, class Visitor>
void visit_reducer(const ReductionSpec& spec, const std::optional<IndexMap>& c_order,
                   const Visitor& visitor) {
  visit_dtype(spec.input,
              [&]<class T>(TypeTag<T>) { visit_reducer_of<F, T>(spec, c_order, visitor); });
}

// Such a reducer is only ever given one row, so no other loop need be compiled for it.
template <class Reducer>
concept WholeArraysOnly = Reducer::kWholeArraysOnly;

}  // namespace gpuarr::reducers

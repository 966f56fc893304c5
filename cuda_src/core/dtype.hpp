#pragma once

#include <string_view>

#include "core/element.hpp"

namespace gpuarr {

// Calls `visitor(TypeTag<T>{})` with the C++ type of `dtype`.
template <class Visitor>
constexpr decltype(auto) visit_dtype(DType dtype, Visitor&& visitor) {
  switch (dtype) {
#define GA_CASE(Name, Type, text) \
  case DType::Name:               \
    return visitor(TypeTag<Type>{});
    GA_FOR_EACH_DTYPE(GA_CASE)
#undef GA_CASE
  }
  __builtin_unreachable();
}

enum class Kind : uint8_t { Bool, Unsigned, Signed, Float, Complex };

constexpr Kind kind_of(DType dtype) {
  return visit_dtype(dtype, []<class T>(TypeTag<T>) {
    return Boolean<T>           ? Kind::Bool
           : UnsignedInteger<T> ? Kind::Unsigned
           : SignedInteger<T>   ? Kind::Signed
           : Floating<T>        ? Kind::Float
                                : Kind::Complex;
  });
}

constexpr bool is_integer(DType dtype) {
  return kind_of(dtype) == Kind::Unsigned || kind_of(dtype) == Kind::Signed;
}
constexpr bool is_inexact(DType dtype) { return kind_of(dtype) >= Kind::Float; }
constexpr bool is_complex(DType dtype) { return kind_of(dtype) == Kind::Complex; }

constexpr int64_t itemsize(DType dtype) {
  return visit_dtype(dtype, []<class T>(TypeTag<T>) { return int64_t{sizeof(T)}; });
}

// The dtype of a complex number's parts; any other dtype is its own.
constexpr DType real_dtype(DType dtype) {
  return dtype == DType::Complex64    ? DType::Float32
         : dtype == DType::Complex128 ? DType::Float64
                                      : dtype;
}

// NumPy multiplies and sums float16 in float32.
constexpr DType summing_dtype(DType dtype) {
  return dtype == DType::Float16 ? DType::Float32 : dtype;
}

constexpr std::string_view name_of(DType dtype) {
#define GA_NAME(Name, Type, text) text,
  constexpr std::string_view names[] = {GA_FOR_EACH_DTYPE(GA_NAME)};
#undef GA_NAME
  return names[static_cast<int>(dtype)];
}

// As generated source writes it, inside this namespace.
constexpr const char* cpp_name_of(DType dtype) {
#define GA_NAME(Name, Type, text) #Type,
  constexpr const char* kNames[] = {GA_FOR_EACH_DTYPE(GA_NAME)};
#undef GA_NAME
  return kNames[static_cast<int>(dtype)];
}

}  // namespace gpuarr

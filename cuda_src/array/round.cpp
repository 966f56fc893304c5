#include <cmath>

#include "array/computation.hpp"
#include "array/ufunc.hpp"
#include "array/views.hpp"
#include "core/error.hpp"
#include "ops/loop_selection.hpp"

namespace gpuarr {
namespace {

// By repeated multiplication, to round as NumPy's does beyond 1e22.
double power_of_ten(int64_t exponent) {
  double power = 1;
  for (; exponent > 0 && std::isfinite(power); --exponent) power *= 10;
  return power;
}

Array round_real(const Array& array, int decimals) {
  const DType dtype = is_inexact(array.dtype()) ? array.dtype() : DType::Float64;
  const Ufunc scale = decimals > 0 ? Ufunc::Multiply : Ufunc::Divide;
  const Ufunc unscale = decimals > 0 ? Ufunc::Divide : Ufunc::Multiply;
  Computation computation;
  const Term factor =
      computation.read(Scalar::strong(power_of_ten(std::abs(int64_t{decimals}))), dtype);
  const Term scaled = computation.apply(scale, dtype, {computation.read(array), factor});
  const Term rounded = computation.apply(Ufunc::Rint, dtype, {scaled});
  const Term result = computation.apply(unscale, dtype, {rounded, factor});
  return computation.defer(computation.cast(result, array.dtype()), array.shape(),
                           array.axis_order(Order::Keep), array.device());
}

Array round_complex(const Array& array, int decimals) {
  Array result =
      Array::empty(array.shape(), array.dtype(), array.device(), array.axis_order(Order::Keep));
  assign(real_part(result), round_real(real_part(array), decimals));
  assign(imaginary_part(result), round_real(imaginary_part(array), decimals));
  return result;
}

}  // namespace

Array round(const Array& array, int decimals, const Array* out) {
  const UfuncOptions options{.out = {out}};
  if (is_integer(array.dtype()) && decimals >= 0) return apply(Ufunc::Positive, {array}, options);
  if (decimals == 0) return apply(Ufunc::Rint, {array}, options);
  if (array.dtype() == DType::Bool) {
    fail(ErrorKind::Type, "cannot round booleans to ", decimals, " decimals");
  }
  if (out != nullptr) check_output_cast("round", array.dtype(), out->dtype(), options.casting);

  Array result =
      is_complex(array.dtype()) ? round_complex(array, decimals) : round_real(array, decimals);
  if (out != nullptr) return apply(Ufunc::Positive, {result}, options);
  if (result.ndim() == 0) result.mark_as_value();
  return result;
}

}  // namespace gpuarr

// `where` and `clip`, which choose each element from among their operands.

#include "array/computation.hpp"
#include "array/result_layout.hpp"
#include "array/ufunc.hpp"
#include "ops/scalar_cast.hpp"

namespace gpuarr {
namespace {

// Whether `bound` is a Python int beyond one end of an integer dtype, and so clips nothing there.
bool is_beyond(const Operand* bound, DType dtype, int direction) {
  const Scalar* scalar = bound == nullptr ? nullptr : bound->scalar();
  return scalar != nullptr && type_of(*scalar).is_python_int() && is_integer(dtype) &&
         !fits(*scalar, dtype) && to_double(*scalar) * direction > 0;
}

}  // namespace

Array where(const Operand& condition, const Operand& if_true, const Operand& if_false) {
  const DType dtype = result_type(std::array{type_of(if_true), type_of(if_false)});
  ResultLayout layout;
  for (const Operand* operand : {&condition, &if_true, &if_false}) layout.include(*operand);
  Computation computation;
  const Term chosen =
      computation.apply(Ufunc::Where, dtype,
                        {computation.read(condition, DType::Bool), computation.read(if_true, dtype),
                         computation.read(if_false, dtype)});
  return layout.defer(computation, chosen, Order::Keep);
}

Array clip(const Operand& operand, const Operand* low, const Operand* high,
           const UfuncOptions& options) {
  // NumPy makes an array of the operand first, so a Python number is not weak here.
  const DType dtype = type_of(operand).dtype;
  const auto* scalar = operand.scalar();
  const Operand strong = scalar == nullptr ? operand : cast_scalar(*scalar, dtype);
  if (is_beyond(low, dtype, -1)) low = nullptr;
  if (is_beyond(high, dtype, +1)) high = nullptr;

  if (low == nullptr && high == nullptr) return apply(Ufunc::Positive, {strong}, options);
  if (low == nullptr) return apply(Ufunc::Minimum, {strong, *high}, options);
  if (high == nullptr) return apply(Ufunc::Maximum, {strong, *low}, options);
  return apply(Ufunc::Clip, {strong, *low, *high}, options);
}

}  // namespace gpuarr

// The loops that gain from AVX2. Compiling all of them twice would double the time of lanes.cpp for
// nothing: the others call the math library, or wait for a divider.

#include "backend/cpu/lanes.hpp"
#include "backend/cpu/vectors.hpp"
#include "ops/compute.hpp"

namespace gpuarr::cpu {

#ifdef GA_AVX2
namespace {

using Loop = void (*)(Lanes);

template <class Op>
GA_AVX2 void map_with_avx2(Lanes lanes) {
  map_lanes<Op>(lanes);
}

// The dtypes for which a ufunc has a wide loop.
constexpr DTypeSet wide_dtypes(Ufunc ufunc) {
  using namespace loops;
  switch (ufunc) {
    case Ufunc::Add:
    case Ufunc::Subtract:
    case Ufunc::Multiply:
    case Ufunc::Divide:
    case Ufunc::Square:
    case Ufunc::Equal:
    case Ufunc::NotEqual:
    case Ufunc::Less:
    case Ufunc::LessEqual:
    case Ufunc::Greater:
    case Ufunc::GreaterEqual:
    case Ufunc::Maximum:
    case Ufunc::Minimum:
    case Ufunc::Clip:
    case Ufunc::Where:
      return kBool | kReals;
    case Ufunc::Negative:
    case Ufunc::Absolute:
      return kInts | dtype_set<float, double>;
    case Ufunc::Reciprocal:
    case Ufunc::Sqrt:
    case Ufunc::Fmax:
    case Ufunc::Fmin:
    case Ufunc::Isnan:
    case Ufunc::Isinf:
    case Ufunc::Isfinite:
    case Ufunc::Floor:
    case Ufunc::Ceil:
    case Ufunc::Trunc:
    case Ufunc::Rint:
      return kFloats;
    case Ufunc::LogicalAnd:
    case Ufunc::LogicalOr:
    case Ufunc::LogicalXor:
    case Ufunc::LogicalNot:
    case Ufunc::BitwiseAnd:
    case Ufunc::BitwiseOr:
    case Ufunc::BitwiseXor:
    case Ufunc::Invert:
      return kBool;
    case Ufunc::LeftShift:
    case Ufunc::RightShift:
    case Ufunc::BitwiseCount:
      return kInts;
    default:
      return 0;
  }
}

// Wrapping arithmetic does not care about the sign, so two dtypes share a loop.
template <Ufunc U, class T>
using LoopType = Conditional<SignedInteger<T> &&
                                 (U == Ufunc::Add || U == Ufunc::Subtract || U == Ufunc::Multiply ||
                                  U == Ufunc::Negative || U == Ufunc::Square || U == Ufunc::Equal ||
                                  U == Ufunc::NotEqual || U == Ufunc::Where),
                             math::Bits<T>, T>;

template <Ufunc U, class T>
constexpr Loop ufunc_loop() {
  if constexpr (has_loop<U, T> && (wide_dtypes(U) & dtype_set<T>) != 0) {
    return map_with_avx2<Operation<U, LoopType<U, T>>>;
  } else {
    return nullptr;
  }
}

// Promotion leads to the floats, and those are cast to the common integers.
template <class To, class From>
constexpr Loop cast_loop() {
  constexpr bool kWanted =
      is_any_of<To, float, double> ||
      (is_any_of<From, float, double> && is_any_of<To, bool, uint8_t, int32_t, Half>);
  if constexpr (kWanted && !ComplexFloating<From> && !is_same<To, From>) {
    return map_with_avx2<Conversion<From, To>>;
  } else {
    return nullptr;
  }
}

template <Ufunc U>
constexpr Loop kUfuncLoops[] = {
#define GA_LOOP(Name, Type, text) ufunc_loop<U, Type>(),
    GA_FOR_EACH_DTYPE(GA_LOOP)
#undef GA_LOOP
};

template <class To>
constexpr Loop kCastLoops[] = {
#define GA_LOOP(Name, Type, text) cast_loop<To, Type>(),
    GA_FOR_EACH_DTYPE(GA_LOOP)
#undef GA_LOOP
};

constexpr const Loop* kLoopsByUfunc[] = {
#define GA_ROW(Name, ...) kUfuncLoops<Ufunc::Name>,
    GA_FOR_EACH_UFUNC(GA_ROW)
#undef GA_ROW
};

constexpr const Loop* kLoopsByTarget[] = {
#define GA_ROW(Name, Type, text) kCastLoops<Type>,
    GA_FOR_EACH_DTYPE(GA_ROW)
#undef GA_ROW
};

}  // namespace

bool try_wide_vectors(const Instruction& instruction, const Lanes& lanes) {
  const auto dtype = static_cast<size_t>(instruction.dtype);
  const Loop loop = instruction.opcode == Opcode::Cast
                        ? kLoopsByTarget[dtype][instruction.detail]
                        : kLoopsByUfunc[static_cast<size_t>(instruction.ufunc)][dtype];
  if (loop == nullptr || !has_avx2()) return false;
  loop(lanes);
  return true;
}
#else
bool try_wide_vectors(const Instruction& /*instruction*/, const Lanes& /*lanes*/) { return false; }
#endif

}  // namespace gpuarr::cpu

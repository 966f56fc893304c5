#include "array/folding.hpp"

#include <bit>

#include "array/algorithm.hpp"
#include "array/broadcast.hpp"
#include "array/indexing.hpp"
#include "array/picks.hpp"
#include "array/reducer_pass.hpp"
#include "array/reshape.hpp"
#include "array/taking.hpp"
#include "array/ufunc.hpp"
#include "array/views.hpp"
#include "ops/loop_selection.hpp"
#include "ops/real.hpp"

namespace gpuarr {
namespace {

std::string method_name(Ufunc ufunc, const char* method) {
  return concat(info_of(ufunc).name, ".", method);
}

// The dtype of the closed loop that NumPy would use.
DType folding_dtype(Ufunc ufunc, const char* method, DType input, std::optional<DType> dtype,
                    const Array* out) {
  const UfuncInfo& info = info_of(ufunc);
  if (info.input_count != 2 || info.output_count != 1) {
    // With two inputs, NumPy takes it for a missing loop.
    fail(info.input_count == 2 ? ErrorKind::Type : ErrorKind::Value, method_name(ufunc, method),
         " needs a ufunc with two inputs and one output");
  }
  if (info.rule == LoopRule::Truth && dtype.value_or(DType::Bool) == DType::Bool) {
    return DType::Bool;
  }
  if (!dtype && out == nullptr && (ufunc == Ufunc::Add || ufunc == Ufunc::Multiply)) {
    return widened(input);
  }
  const OperandType first{dtype.value_or(out ? out->dtype() : input)};
  const Loop& loop =
      select_loop(ufunc, std::array{first, OperandType{dtype.value_or(input)}}, dtype);
  if (!is_closed(ufunc, loop)) {
    fail(ErrorKind::Type, method_name(ufunc, method), " cannot work on ", name_of(input),
         ", since the ufunc's result would not have the dtype of its inputs");
  }
  return loop.dtype;
}

int64_t checked_axis(Ufunc ufunc, const char* method, const Array& array, int64_t axis) {
  if (array.ndim() == 0)
    fail(ErrorKind::Type, method_name(ufunc, method), " needs an axis to work on");
  return normalize_axis(axis, array.ndim());
}

std::optional<Scalar> identity_of(Ufunc ufunc, DType dtype) {
  switch (info_of(ufunc).identity) {
    case Identity::Nil:
      return std::nullopt;
    case Identity::Zero:
    case Identity::Falsity:
      return Scalar::strong(false);
    case Identity::One:
    case Identity::Truth:
      return Scalar::strong(true);
    case Identity::AllBits:
      return dtype == DType::Bool ? Scalar::strong(true) : Scalar::strong(int64_t{-1});
    case Identity::MinusInfinity:
      return Scalar::strong(-math::infinity<double>());
  }
  __builtin_unreachable();
}

// `results` is dense in the arrangement's order. `starts` and `mask` may be null.
void run_fold(Ufunc ufunc, const Array& values, const Arrangement& arranged, const Array* starts,
              bool is_seeded, const Array* mask, const Array& results,
              std::optional<DType> kept_as = {}) {
  const Array input = densified(values, arranged.order);
  const Array firsts = starts ? densified(*starts) : input;
  const Array flags = mask ? densified(*mask, arranged.order) : input;
  perform({&input, &firsts, &flags, &results}, {&results}, [&](const Access& access) {
    return FoldTask{ufunc,
                    input.dtype(),
                    kept_as.value_or(input.dtype()),
                    arranged.lines,
                    access.read(input),
                    starts ? starts->size() : 1,
                    starts ? read_as<int64_t>(access, firsts) : nullptr,
                    is_seeded,
                    mask ? read_as<uint8_t>(access, flags) : nullptr,
                    access.write(results)};
  });
}

AxisSet folded_axes(Ufunc ufunc, const Array& array, const Dims* axes) {
  if (array.ndim() == 0 && axes != nullptr && (*axes == Dims{0} || *axes == Dims{-1})) return 0;
  const Dims listed = axes ? normalize_axes(*axes, array.ndim()) : c_axis_order(array.ndim());
  if (listed.size() > 1 && !is_reorderable(ufunc)) {
    fail(ErrorKind::Value, method_name(ufunc, "reduce"),
         " depends on the order, so it takes one axis");
  }
  return set_of(listed);
}

// All but the first along the axes, which are one at most.
Array after_first(const Array& array, AxisSet axes) {
  const int axis = std::countr_zero(axes);
  if (axes == 0 || array.shape()[axis] == 0) return slice(flattened(array), 0, 0, 0);
  return slice(array, axis, 1, array.shape()[axis] - 1);
}

}  // namespace

bool is_closed(Ufunc ufunc, const Loop& loop) {
  const UfuncInfo& info = info_of(ufunc);
  return info.input_count == 2 && info.output_count == 1 && loop.inputs[0] == loop.dtype &&
         loop.inputs[1] == loop.dtype && loop.outputs[0] == loop.dtype;
}

void check_second_operands(Ufunc ufunc, const Array& operands, DType dtype) {
  if (ufunc != Ufunc::Power || !is_integer(dtype)) return;
  apply(ufunc, {integer(1), operands}, {.dtype = dtype, .casting = Casting::Unsafe});
}

Array fold(Ufunc ufunc, const Array& array, const ReductionOptions& options) {
  const std::string name = method_name(ufunc, "reduce");
  const DType dtype = folding_dtype(ufunc, "reduce", array.dtype(), options.dtype, options.out);
  const AxisSet axes = folded_axes(ufunc, array, options.axes);
  const Arrangement arranged = arrange(array.shape(), array.axis_order(Order::Keep), axes);
  const std::optional<Scalar> identity = identity_of(ufunc, dtype);
  const bool is_seeded = identity || options.initial != nullptr;
  if (!is_seeded && (options.where != nullptr || arranged.lines.length == 0)) {
    fail(ErrorKind::Value, name, " has no identity, so where= or an empty axis needs initial=");
  }
  const Array* given = options.initial ? options.initial->array() : nullptr;
  if (given && given->ndim() > 0) fail(ErrorKind::Value, name, ": initial= must be a scalar");
  if (options.initial && !given) check_initial(*options.initial->scalar(), dtype);

  Array values = as_dtype(array, dtype);
  std::optional<Array> mask;
  if (options.where != nullptr) {
    if (options.where->dtype() != DType::Bool) {
      fail(ErrorKind::Type, name, ": where= must be boolean");
    }
    mask = broadcast_to(*options.where, array.shape());
  }
  if (ufunc == Ufunc::Power) {
    const Array exponents = mask ? where(*mask, values, Scalar::strong(true)) : values;
    check_second_operands(ufunc, is_seeded ? exponents : after_first(exponents, axes), dtype);
  }
  if (mask && is_reorderable(ufunc)) {
    // A fold with a mask takes one element after another. An extremum can take `initial` again.
    const Operand neutral = identity ? Operand(*identity) : *options.initial;
    values = where(*mask, values, array_of(neutral, dtype, array.device()));
    mask.reset();
  }

  const Array results =
      Array::empty(reduced_shape(array, axes), dtype, array.device(), arranged.order);
  if (options.initial != nullptr) {
    assign(results, *options.initial);
  } else if (identity) {
    assign(results, *identity);
  }
  if (arranged.lines.length > 0) {
    run_fold(ufunc, values, arranged, nullptr, is_seeded, mask ? &*mask : nullptr, results);
  }

  Array shaped = results;
  for (size_t axis = array.ndim(); !options.keepdims && axis-- > 0;) {
    if (contains(axes, static_cast<int64_t>(axis))) shaped = without_axes(shaped, axis, 1);
  }
  return deliver(name.c_str(), shaped, options.out);
}

Array accumulate(Ufunc ufunc, const Array& array, int64_t axis, std::optional<DType> dtype,
                 const Array* out) {
  const DType working = folding_dtype(ufunc, "accumulate", array.dtype(), dtype, out);
  const AxisSet along = set_of({checked_axis(ufunc, "accumulate", array, axis)});
  if (ufunc == Ufunc::Power) check_second_operands(ufunc, after_first(array, along), working);
  const Arrangement arranged = arrange(array.shape(), array.axis_order(Order::Keep), along);
  const auto is_ready = [&](const Array& operand) {
    return operand.dtype() == working && operand.shape() == array.shape() &&
           is_dense(operand.shape(), operand.strides(), operand.itemsize(), arranged.order);
  };
  const bool writes_out = out != nullptr && is_ready(*out);
  const Array output =
      writes_out ? *out : Array::empty(array.shape(), working, array.device(), arranged.order);

  // Whatever has to be computed, cast or copied first is scanned where it lands.
  const bool reads_array = is_ready(array) && !array.storage()->is_pending() &&
                           !(writes_out && may_share_memory(array, output));
  if (!reads_array) assign(output, array);
  const Array& input = reads_array ? array : output;
  perform({&input}, {&output}, [&](const Access& access) {
    return ScanTask{ufunc, working, arranged.lines, access.read(input), access.write(output)};
  });
  return writes_out ? output : deliver("accumulate", output, out);
}

Array cumulate(Ufunc ufunc, const Array& array, std::optional<int64_t> axis,
               std::optional<DType> dtype, const Array* out) {
  const bool flattens = !axis || array.ndim() == 0;
  return accumulate(ufunc, flattens ? flattened(array) : array, axis.value_or(0), dtype, out);
}

Array fold_at(Ufunc ufunc, const Array& array, const Array& starts, int64_t axis,
              std::optional<DType> dtype, const Array* out) {
  const std::string name = method_name(ufunc, "reduceat");
  const DType working = folding_dtype(ufunc, "reduceat", array.dtype(), dtype, out);
  const int64_t along = checked_axis(ufunc, "reduceat", array, axis);
  if (!can_cast(starts.dtype(), DType::Int64)) {
    fail(ErrorKind::Type, name, ": the indices must be integers that int64 can hold");
  }
  if (starts.ndim() != 1) fail(ErrorKind::Value, name, ": the indices must have 1 dimension");
  const Array firsts = as_dtype(starts, DType::Int64);
  const int64_t length = array.shape()[along];
  if (firsts.size() > 0) {
    for (const int64_t first : {smallest_of(firsts), largest_of(firsts)}) {
      if (first >= 0 && first < length) continue;
      fail(ErrorKind::Index, name, ": index ", first, " is out of bounds [0, ", length, ")");
    }
  }
  if (ufunc == Ufunc::Power && is_integer(working) && firsts.size() > 0) {
    // A segment's first element is a base, and may be negative.
    const Array negative = apply(Ufunc::Less, {as_dtype(array, working), integer(0)});
    const Array exponents =
        apply(Ufunc::Subtract, {take(negative, firsts, along, IndexMode::Clip, nullptr),
                                fold_at(Ufunc::Add, negative, firsts, along, {}, nullptr)});
    check_second_operands(ufunc, exponents, DType::Int64);
  }

  Dims shape = array.shape();
  shape[along] = firsts.size();
  // By a shape in which the axis counts, even if the array's has one element.
  Dims longer = array.shape();
  longer[along] = 2;
  Arrangement arranged = arrange(longer, array.axis_order(Order::Keep), set_of({along}));
  arranged.lines.length = length;
  // NumPy's loop adds a segment of halves as floats.
  const bool widens = ufunc == Ufunc::Add && working == DType::Float16;
  const DType carried = widens ? DType::Float32 : working;
  const Array results = Array::empty(shape, carried, array.device(), arranged.order);
  run_fold(ufunc, as_dtype(as_dtype(array, working), carried), arranged, &firsts, false, nullptr,
           results);
  return deliver(name.c_str(), as_dtype(results, working), out);
}

void fold_onto(const Array& totals, Ufunc ufunc, const Array& values, const Array& starts,
               DType kept_as) {
  const Arrangement arranged{c_axis_order(values.ndim()),
                             {1, values.shape()[0], values.size() / values.shape()[0]}};
  run_fold(ufunc, values, arranged, &starts, true, nullptr, totals, kept_as);
}

}  // namespace gpuarr

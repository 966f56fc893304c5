#include "array/ufunc.hpp"

#include <cmath>
#include <limits>

#include "array/computation.hpp"
#include "array/result_layout.hpp"
#include "array/transfer.hpp"
#include "core/embedding.hpp"
#include "core/error.hpp"
#include "core/trace.hpp"
#include "ops/loop_selection.hpp"
#include "ops/scalar_cast.hpp"

namespace gpuarr {
namespace {

using Operands = std::span<const Operand>;
using Types = SmallVector<OperandType, kMaxSources>;
using Terms = SmallVector<Term, kMaxSources>;

Types input_types(const UfuncInfo& info, Operands inputs) {
  Types types;
  for (const Operand& input : inputs) types.push_back(type_of(input));
  // With nothing to take a dtype from, Python's numbers keep their own, which may be uint64.
  if (inputs.size() == 1 ||
      (info.rule == LoopRule::Compare && std::ranges::all_of(types, &OperandType::is_python_int))) {
    for (size_t i = 0; i < inputs.size(); ++i) {
      const auto* scalar = inputs[i].scalar();
      if (scalar != nullptr && !scalar->is_huge_integer()) types[i] = {scalar->dtype(), false};
    }
  }
  return types;
}

// A Python int that the other operand's dtype cannot hold compares as an infinity would.
std::optional<Term> compare_out_of_range(Computation& computation, Ufunc ufunc, Operands inputs,
                                         const Types& types) {
  for (size_t i = 0; i < 2; ++i) {
    const OperandType other = types[1 - i];
    if (!types[i].is_python_int() || other.weak || !is_integer(other.dtype)) continue;
    const auto& scalar = *inputs[i].scalar();
    if (fits(scalar, other.dtype)) continue;
    const double bound = std::copysign(std::numeric_limits<double>::infinity(), to_double(scalar));
    Terms terms(2);
    terms[i] = computation.read(Scalar::strong(bound), DType::Float32);
    terms[1 - i] = computation.read(inputs[1 - i], DType::Float32);
    return computation.apply(ufunc, DType::Float32, {terms[0], terms[1]});
  }
  return std::nullopt;
}

// A negative number compares with any unsigned one as it does with zero.
Term compare_mixed_signs(Computation& computation, Ufunc ufunc, Terms terms) {
  const size_t signed_side = terms[0].dtype == DType::Int64 ? 0 : 1;
  const Term zero = computation.read(Scalar::strong(0), DType::Int64);
  const Term negative = computation.apply(Ufunc::Less, DType::Int64, {terms[signed_side], zero});
  const Term as_unsigned = computation.apply(ufunc, DType::UInt64, {terms[0], terms[1]});
  terms[1 - signed_side] = zero;
  const Term against_zero = computation.apply(ufunc, DType::Int64, {terms[0], terms[1]});
  return computation.apply(Ufunc::Where, DType::Bool, {negative, against_zero, as_unsigned});
}

// The ufunc that NumPy uses in place of raising to `exponent`, which is faster and rounds once.
std::optional<Ufunc> power_shortcut(double exponent) {
  if (exponent == 2) return Ufunc::Square;
  if (exponent == 0.5) return Ufunc::Sqrt;
  if (exponent == -1) return Ufunc::Reciprocal;
  if (exponent == 1) return Ufunc::Positive;
  return std::nullopt;
}

std::optional<Term> raise_by_shortcut(Computation& computation, DType dtype, Operands inputs) {
  const auto* exponent = inputs[1].scalar();
  if (exponent == nullptr || (dtype != DType::Float32 && dtype != DType::Float64))
    return std::nullopt;
  const std::optional<Ufunc> shortcut = power_shortcut(to_double(cast_scalar(*exponent, dtype)));
  if (!shortcut) return std::nullopt;
  return computation.apply(*shortcut, dtype, {computation.read(inputs[0], dtype)});
}

// Adds the ufunc's arithmetic to `computation`, and returns its outputs.
Terms emit(Computation& computation, Ufunc ufunc, const Loop& loop, Operands inputs,
           const Types& types) {
  const UfuncInfo& info = info_of(ufunc);
  if (info.rule == LoopRule::Compare) {
    if (const auto term = compare_out_of_range(computation, ufunc, inputs, types)) return {*term};
  } else if (ufunc == Ufunc::Power) {
    if (const auto term = raise_by_shortcut(computation, loop.dtype, inputs)) return {*term};
  }
  Terms terms;
  for (size_t i = 0; i < inputs.size(); ++i) {
    terms.push_back(computation.read(inputs[i], loop.inputs[i]));
  }
  if (compares_mixed_signs(loop)) return {compare_mixed_signs(computation, ufunc, terms)};
  Terms outputs;
  for (int i = 0; i < info.output_count; ++i) {
    outputs.push_back(computation.apply(ufunc, loop, terms, i));
  }
  return outputs;
}

// Null if every element is to be written.
const Operand* effective_mask(const Operand* where) {
  if (where == nullptr) return nullptr;
  if (const auto* scalar = where->scalar()) {
    return cast_scalar(*scalar, DType::Bool).get<bool>() ? nullptr : where;
  }
  const DType dtype = type_of(*where).dtype;
  if (dtype != DType::Bool) fail(ErrorKind::Type, "where= must be boolean, not ", name_of(dtype));
  return where;
}

bool may_be_negative(const Operand& operand, DType dtype) {
  if (const auto* scalar = operand.scalar()) {
    return to_double(cast_scalar(*scalar, dtype)) < 0;
  }
  const DType own = type_of(operand).dtype;
  return kind_of(own) > Kind::Unsigned || !can_cast(own, dtype);
}

// Waits for the device, unless the exponent's type or a scalar's value settles the matter.
void refuse_negative_exponents(const Operand& exponent, DType dtype, const Operand* mask,
                               Device device) {
  if (kind_of(dtype) != Kind::Signed || !may_be_negative(exponent, dtype)) return;
  ResultLayout layout;
  layout.include(exponent);
  Computation computation;
  Term negative = computation.apply(
      Ufunc::Less, dtype,
      {computation.read(exponent, dtype), computation.read(Scalar::strong(0), dtype)});
  if (mask != nullptr) {
    layout.include(*mask);
    negative = computation.apply(Ufunc::LogicalAnd, DType::Bool,
                                 {negative, computation.read(*mask, DType::Bool)});
  }
  bool found = false;
  without_gil([&] {
    // Every negative exponent stores true to the same byte.
    const Array flag = Array::empty({}, DType::Bool, device);
    const Array flag_everywhere = flag.view(layout.shape(), Dims(layout.shape().size()));
    assign(flag, Scalar::strong(false));
    computation.write(flag_everywhere, negative, &negative);
    computation.run();
    copy_to_host(flag, &found, {});
  });
  if (found) fail(ErrorKind::Value, "Integers to negative integer powers are not allowed.");
}

void check_casts(Ufunc ufunc, const Loop& loop, const Types& types, const UfuncOptions& options) {
  const UfuncInfo& info = info_of(ufunc);
  for (size_t i = 0; i < types.size(); ++i) {
    if (types[i].dtype == loop.inputs[i]) continue;
    check_input_cast(ufunc, i, types[i], loop.inputs[i], options.casting);
    warn_of_complex_cast(types[i].dtype, loop.inputs[i]);
  }
  for (int i = 0; i < info.output_count; ++i) {
    if (options.out[i] == nullptr) continue;
    check_output_cast(info.name, loop.outputs[i], options.out[i]->dtype(), options.casting);
    warn_of_complex_cast(loop.outputs[i], options.out[i]->dtype());
  }
}

ResultLayout lay_out(Operands inputs, const UfuncOptions& options) {
  ResultLayout layout;
  for (const Operand& input : inputs) layout.include(input);
  if (options.where != nullptr) layout.include(*options.where);
  for (const Array* out : options.out) {
    if (out != nullptr) layout.include(*out);
  }
  for (const Array* out : options.out) {
    if (out != nullptr) layout.check_output(*out);
  }
  return layout;
}

void write_outputs(Computation& computation, const Terms& terms, const Operand* mask,
                   const ResultLayout& layout, const UfuncOptions& options, UfuncResults results) {
  const Term mask_term = mask == nullptr ? Term{} : computation.read(*mask, DType::Bool);
  for (size_t i = 0; i < terms.size(); ++i) {
    const Array* out = options.out[i];
    if (out == nullptr) out = &(*results[i] = layout.allocate(terms[i].dtype, options.order));
    computation.write(*out, terms[i], mask == nullptr ? nullptr : &mask_term);
  }
  computation.run();
}

void deliver_outputs(Computation& computation, const Terms& terms, const Operand* mask,
                     const ResultLayout& layout, const UfuncOptions& options,
                     UfuncResults results) {
  if (terms.size() == 1 && mask == nullptr && options.out[0] == nullptr) {
    *results[0] = layout.defer(computation, terms[0], options.order);
  } else {
    without_gil([&] { write_outputs(computation, terms, mask, layout, options, results); });
  }

  for (size_t i = 0; i < terms.size(); ++i) {
    if (options.values && options.out[i] == nullptr && layout.shape().empty()) {
      results[i]->mark_as_value();
    }
  }
}

}  // namespace

void call_ufunc(Ufunc ufunc, Operands inputs, const UfuncOptions& options, UfuncResults results) {
  issue_late_warning();
  const UfuncInfo& info = info_of(ufunc);
  const TraceRange range(info.name);
  if (std::ssize(inputs) != info.input_count) {
    fail(ErrorKind::Type, info.name, "() takes ", info.input_count, " inputs, not ", inputs.size());
  }
  const Types types = input_types(info, inputs);
  const Loop& loop = select_loop(ufunc, types, options.dtype);
  check_casts(ufunc, loop, types, options);
  const Operand* mask = effective_mask(options.where);
  const ResultLayout layout = lay_out(inputs, options);

  Computation computation;
  const Terms terms = emit(computation, ufunc, loop, inputs, types);
  if (ufunc == Ufunc::Power && element_count(layout.shape()) != 0) {
    refuse_negative_exponents(inputs[1], loop.dtype, mask, layout.device());
  }
  deliver_outputs(computation, terms, mask, layout, options, results);
}

Array call_as_ufunc(Operands inputs, const UfuncOptions& options,
                    const std::function<Term(Computation&, Device)>& emit) {
  const Operand* mask = effective_mask(options.where);
  const ResultLayout layout = lay_out(inputs, options);
  Computation computation;
  const Terms terms{emit(computation, layout.device())};
  Array result = options.out[0] == nullptr ? Array() : *options.out[0];
  deliver_outputs(computation, terms, mask, layout, options, {&result});
  return result;
}

Array apply(Ufunc ufunc, std::initializer_list<Operand> inputs, const UfuncOptions& options) {
  Array result = options.out[0] == nullptr ? Array() : *options.out[0];
  call_ufunc(ufunc, {inputs.begin(), inputs.size()}, options, {&result});
  return result;
}

void call_operator(Ufunc ufunc, Operands inputs, const Array* out, UfuncResults results) {
  const UfuncOptions options{.out = {out}};
  if (ufunc != Ufunc::Power) return call_ufunc(ufunc, inputs, options, results);

  // Only an array's `**` does this, not a NumPy scalar's, and only for the literals 2, -1 and 0.5.
  const auto* base = inputs[0].array();
  const auto* exponent = inputs[1].scalar();
  if (base != nullptr && !base->is_value() && exponent != nullptr && exponent->is_weak()) {
    const std::optional<Ufunc> shortcut = power_shortcut(to_double(*exponent));
    const DType literal = shortcut == Ufunc::Sqrt ? DType::Float64 : DType::Int64;
    if (shortcut && exponent->dtype() == literal &&
        (shortcut == Ufunc::Square || is_inexact(base->dtype()))) {
      return call_ufunc(*shortcut, inputs.first(1), options, results);
    }
  }
  call_ufunc(ufunc, inputs, options, results);
}

}  // namespace gpuarr

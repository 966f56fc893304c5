#include "ops/loop_selection.hpp"

#include <algorithm>
#include <atomic>

#include "core/error.hpp"

namespace gpuarr {
namespace {

using Inputs = std::span<const OperandType>;

constexpr Loop kSignedWithUnsigned{DType::UInt64, {DType::Int64, DType::UInt64}, {DType::Bool}};
constexpr Loop kUnsignedWithSigned{DType::UInt64, {DType::UInt64, DType::Int64}, {DType::Bool}};

int category(DType dtype) { return is_inexact(dtype) ? 2 : is_integer(dtype) ? 1 : 0; }

// Python's numbers yield only to an operand of their own category or a higher one: beside an int8
// array, 2 is an int8 but 2.0 is a float64.
bool weak_operands_yield(Inputs inputs) {
  int strong = -1;
  int weak = -1;
  for (const OperandType input : inputs) {
    int& highest = input.weak ? weak : strong;
    highest = std::max(highest, category(input.dtype));
  }
  return strong >= weak;
}

bool gives(const UfuncInfo& info, const Loop& loop, DType dtype) {
  return std::count(loop.outputs.begin(), loop.outputs.begin() + info.output_count, dtype) ==
         info.output_count;
}

const Loop* first_safe_loop(const UfuncInfo& info, Inputs inputs, std::optional<DType> dtype) {
  const bool yielding = weak_operands_yield(inputs);
  std::array<uint32_t, kMaxSources> fitting{~0U, ~0U, ~0U};
  for (size_t i = 0; i < inputs.size(); ++i) {
    fitting[i] = fitting_dtypes({inputs[i].dtype, inputs[i].weak && yielding});
  }
  const auto is_safe = [](uint32_t dtypes, DType to) {
    return ((dtypes >> static_cast<int>(to)) & 1U) != 0;
  };
  for (const Loop& loop : info.loops) {
    if (!std::equal(fitting.begin(), fitting.end(), loop.inputs.begin(), is_safe)) continue;
    if (!dtype || gives(info, loop, *dtype)) return &loop;
  }
  return nullptr;
}

// The loop whose inputs and outputs all have `dtype`.
const Loop* uniform_loop(Ufunc ufunc, DType dtype) {
  const UfuncInfo& info = info_of(ufunc);
  const Loop* loop = find_loop(ufunc, dtype);
  if (loop == nullptr || !gives(info, *loop, dtype)) return nullptr;
  const auto* const first = loop->inputs.begin();
  return std::count(first, first + info.input_count, dtype) == info.input_count ? loop : nullptr;
}

const Loop* mixed_sign_loop(OperandType a, OperandType b) {
  if (a.weak || b.weak) return nullptr;
  if (kind_of(a.dtype) == Kind::Signed && b.dtype == DType::UInt64) return &kSignedWithUnsigned;
  if (a.dtype == DType::UInt64 && kind_of(b.dtype) == Kind::Signed) return &kUnsignedWithSigned;
  return nullptr;
}

const Loop* search(Ufunc ufunc, Inputs inputs, std::optional<DType> dtype) {
  const UfuncInfo& info = info_of(ufunc);
  const auto all_up_to = [&](Kind kind) {
    return std::ranges::all_of(inputs, [=](OperandType in) { return kind_of(in.dtype) <= kind; });
  };
  const bool may_give_bool = dtype.value_or(DType::Bool) == DType::Bool;
  switch (info.rule) {
    case LoopRule::Safe:
      break;
    case LoopRule::NoBool:
      if (!dtype && all_up_to(Kind::Bool)) {
        fail(ErrorKind::Type, "ufunc '", info.name,
             "' does not take booleans: use a logical operation such as ~ or ^, or cast to an "
             "integer");
      }
      break;
    case LoopRule::Divide:
      if (!dtype && all_up_to(Kind::Signed)) return find_loop(ufunc, DType::Float64);
      break;
    case LoopRule::Compare:
      if (const Loop* loop = mixed_sign_loop(inputs[0], inputs[1]); loop && may_give_bool)
        return loop;
      break;
    case LoopRule::Truth:
      if (may_give_bool && inputs[0].dtype != inputs[1].dtype) return find_loop(ufunc, DType::Bool);
      break;
  }
  const Loop* loop = first_safe_loop(info, inputs, dtype);
  return loop == nullptr && dtype ? uniform_loop(ufunc, *dtype) : loop;
}

// Remembers the loops for one or two inputs, which is nearly every call.
const Loop* search_once(Ufunc ufunc, Inputs inputs) {
  constexpr size_t kTypes = size_t{2} * kDTypeCount;
#define GA_ONE(...) +1  // NOLINT(bugprone-macro-parentheses)
  static std::atomic<const Loop*> found[0 GA_FOR_EACH_UFUNC(GA_ONE)][kTypes][kTypes];
#undef GA_ONE
  const auto code = [](OperandType type) { return 2 * static_cast<int>(type.dtype) + type.weak; };
  auto& slot = found[static_cast<int>(ufunc)][code(inputs.front())][code(inputs.back())];
  if (slot == nullptr) slot = search(ufunc, inputs, std::nullopt);
  return slot;
}

}  // namespace

const Loop& select_loop(Ufunc ufunc, Inputs inputs, std::optional<DType> dtype) {
  const bool is_plain = !dtype && inputs.size() <= 2;
  if (const Loop* loop = is_plain ? search_once(ufunc, inputs) : search(ufunc, inputs, dtype)) {
    return *loop;
  }
  std::string signature;
  for (const OperandType input : inputs) {
    signature += concat(signature.empty() ? "" : ", ", name_of(input.dtype));
  }
  fail(ErrorKind::Type, "ufunc '", info_of(ufunc).name, "' is not supported for the input types (",
       signature, ")", dtype ? concat(" with dtype=", name_of(*dtype)) : "");
}

bool compares_mixed_signs(const Loop& loop) {
  return &loop == &kSignedWithUnsigned || &loop == &kUnsignedWithSigned;
}

void check_input_cast(Ufunc ufunc, size_t input, OperandType from, DType to, Casting casting) {
  const UfuncInfo& info = info_of(ufunc);
  if (info.rule == LoopRule::Truth) return;
  if (info.rule == LoopRule::Compare && from.is_python_int() && is_integer(to)) return;
  // A Python number is made in the loop's dtype rather than cast to it, which NumPy counts as safe.
  if (from.weak && casting >= Casting::Safe && weakly_fits(from.dtype, to)) return;
  if (can_cast(from.dtype, to, casting)) return;
  fail(ErrorKind::Type, "cannot cast ufunc '", info.name, "' input ", input, " from ",
       name_of(from.dtype), " to ", name_of(to), " with casting rule '", name_of(casting), "'");
}

void check_output_cast(const char* operation, DType from, DType to, Casting casting) {
  if (can_cast(from, to, casting)) return;
  fail(ErrorKind::Type, "cannot cast the output of '", operation, "' from ", name_of(from), " to ",
       name_of(to), " with casting rule '", name_of(casting), "'");
}

}  // namespace gpuarr

#include "ops/ufunc_info.hpp"

#include <algorithm>

#include "ops/operation.hpp"

namespace gpuarr {
namespace {

struct LoopList {
  std::array<Loop, kDTypeCount> loops{};
  size_t size = 0;
  int input_count = 0;
  int output_count = 0;
};

template <class Op, class T, class... In>
constexpr void append_loop(LoopList& list, TypeList<In...> /*inputs*/) {
  using First = decltype(Op::template evaluate<0>(In{}...));
  using Last = decltype(Op::template evaluate<Op::kOutputCount - 1>(In{}...));
  list.loops[list.size++] = {dtype_of<T>, {dtype_of<In>...}, {dtype_of<First>, dtype_of<Last>}};
  list.input_count = sizeof...(In);
  list.output_count = Op::kOutputCount;
}

template <Ufunc U>
constexpr LoopList list_loops() {
  LoopList list;
#define GA_APPEND(Name, Type, text)                                                     \
  if constexpr (has_loop<U, Type>) {                                                    \
    append_loop<Operation<U, Type>, Type>(list, typename Operation<U, Type>::Inputs{}); \
  }
  GA_FOR_EACH_DTYPE(GA_APPEND)
#undef GA_APPEND
  return list;
}

template <Ufunc U>
constexpr LoopList kLoops = list_loops<U>();

constexpr UfuncInfo describe(const char* name, const char* summary, LoopRule rule,
                             Identity identity, int cost, const LoopList& list) {
  return {name,
          summary,
          list.input_count,
          list.output_count,
          rule,
          identity,
          cost,
          {list.loops.data(), list.size}};
}

constexpr std::array kInfos = {
#define GA_INFO(Name, functor, dtypes, rule, identity, cost, summary) \
  describe(#functor, summary, LoopRule::rule, Identity::identity, cost, kLoops<Ufunc::Name>),
    GA_FOR_EACH_UFUNC(GA_INFO)
#undef GA_INFO
};

}  // namespace

int ufunc_count() { return kInfos.size(); }

const UfuncInfo& info_of(Ufunc ufunc) { return kInfos[static_cast<int>(ufunc)]; }

const Loop* find_loop(Ufunc ufunc, DType dtype) {
  const std::span<const Loop> loops = info_of(ufunc).loops;
  const auto found = std::ranges::find(loops, dtype, &Loop::dtype);
  return found == loops.end() ? nullptr : &*found;
}

bool is_special(Ufunc ufunc) {
#define GA_ENUMERATOR(Name, ...) Ufunc::Name,
  constexpr std::array kSpecial{GA_FOR_EACH_SPECIAL_UFUNC(GA_ENUMERATOR)};
#undef GA_ENUMERATOR
  return std::ranges::count(kSpecial, ufunc) > 0;
}

bool is_reorderable(Ufunc ufunc) {
  return info_of(ufunc).identity != Identity::Nil || ufunc == Ufunc::Maximum ||
         ufunc == Ufunc::Minimum || ufunc == Ufunc::Fmax || ufunc == Ufunc::Fmin;
}

}  // namespace gpuarr

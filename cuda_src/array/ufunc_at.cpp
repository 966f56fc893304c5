// Atomics would add floats in a different order on every run. So the picks are sorted, stably, and
// each element's run of values is folded onto it. Sums into few elements need no sort; see
// Note [Sums in any order].

#include "array/ufunc_at.hpp"

#include <algorithm>

#include "array/advanced_indexing.hpp"
#include "array/algorithm.hpp"
#include "array/broadcast.hpp"
#include "array/compaction.hpp"
#include "array/folding.hpp"
#include "array/reshape.hpp"
#include "array/sorting.hpp"
#include "array/ufunc.hpp"
#include "core/overlap.hpp"
#include "ops/loop_selection.hpp"

namespace gpuarr {
namespace {

// For each pick: its key and position in the sort's buffers, and where its run starts.
constexpr int64_t kSortingBytes = 56;

Array rows_of(const Array& array, const Array& positions) {
  return gather(pick_flat(array, 0, 1, positions));
}

// Where each run of equal keys begins.
Array starts_of_runs(const Array& sorted) {
  const int64_t pairs = sorted.size() - 1;
  const Array is_first = Array::empty(sorted.shape(), DType::Bool, sorted.device());
  assign(slice(is_first, 0, 0, 1), Scalar::strong(true));
  assign(slice(is_first, 0, 1, pairs),
         apply(Ufunc::NotEqual, {slice(sorted, 0, 0, pairs), slice(sorted, 0, 1, pairs)}));
  return flat_nonzero(is_first);
}

// Whether casting the result back once gives what casting after each step would, rounding aside.
bool can_cast_once(Ufunc ufunc, const Loop& loop, DType dtype, const Array* values) {
  if (loop.dtype == dtype) return true;
  if (is_inexact(dtype)) return kind_of(dtype) == kind_of(loop.dtype) && is_reorderable(ufunc);
  if (!is_integer(dtype) || !is_integer(loop.dtype)) return false;
  constexpr std::array kWrapping{Ufunc::Add,        Ufunc::Subtract,  Ufunc::Multiply,
                                 Ufunc::BitwiseAnd, Ufunc::BitwiseOr, Ufunc::BitwiseXor};
  constexpr std::array kChoosing{Ufunc::Maximum, Ufunc::Minimum, Ufunc::Fmax, Ufunc::Fmin};
  return std::ranges::count(kWrapping, ufunc) > 0 ||
         (std::ranges::count(kChoosing, ufunc) > 0 &&
          !holds_true(apply(Ufunc::NotEqual, {*values, astype(*values, dtype)})));
}

class Update {
 public:
  Update(Ufunc ufunc, const Loop& loop, bool casts_once, const Picks& picks)
      : ufunc_(ufunc), loop_(loop), casts_once_(casts_once), picks_(picks) {
    for (const AxisIndex& index : picks.indices) lengths_.push_back(index.length);
  }

  // `values` have the part's shape, or are null.
  void run(const Picks& part, const Array* values) const {
    const Array keys = flattened(as_dtype(flat_positions(part), key_dtype()));
    const Array order = argsort(keys, 0);
    const Array sorted = rows_of(keys, order);
    const Array starts = starts_of_runs(sorted);
    const Array targets = as_dtype(rows_of(sorted, starts), DType::Int64);
    Array operands = order;
    if (values != nullptr) {
      Picks sources = pick_flat(*values, part.place, part.index_shape.size(), order);
      sources.place = 0;
      operands = gather(sources);
    }
    if (!is_closed(ufunc_, loop_)) return run_in_rounds(targets, starts, operands);
    const Picks picks = picks_of(targets);
    const Array totals = as_dtype(gather(picks), loop_.dtype);
    fold_onto(totals, ufunc_, as_dtype(operands, loop_.dtype), starts,
              casts_once_ ? loop_.dtype : picks.rest.dtype());
    scatter(picks, totals);
  }

 private:
  // Narrow keys sort faster.
  DType key_dtype() const {
    const int64_t count = element_count(lengths_);
    if (count <= 1 << 16) return count <= 1 << 8 ? DType::UInt8 : DType::UInt16;
    return count <= int64_t{1} << 32 ? DType::UInt32 : DType::Int64;
  }

  Picks picks_of(const Array& targets) const {
    Picks picks{.rest = picks_.rest, .are_distinct = true};
    const std::vector<Array> coordinates = unravel(targets, lengths_);
    for (size_t i = 0; i < coordinates.size(); ++i) {
      picks.add({coordinates[i], lengths_[i], picks_.indices[i].stride});
    }
    return picks;
  }

  // Each round applies the ufunc elementwise to the next value of every run that has one.
  void run_in_rounds(Array targets, Array nexts, const Array& operands) const {
    const int64_t runs = nexts.size();
    Array ends = array_of(integer(operands.shape()[0]), DType::Int64, nexts.device());
    ends = copy(broadcast_to(ends, {runs}));
    assign(slice(ends, 0, 0, runs - 1), slice(nexts, 0, 1, runs - 1));
    while (targets.size() > 0) {
      const Picks picks = picks_of(targets);
      const Array current = gather(picks);
      scatter(picks, info_of(ufunc_).input_count == 1
                         ? apply(ufunc_, {current})
                         : apply(ufunc_, {current, rows_of(operands, nexts)}));
      nexts = apply(Ufunc::Add, {nexts, integer(1)});
      const Array unfinished = flat_nonzero(apply(Ufunc::Less, {nexts, ends}));
      for (Array* array : {&targets, &nexts, &ends}) *array = rows_of(*array, unfinished);
    }
  }

  Ufunc ufunc_;
  const Loop& loop_;
  bool casts_once_;
  const Picks& picks_;
  Dims lengths_;
};

bool are_positions_labels(const Picks& picks) {
  return picks.rest.size() == 1 && picks.indices.size() == 1;
}

// For each picked element, its place in C order among the indexed axes followed by the rest.
Array labels_of(const Picks& picks) {
  if (are_positions_labels(picks)) return as_dtype(picks.indices[0].positions, DType::Int64);
  const int64_t row = picks.rest.size();
  if (row == 1) return flat_positions(picks);
  const Array starts = apply(Ufunc::Multiply, {flat_positions(picks), integer(row)});
  const Array within = reshaped(counting(0, row, starts.device()), picks.rest.shape());
  return apply(Ufunc::Add, {with_axes(starts, starts.ndim(), picks.rest.ndim() - picks.place),
                            with_axes(within, picks.place, starts.ndim())});
}

// Adds `values`, which have the picks' shape, through a total for each element that could be
// picked. Does nothing and returns false if those would take more memory than the operands.
bool try_to_tally(const Picks& picks, const Array& values) {
  const DType dtype = picks.rest.dtype();
  if (dtype == DType::Bool || is_complex(dtype)) return false;
  Dims lengths;
  Dims strides;
  for (const AxisIndex& index : picks.indices) {
    lengths.push_back(index.length);
    strides.push_back(index.stride);
  }
  for (size_t axis = 0; axis < picks.rest.ndim(); ++axis) {
    lengths.push_back(picks.rest.shape()[axis]);
    strides.push_back(picks.rest.strides()[axis]);
  }
  const int64_t budget = std::max(operand_bytes(picks, &values), int64_t{2} << 20);
  const int64_t bins = element_count(lengths);
  if (bins > budget / (TallyTask::kScratchPerBin + 8) || lengths.size() > kMaxDims) return false;

  const DType wide = is_integer(dtype) ? DType::Int64 : DType::Float64;
  const Array target = picks.rest.view(lengths, strides);
  // Every element gets its total, even of nothing, which would undo what its twin has got.
  if (may_overlap_itself(target.footprint(0))) return false;
  const Array totals = Array::empty(lengths, wide, target.device());
  const auto add_part = [&](const Picks& part, const Array* part_values) {
    const Array labels = densified(labels_of(part));
    const Array weights = densified(as_dtype(*part_values, wide));
    perform({&labels, &weights}, {&totals}, [&](const Access& access) {
      return TallyTask{
          wide, labels.size(),       read_as<int64_t>(access, labels), access.read(weights),
          bins, access.write(totals)};
    });
    apply(Ufunc::Add, {target, is_integer(dtype) ? as_dtype(totals, dtype) : totals},
          {.out = {&target}});
  };
  const bool has_labels =
      are_positions_labels(picks) && is_dense_as(picks.indices[0].positions, DType::Int64);
  const int64_t copies = (has_labels ? 0 : 1) + (is_dense_as(values, wide) ? 0 : 1);
  // Each part goes over all of the totals, so there is just one if its copies fit the budget.
  const int64_t bytes_a_value = std::max<int64_t>(copies * itemsize(wide), 1);
  for_each_part(picks, &values, picks.rest.size() * bytes_a_value, add_part,
                std::min(budget, INT32_MAX * bytes_a_value));
  return true;
}

}  // namespace

void apply_at(Ufunc ufunc, const Array& array, const Subscripts& subscripts, const Array* values) {
  const UfuncInfo& info = info_of(ufunc);
  if (info.output_count != 1 || (info.input_count == 2) != (values != nullptr)) {
    fail(ErrorKind::Value, info.name, ".at needs a ufunc with one output, and a second operand ",
         "exactly if the ufunc has two inputs");
  }
  check_writeable(array);
  if (values != nullptr) check_device(*values, array.device());
  const std::array types{OperandType{array.dtype()},
                         OperandType{(values ? *values : array).dtype()}};
  const Loop& loop =
      info.rule == LoopRule::Truth
          ? *find_loop(ufunc, DType::Bool)
          : select_loop(ufunc, std::span(types).first(info.input_count), std::nullopt);

  const bool has_arrays =
      std::ranges::count(subscripts, SubscriptKind::IndexArray, &Subscript::kind) > 0;
  if (!has_arrays) {
    const Array view = select(array, subscripts);
    const UfuncOptions options{.out = {&view}, .casting = Casting::Unsafe};
    values ? apply(ufunc, {view, *values}, options) : apply(ufunc, {view}, options);
    return;
  }

  const Picks picks = pick(array, subscripts);
  const Dims shape = picks.shape();
  const Array operands = values ? broadcast_to(apart_from(array, *values), shape) : Array();
  if (element_count(shape) == 0) return;
  if (values != nullptr) check_second_operands(ufunc, *values, loop.dtype);

  const bool casts_once =
      is_closed(ufunc, loop) && can_cast_once(ufunc, loop, array.dtype(), values);
  if (casts_once && ufunc == Ufunc::Add && try_to_tally(picks, operands)) return;
  const Update update(ufunc, loop, casts_once, picks);
  // The values and the totals, each before and after its cast.
  const int64_t row_bytes = 4 * picks.rest.size() * itemsize(loop.dtype);
  for_each_part(
      picks, values ? &operands : nullptr, kSortingBytes + row_bytes,
      [&](const Picks& part, const Array* part_values) { update.run(part, part_values); });
}

}  // namespace gpuarr

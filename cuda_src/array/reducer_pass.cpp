#include "array/reducer_pass.hpp"

#include <array>

#include "array/access.hpp"
#include "array/elementwise.hpp"
#include "array/graph.hpp"
#include "backend/producer.hpp"
#include "backend/reduction_task.hpp"

namespace gpuarr {
namespace {

class Pass {
 public:
  Pass(const ReductionSpec& spec, const Array& array, AxisSet axes, const Dims& stored_order,
       const Array& result)
      : spec_(spec),
        array_(array),
        axes_(axes),
        result_(result),
        traversal_(traversal_order(array.shape(), stored_order, axes)) {}

  void run() const {
    if (!graph().with_room([&] { return reduce_pending(); })) reduce_stored();
  }

 private:
  Graph& graph() const { return array_.storage()->graph(); }

  bool finds_position() const {
    return spec_.statistic == Statistic::ArgMin || spec_.statistic == Statistic::ArgMax;
  }

  // Positions in a whole array count in C order, and no rounding depends on how it is walked.
  Dims dense_traversal() const {
    return finds_position() && result_.size() == 1 ? c_axis_order(array_.ndim()) : traversal_;
  }

  std::optional<ReductionPlan> plan_for(const Dims& strides, const Dims& traversal) const {
    return plan_reduction(array_.shape(), strides, array_.itemsize(), traversal, axes_,
                          finds_position());
  }

  ReductionPlan dense_plan(const Dims& traversal) const {
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): a dense operand always has a plan
    return *plan_for(dense_strides(array_.shape(), array_.itemsize(), traversal), traversal);
  }

  void reduce_stored() const {
    if (const auto plan = plan_for(array_.strides(), traversal_)) return reduce(array_, *plan);
    // Too many separate axes, which a dense copy does not have.
    const Dims traversal = dense_traversal();
    reduce(astype(array_, array_.dtype(), traversal), dense_plan(traversal));
  }

  void reduce(const Array& operand, const ReductionPlan& plan) const {
    graph().with_room([&] {
      Access access({&operand}, {&result_});
      if (result_.size() == 0) return;
      access.backend().reduce({spec_, plan, access.read(operand), access.write(result_)}, access);
    });
  }

  bool reduce_pending() const {
    if (!array_.storage()->is_pending() || array_.size() == 0) return false;
    const Dims traversal = dense_traversal();
    Dims shape;
    Dims strides;
    size_t first_reduced = 0;
    size_t first_inner = 0;
    for (const int64_t axis : traversal) {
      if (array_.shape()[axis] == 1) continue;
      if (contains(axes_, axis)) {
        if (first_inner == 0) first_reduced = shape.size();
        first_inner = shape.size() + 1;
      }
      shape.push_back(array_.shape()[axis]);
      strides.push_back(array_.strides()[axis]);
    }
    const ReductionPlan plan = dense_plan(traversal);
    return graph().absorb(
        array_.view(shape, strides), result_, [&](const Fusion& fusion, Access& access) {
          const auto inputs = access.operands_of(fusion);
          const Producer producer{fusion.program(),
                                  inputs,
                                  fusion.arguments(),
                                  shape,
                                  fusion.strides(fusion.shape()),
                                  first_reduced,
                                  first_inner};
          access.backend().reduce({spec_, plan, nullptr, access.write(result_), &producer}, access);
        });
  }

  const ReductionSpec& spec_;
  const Array& array_;
  AxisSet axes_;
  const Array& result_;
  Dims traversal_;
};

}  // namespace

AxisSet set_of(const Dims& axes) {
  AxisSet set = 0;
  for (const int64_t axis : axes) set |= AxisSet{1} << axis;
  return set;
}

int64_t reduced_length(const Array& array, AxisSet axes) {
  int64_t length = 1;
  for (size_t axis = 0; axis < array.ndim(); ++axis) {
    if (contains(axes, static_cast<int64_t>(axis))) length *= array.shape()[axis];
  }
  return length;
}

Dims reduced_shape(const Array& array, AxisSet axes) {
  Dims shape = array.shape();
  for (size_t axis = 0; axis < array.ndim(); ++axis) {
    if (contains(axes, static_cast<int64_t>(axis))) shape[axis] = 1;
  }
  return shape;
}

Array run_reducer(Statistic statistic, const Array& array, AxisSet axes, DType result_dtype,
                  bool skip_nan, double ddof) {
  const Dims stored_order = array.axis_order(Order::Keep);
  Array result = array.storage()->graph().allocate(reduced_shape(array, axes), result_dtype,
                                                   stored_order, std::array{array.storage().get()});
  const ReductionSpec spec{
      statistic, skip_nan, array.dtype(), result_dtype, reduced_length(array, axes), ddof};
  Pass(spec, array, axes, stored_order, result).run();
  return result;
}

}  // namespace gpuarr

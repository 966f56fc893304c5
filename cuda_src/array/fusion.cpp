#include "array/fusion.hpp"

#include "array/storage.hpp"
#include "core/overlap.hpp"

namespace gpuarr {
namespace {

// What a Laplacian in three dimensions needs. Each box is a launch.
constexpr int64_t kMostBoxes = 27;

// Whether the view goes along the expression's own axes, from its first element.
bool follows_axes(const FusedView& view, const Dims& shape, const Expression& expression) {
  if (view.offset != 0) return false;
  for (size_t back = 1; back <= shape.size(); ++back) {
    const size_t axis = shape.size() - back;
    if (shape[axis] == 1) continue;
    const bool has_axis = back <= expression.shape.size();
    const int64_t length = has_axis ? expression.shape[expression.shape.size() - back] : 1;
    const int64_t stride = length == 1 ? 0 : expression.strides[expression.shape.size() - back];
    if (view.strides[axis] != stride || (stride != 0 && shape[axis] > length)) return false;
  }
  return true;
}

// Whether a view that follows the expression's axes has all of those that it rolls.
bool spans_rolled_axes(const Dims& shape, const Expression& expression) {
  for (size_t own = 0; own < expression.starts.size(); ++own) {
    const size_t back = expression.starts.size() - own;
    const int64_t length = back <= shape.size() ? shape[shape.size() - back] : 1;
    if (expression.starts[own] != 0 && length != expression.shape[own]) return false;
  }
  return true;
}

// Turns a view of a dense result into the same view of each input. That takes every axis of the
// view to run along one of the result's, without passing its end.
bool project(const FusedView& view, const Dims& shape, const Expression& expression,
             InputViews& inputs) {
  StrideTable table(expression.shape.size());
  table.add(expression.shape, expression.strides);
  for (const Expression::Input& input : expression.inputs) {
    const Array& array = input.array;
    table.add(array.shape(), array.strides());
    inputs.emplace_back(array.storage().get(), array.dtype(), array.offset(), Dims(shape.size()));
  }
  // Merged axes let more reshapes through. The result is operand 0.
  const IterationPlan plan = plan_iteration(expression.shape, table, 0);

  Dims lowest(plan.shape.size());
  int64_t rest = view.offset;
  for (size_t own = 0; own < lowest.size(); ++own) {
    lowest[own] = rest / plan.strides.at(0, own);
    rest %= plan.strides.at(0, own);
    for (size_t i = 0; i < inputs.size(); ++i) {
      inputs[i].offset += lowest[own] * plan.strides.at(i + 1, own);
    }
  }
  Dims highest = lowest;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    size_t own = 0;
    while (view.strides[axis] % plan.strides.at(0, own) != 0) ++own;
    const int64_t step = view.strides[axis] / plan.strides.at(0, own);
    (step < 0 ? lowest : highest)[own] += step * (shape[axis] - 1);
    if (lowest[own] < 0 || highest[own] >= plan.shape[own]) return false;
    for (size_t i = 0; i < inputs.size(); ++i) {
      inputs[i].strides[axis] = step * plan.strides.at(i + 1, own);
    }
  }
  return true;
}

bool is_overwritten_early(const FusedView& view, const Dims& shape, const Array& output) {
  const Storage& written = *output.storage();
  const bool is_same = view.storage == &written;
  if (!is_same && !(view.storage->is_shared() && written.is_shared())) return false;
  const Footprint read{view.storage->address() + view.offset, itemsize(view.dtype), shape,
                       view.strides};
  const Footprint write = output.footprint(written.address());
  return may_overlap(read, write) && (view.roll != 0 || !coincides(read, write));
}

const Fusion::Source* find(std::span<const Fusion::Source> sources, const FusedView& view) {
  const auto found = std::ranges::find(sources, view, &Fusion::Source::view);
  return found == sources.end() ? nullptr : &*found;
}

}  // namespace

FusedView::FusedView(const Array& array, const Dims& shape)
    : storage(array.storage().get()),
      dtype(array.dtype()),
      offset(array.offset()),
      strides(shape.size()) {
  for (size_t axis = shape.size(), own = array.ndim(); axis-- > 0 && own-- > 0;) {
    if (shape[axis] != 1 && array.shape()[own] != 1) strides[axis] = array.strides()[own];
  }
}

Fusion::Fusion(const Expression& expression) : shape_(expression.shape), root_(&expression) {
  InputViews inputs;
  view_inputs(expression, inputs);
  roll_inputs(expression, 0, inputs);
  const Terms terms = expand(expression, inputs);
  for (const Expression::Output& output : expression.outputs) {
    builder_.store(output.array.dtype(), terms[output.term.instruction],
                   output.mask ? &terms[output.mask->instruction] : nullptr);
  }
  if (expression.outputs.empty()) {
    builder_.store(expression.value.dtype, terms[expression.value.instruction], nullptr);
  }
  finish(expression.heaviest_input());
}

Fusion::Fusion(const Array& array, std::span<Storage* const> opaque)
    : shape_(array.shape()), opaque_(opaque) {
  builder_.store(array.dtype(), read({array, shape_}), nullptr);
  finish(array.storage().get());
}

void Fusion::finish(Storage* heaviest) {
  steps_ = {builder_.steps().begin(), builder_.steps().end()};
  if (!is_too_large_) program_ = builder_.finish();
  if (!program_) obstacle_ = heaviest;
  if (obstacle_ == nullptr && rolls_.box_count() > kMostBoxes) obstacle_ = computed_roll();
}

void Fusion::view_inputs(const Expression& expression, InputViews& inputs) const {
  for (const Expression::Input& input : expression.inputs) inputs.emplace_back(input.array, shape_);
}

void Fusion::roll_inputs(const Expression& expression, Rolls::Id outer, InputViews& inputs) {
  if (outer == 0 && expression.starts.empty()) return;
  for (FusedView& input : inputs) {
    input.roll = rolls_.add(shape_, input.strides, outer, expression.starts);
  }
}

// Finds the views of a pending storage's inputs that give `view` of it; false if there are none.
bool Fusion::follow(const FusedView& view, InputViews& inputs) {
  const Expression& expression = *view.storage->expression();
  if (view.dtype != expression.value.dtype) return false;
  if (follows_axes(view, shape_, expression) && spans_rolled_axes(shape_, expression)) {
    view_inputs(expression, inputs);
  } else if (!expression.starts.empty() || !project(view, shape_, expression, inputs)) {
    return false;
  }
  roll_inputs(expression, view.roll, inputs);
  return true;
}

bool Fusion::may_compute(const FusedView& view) const {
  return view.storage->expression() != nullptr && std::ranges::count(opaque_, view.storage) == 0;
}

Term Fusion::read(const FusedView& view) {
  // Past the limit the program is of no use, and terms could not number its steps.
  is_too_large_ = is_too_large_ || builder_.steps().size() >= kMaxInstructions;
  if (is_too_large_) return {};
  if (!may_compute(view)) return load(view);
  if (const Source* known = find(computed_, view)) return known->term;
  InputViews inputs;
  if (!follow(view, inputs)) {
    obstacle_ = view.storage;
    return load(view);
  }
  const Expression& expression = *view.storage->expression();
  const Term term = expand(expression, inputs)[expression.value.instruction];
  // Copies take no steps, so there can be more of these than there are steps.
  is_too_large_ = is_too_large_ || computed_.size() == kMaxInstructions;
  if (!is_too_large_) computed_.emplace_back(view, term);
  return term;
}

Term Fusion::load(const FusedView& view) {
  if (const Source* known = find(loaded_, view)) return known->term;
  if (root_ != nullptr && !view.storage->is_pending()) {
    for (const Expression::Output& output : root_->outputs) {
      if (is_overwritten_early(view, shape_, output.array)) conflict_ = root_input_;
    }
  }
  rolls_.cut(shape_, view.roll);
  return loaded_.emplace_back(view, builder_.load(view.dtype)).term;
}

Fusion::Terms Fusion::expand(const Expression& expression, const InputViews& inputs) {
  const std::span<const Instruction> steps = expression.steps.steps();
  Terms terms(steps.size());
  // Pending inputs come first, so that no register waits while they are computed.
  for (const bool pending_only : {true, false}) {
    for (size_t i = 0; i < steps.size(); ++i) {
      const Instruction& step = steps[i];
      const bool is_pending = step.opcode == Opcode::Load && may_compute(inputs[step.detail]);
      if (is_pending != pending_only) continue;
      if (step.opcode == Opcode::Load) {
        if (&expression == root_) root_input_ = step.detail;
        terms[i] = read(inputs[step.detail]);
      } else if (step.opcode == Opcode::Argument) {
        arguments_.push_back(expression.arguments[step.detail]);
        terms[i] = builder_.argument(step.dtype);
      } else {
        terms[i] = builder_.repeat(expression.steps, i, terms);
      }
    }
  }
  return terms;
}

Storage* Fusion::computed_roll() const {
  for (const Source& source : computed_) {
    if (!source.view.storage->expression()->starts.empty()) return source.view.storage;
  }
  return nullptr;
}

StrideTable Fusion::strides(const Dims& shape) const {
  StrideTable table(shape.size());
  for (const Source& source : loaded_) table.add(shape, source.view.strides);
  return table;
}

int64_t Fusion::distinct_elements(const FusedView& view) const {
  int64_t count = 1;
  for (size_t axis = 0; axis < shape_.size(); ++axis) {
    if (view.strides[axis] != 0) count *= shape_[axis];
  }
  return count;
}

}  // namespace gpuarr

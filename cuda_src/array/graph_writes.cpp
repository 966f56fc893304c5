// Writing to arrays that pending expressions may read; see Note [Deferral].
//
// Note [Postponed writes]
// In `a += a * 2`, the product is a live reader of `a` for as long as the call lasts, so it would
// have to be stored first. Such a write is checked and prepared at the call, but launched at the
// start of the next one on the device. By then Python has dropped the product, unless it has a
// name.

#include <array>
#include <unordered_set>

#include "array/graph.hpp"

namespace gpuarr {
namespace {

bool fills_its_storage(const Array& array) {
  return array.offset() == 0 && static_cast<size_t>(array.nbytes()) == array.storage()->bytes() &&
         is_dense(array.shape(), array.strides(), array.itemsize(), array.axis_order(Order::Keep));
}

void hand_readers_over(Storage& from, const std::shared_ptr<Storage>& to) {
  while (!from.readers.empty()) {
    Expression::Input& input = *from.readers.back();
    const Array& old = input.array;
    Expression::redirect(input, Array(to, old.dtype(), old.shape(), old.strides(), old.offset()));
  }
}

// For pending outputs, and for what reads the outputs.
size_t likely_allocation(const Expression& write) {
  size_t bytes = 0;
  for (const Storage* output : write.output_storages()) {
    const auto is_other = [&](const Expression::Input* input) { return input->reader != &write; };
    if (output->is_pending() || std::ranges::any_of(output->readers, is_other)) {
      bytes += output->bytes();
    }
  }
  return bytes;
}

bool is_input_of(const Expression& expression, const std::shared_ptr<Storage>& storage) {
  return std::ranges::any_of(expression.inputs,
                             [&](const auto& input) { return input.array.storage() == storage; });
}

}  // namespace

void Graph::write(std::unique_ptr<Expression> given) {
  const Lock lock(mutex_);
  // A parameter would outlive the lock.
  std::unique_ptr<Expression> expression = std::move(given);
  const bool may_wait = defers() && !expression->reads_shared_memory() &&
                        expression->outputs.size() == 1 && !expression->counts_positions();
  expression->stream = current_stream(device_);
  check_operands(expression->input_storages());
  check_operands(expression->output_storages());
  with_room([&] {
    finish_postponed_write(*expression);
    wake(*expression);
    if (element_count(expression->shape) == 0) return;
    expression->attach();
    if (may_wait && redefine(expression)) return;
    if (const size_t bytes = likely_allocation(*expression)) {
      make_room(bytes, expression->input_storages());
    }
    if (!try_to_write(*expression, may_wait && !postponed_)) postponed_ = std::move(expression);
  });
}

// A pending array that is written as a whole stays pending, with the new expression over the old.
bool Graph::redefine(std::unique_ptr<Expression>& expression) {
  const Expression::Output output = expression->outputs[0];
  Storage& storage = *output.array.storage();
  if (!storage.is_pending() || output.mask || !fills_its_storage(output.array)) return false;
  // One that is used between its updates is better stored, and then updated in place.
  if (storage.expression()->uses > 0) return false;
  bound(*expression);
  if (!storage.is_pending()) return false;

  const auto former = make_storage(storage.bytes(), storage.tag());
  former->expression_ = std::move(storage.expression_);
  former->expression_->result = former.get();
  former->set_pending(true);
  hand_readers_over(storage, former);

  expression->value = output.term;
  expression->strides = output.array.strides();
  expression->outputs.clear();
  adopt(storage, std::move(expression));
  return true;
}

// False if all is prepared, but the write's own inputs are live and read its output.
bool Graph::try_to_write(Expression& expression, bool may_postpone) {
  BoundedVector<FusedView, kMaxUfuncOutputs> outputs;
  for (const Expression::Output& output : expression.outputs) {
    const Array& array = output.array;
    evaluate(*array.storage());
    outputs.emplace_back(array.storage().get(), array.dtype(), array.offset(), array.strides());
  }
  while (true) {
    bool is_held_back = false;
    for (const FusedView& output : outputs) {
      Storages readers = live_readers(*output.storage);
      if (may_postpone) {
        is_held_back = std::erase_if(readers, [&](const auto& reader) {
                         return is_input_of(expression, reader);
                       }) > 0;
      }
      detach_readers(*output.storage, readers);
    }
    const Fusion fusion(expression);
    if (store_before(fusion)) continue;
    if (const std::optional<size_t> conflict = fusion.conflict()) {
      Expression::Input& input = expression.inputs[*conflict];
      if (input.array.storage()->is_pending()) {
        evaluate(*input.array.storage());
      } else {
        Expression::redirect(input, stored_copy(input.array));
      }
      continue;
    }
    if (is_held_back) return false;
    if (launch_or_split(fusion, [&] { launch(fusion, outputs); })) return true;
  }
}

// Before a call with these operands. Only a call that has to follow the write resumes anything for
// it or fails with it, so that the user can still rescue, pause and delete other arrays.
void Graph::finish_postponed_write(std::span<Storage* const> reads,
                                   std::span<Storage* const> writes) {
  if (!postponed_) return;
  const auto any_must_follow = [&](std::span<Storage* const> storages, bool are_written) {
    return std::ranges::any_of(storages, [&](const Storage* storage) {
      return must_follow_postponed_write(*storage, are_written);
    });
  };
  const auto must_follow = [&] {
    return any_must_follow(reads, false) || any_must_follow(writes, true);
  };
  if (!is_all_resident(*postponed_) && !must_follow()) return;
  try {
    launch_postponed_write();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::OutOfMemory || must_follow()) throw;
  }
}

void Graph::launch_postponed_write() {
  if (!postponed_) return;
  const StreamScope scope(device_, postponed_->stream);
  try_to_write(*postponed_, false);
  postponed_.reset();
}

void Graph::finish_postponed_write(const Expression& next) {
  if (postponed_) finish_postponed_write(next.input_storages(), next.output_storages());
}

bool Graph::must_follow_postponed_write(const Storage& storage, bool is_written) const {
  return postponed_->outputs[0].array.storage().get() == &storage ||
         (is_written && std::ranges::count(postponed_->beneath(false), &storage) > 0);
}

// The nearest live storages whose expressions depend on the storage's bytes.
Graph::Storages Graph::live_readers(const Storage& storage) {
  Storages live;
  if (storage.readers.empty()) return live;
  std::unordered_set<const Storage*> seen;
  SmallVector<const Storage*, 16> unvisited{&storage};
  while (!unvisited.empty()) {
    const Storage& beneath = *unvisited.back();
    unvisited.pop_back();
    for (const Expression::Input* input : beneath.readers) {
      Storage* reader = input->reader->result;
      if (reader == nullptr || !seen.insert(reader).second) continue;
      // One that another thread lets go of just now may still have readers of its own.
      auto held = reader->is_live() ? reader->share() : nullptr;
      if (held) {
        live.push_back(std::move(held));
      } else {
        unvisited.push_back(reader);
      }
    }
  }
  sort_by_age(live);
  return live;
}

// Lets `readers` no longer depend on the storage's bytes.
void Graph::detach_readers(Storage& storage, const Storages& readers) {
  double bytes = 0;
  for (const auto& reader : readers) bytes += static_cast<double>(reader->bytes());
  if (bytes > 2.0 * static_cast<double>(storage.bytes())) {
    const auto length = static_cast<int64_t>(storage.bytes());
    const Array whole(storage.share(), DType::UInt8, {length}, {1}, 0);
    return hand_readers_over(storage, stored_copy(whole).storage());
  }
  for (const auto& reader : readers) evaluate(*reader);
}

Array Graph::stored_copy(const Array& array) {
  auto expression = std::make_unique<Expression>();
  expression->value = expression->read(array);
  expression->shape = array.shape();
  expression->strides =
      dense_strides(array.shape(), array.itemsize(), array.axis_order(Order::Keep));
  expression->weight = expression->weigh();
  Array copy = make_pending(std::move(expression), array.storage()->tag());
  evaluate(*copy.storage());
  return copy;
}

}  // namespace gpuarr

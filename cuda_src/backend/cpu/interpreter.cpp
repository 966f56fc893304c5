#include "backend/cpu/interpreter.hpp"

#include <array>
#include <cstring>
#include <numeric>
#include <vector>

#include "backend/cpu/lanes.hpp"

namespace gpuarr::cpu {
namespace {

// Shared out among a program's registers, operands and arguments. Contiguous operands leave their
// shares untouched, so what a short program uses stays in the first-level cache.
constexpr int64_t kWorkspaceBytes = int64_t{64} * 1024;
constexpr int64_t kMaxTileElements = 2048;
// Shorter runs do not repay decoding the program, so a tile takes several of them.
constexpr int64_t kMinTileElements = 64;
static_assert((kMaxRegisters + kMaxOperands + kMaxArguments) * sizeof(WideWord) *
                  kMinTileElements <=
              kWorkspaceBytes);

// A tile is up to `steps` steps along `axis`, each with the whole of all the faster axes. So an
// operand's elements lie in the same pattern in every tile.
struct Tiling {
  size_t axis;
  int64_t step_elements;
  int64_t steps;

  int64_t elements() const { return steps * step_elements; }
};

Tiling choose_tiling(const Dims& shape, int64_t capacity) {
  Tiling tiling{shape.size() - 1, 1, 0};
  while (tiling.axis > 0 && tiling.step_elements * shape[tiling.axis] < kMinTileElements) {
    tiling.step_elements *= shape[tiling.axis--];
  }
  tiling.steps = std::min(shape[tiling.axis], capacity / tiling.step_elements);
  return tiling;
}

// Where each element of a tile is, in bytes from the first.
void tabulate_offsets(const IterationPlan& plan, size_t operand, const Tiling& tiling,
                      int64_t* offsets) {
  offsets[0] = 0;
  int64_t known = 1;
  for (size_t axis = plan.shape.size(); axis-- > tiling.axis;) {
    const int64_t stride = plan.strides.at(operand, axis);
    const int64_t total = known * (axis == tiling.axis ? tiling.steps : plan.shape[axis]);
    for (int64_t i = known; i < total; ++i) offsets[i] = offsets[i - known] + stride;
    known = total;
  }
}

void repeat(const std::byte* element, int64_t itemsize, std::byte* values, int count) {
  visit_word(itemsize, [=](auto word) {
    std::memcpy(&word, element, sizeof(word));
    for (int i = 0; i < count; ++i) std::memcpy(values + i * sizeof(word), &word, sizeof(word));
  });
}

// One operand's part of the current tile.
struct Cursor {
  std::byte* first;
  int64_t itemsize;
  int64_t stride;
  const int64_t* offsets;  // null if the elements are `stride` apart

  // What `buffer` holds. An operand that is broadcast across tiles is gathered only once.
  std::byte* buffer;
  const std::byte* buffered_first;
  int buffered_count;

  bool is_contiguous() const { return offsets == nullptr && stride == itemsize; }

  // Calls `move(i, address, size)` for each element, with the size known at compile time.
  template <class Move>
  void for_each(int count, Move move) const {
    visit_word(itemsize,
               [count, move, first = first, stride = stride, offsets = offsets](auto word) {
                 if (offsets == nullptr) {
                   for (int i = 0; i < count; ++i) move(i, first + i * stride, sizeof(word));
                 } else {
                   for (int i = 0; i < count; ++i) move(i, first + offsets[i], sizeof(word));
                 }
               });
  }

  const std::byte* gather(int count) {
    if (first == buffered_first && count <= buffered_count) return buffer;
    if (offsets == nullptr && stride == 0) {
      repeat(first, itemsize, buffer, count);
    } else {
      for_each(count, [values = buffer](int i, const std::byte* element, size_t size) {
        std::memcpy(values + i * size, element, size);
      });
    }
    buffered_first = first;
    buffered_count = count;
    return buffer;
  }

  void scatter(const std::byte* values, int count) const {
    if (!is_contiguous()) {
      for_each(count, [values](int i, std::byte* element, size_t size) {
        std::memcpy(element, values + i * size, size);
      });
    } else if (values != first) {
      std::memcpy(first, values, count * itemsize);
    }
  }

  void scatter_where(const std::byte* mask, const std::byte* values, int count) const {
    for_each(count, [mask, values](int i, std::byte* element, size_t size) {
      if (mask[i] != std::byte{0}) std::memmove(element, values + i * size, size);
    });
  }
};

class Interpreter {
 public:
  explicit Interpreter(const ElementwiseTask& task) : task_(task), program_(task.program) {
    const int64_t shares = program_.register_count + task.operands.size() + task.arguments.size();
    const int64_t fitting = kWorkspaceBytes / (shares * program_.widest_itemsize);
    const int64_t capacity =
        std::min(fitting / kMinTileElements * kMinTileElements, kMaxTileElements);
    share_bytes_ = capacity * program_.widest_itemsize;
    tiling_ = choose_tiling(task.plan.shape, capacity);

    for (size_t i = 0; i < task.operands.size(); ++i) open_cursor(i);
    for (size_t i = 0; i < task.arguments.size(); ++i) {
      const Scalar& argument = task.arguments[i];
      repeat(argument.bytes(), itemsize(argument.dtype()), argument_buffer(i), tiling_.elements());
    }
  }

  // Runs all that lies along `axis` and the faster ones, and leaves the cursors where they were.
  void walk(size_t axis) {
    const int64_t length = task_.plan.shape[axis];
    for (int64_t done = 0; done < length;) {
      int64_t steps = 1;
      if (axis == tiling_.axis) {
        steps = std::min(tiling_.steps, length - done);
        run_tile(static_cast<int>(steps * tiling_.step_elements));
      } else {
        walk(axis + 1);
      }
      done += steps;
      advance(axis, done == length ? steps - length : steps);
    }
  }

 private:
  std::byte* register_buffer(size_t index) { return workspace_.data() + index * share_bytes_; }
  std::byte* operand_buffer(size_t index) {
    return register_buffer(program_.register_count + index);
  }
  std::byte* argument_buffer(size_t index) { return operand_buffer(task_.operands.size() + index); }

  void open_cursor(size_t operand) {
    const IterationPlan& plan = task_.plan;
    int64_t* offsets = nullptr;
    if (!plan.is_even_from(operand, tiling_.axis)) {
      offset_tables_.resize(task_.operands.size() * tiling_.elements());
      offsets = &offset_tables_[operand * tiling_.elements()];
      tabulate_offsets(plan, operand, tiling_, offsets);
    }
    cursors_[operand] = {.first = task_.operands[operand],
                         .itemsize = itemsize(program_.operand_dtypes[operand]),
                         .stride = plan.strides.at(operand, plan.shape.size() - 1),
                         .offsets = offsets,
                         .buffer = operand_buffer(operand),
                         .buffered_first = nullptr,
                         .buffered_count = 0};
  }

  void advance(size_t axis, int64_t steps) {
    for (size_t i = 0; i < task_.operands.size(); ++i) {
      cursors_[i].first += steps * task_.plan.strides.at(i, axis);
    }
  }

  void run_tile(int count) {
    for (const Instruction& instruction : program_.instructions) execute(instruction, count);
    position_ += count;
  }

  void execute(const Instruction& instruction, int count) {
    const auto source = [&](int k) { return registers_[instruction.sources[k]]; };
    const std::byte*& target = registers_[instruction.target];
    switch (instruction.opcode) {
      case Opcode::Load: {
        // With several stores, the first could change an input that a later one still needs.
        Cursor& cursor = cursors_[instruction.detail];
        const bool in_place = cursor.is_contiguous() && program_.store_count == 1;
        target = in_place ? cursor.first : cursor.gather(count);
        return;
      }
      case Opcode::Argument:
        target = argument_buffer(instruction.detail);
        return;
      case Opcode::Position: {
        std::byte* const values = destination(instruction);
        std::iota(reinterpret_cast<int64_t*>(values), reinterpret_cast<int64_t*>(values) + count,
                  position_);
        target = values;
        return;
      }
      case Opcode::Cast:
      case Opcode::Apply: {
        std::byte* const values = destination(instruction);
        compute_lanes(instruction, {values, {source(0), source(1), source(2)}, count});
        target = values;
        return;
      }
      case Opcode::Store:
        return cursors_[instruction.detail].scatter(source(0), count);
      case Opcode::StoreWhere:
        return cursors_[instruction.detail].scatter_where(source(1), source(0), count);
    }
  }

  // Where to compute: straight into the output, if all that is left is to store the result there.
  std::byte* destination(const Instruction& instruction) {
    const Instruction& last = program_.instructions.back();
    if (&instruction + 1 == &last && last.opcode == Opcode::Store &&
        last.sources[0] == instruction.target && cursors_[last.detail].is_contiguous()) {
      return cursors_[last.detail].first;
    }
    return register_buffer(instruction.target);
  }

  const ElementwiseTask& task_;
  const Program& program_;
  Tiling tiling_{};
  int64_t share_bytes_ = 0;
  int64_t position_ = 0;
  std::array<const std::byte*, kMaxRegisters> registers_{};  // where each one's values are
  std::array<Cursor, kMaxOperands> cursors_;
  std::vector<int64_t> offset_tables_;
  alignas(64) std::array<std::byte, kWorkspaceBytes> workspace_;
};

}  // namespace

void interpret(const ElementwiseTask& task) { Interpreter(task).walk(0); }

}  // namespace gpuarr::cpu

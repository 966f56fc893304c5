#include "backend/cpu/interpreter.hpp"

#include <array>
#include <cstring>
#include <numeric>

#include "backend/cpu/cursor.hpp"
#include "backend/cpu/lanes.hpp"
#include "backend/cpu/runs.hpp"
#include "backend/cpu/spaced_arithmetic.hpp"
#include "ops/formula.hpp"

namespace gpuarr::cpu {
namespace {

// Shared out among a program's registers, operands and arguments. Contiguous operands leave their
// shares untouched, so what a short program uses stays in the first-level cache.
constexpr int64_t kWorkspaceBytes = int64_t{64} * 1024;
// From 2 to 16 KiB, large arrays take the same time; at 1 KiB, `a + b` takes a third longer.
constexpr int64_t kMaxShareBytes = 4096;
static_assert((kMaxRegisters + kMaxOperands + kMaxArguments) * sizeof(WideWord) *
                  Tiling::kMinElements <=
              kWorkspaceBytes);

class Interpreter {
 public:
  explicit Interpreter(const ElementwiseTask& task) : task_(task), program_(task.program) {
    const int64_t shares = program_.register_count + task.operands.size() + task.arguments.size();
    constexpr int64_t kGrain = Tiling::kMinElements;
    const int64_t capacity = std::min(kWorkspaceBytes / shares, kMaxShareBytes) /
                             (program_.widest_itemsize * kGrain) * kGrain;
    share_bytes_ = capacity * program_.widest_itemsize;
    tiling_ = choose_tiling(task.plan.shape, capacity);

    for (size_t i = 0; i < task.operands.size(); ++i) {
      cursors_[i].open(task, i, tiling_, operand_buffer(i));
    }
    for (size_t i = 0; i < task.arguments.size(); ++i) {
      const Scalar& argument = task.arguments[i];
      gather_run(argument.bytes(), 0, itemsize(argument.dtype()), tiling_.elements(),
                 argument_buffer(i));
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

  void advance(size_t axis, int64_t steps) {
    for (size_t i = 0; i < task_.operands.size(); ++i) {
      cursors_[i].move(steps * task_.plan.strides.at(i, axis));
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
        target = in_place ? cursor.first() : cursor.gather(count);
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
      case Opcode::Pass:
        // A copy, since the register may be reused before the call.
        std::memcpy(passed_[instruction.detail].data(), source(0),
                    count * itemsize(instruction.dtype));
        return;
      case Opcode::Call:
        target = call(formula_called_by(instruction), destination(instruction), count);
        return;
      case Opcode::Store:
        return cursors_[instruction.detail].scatter(source(0), count);
      case Opcode::StoreWhere:
        return cursors_[instruction.detail].scatter_where(source(1), source(0), count);
    }
  }

  std::byte* call(const Formula& formula, std::byte* results, int count) const {
    std::array<const std::byte*, kMaxFormulaInputs> inputs{};
    for (size_t i = 0; i < inputs.size(); ++i) inputs[i] = passed_[i].data();
    formula.host_loop.load()(inputs.data(), results, count);
    return results;
  }

  // Where to compute: straight into the output, if all that is left is to store the result there.
  std::byte* destination(const Instruction& instruction) {
    const Instruction& last = program_.instructions.back();
    if (&instruction + 1 == &last && last.opcode == Opcode::Store &&
        last.sources[0] == instruction.target && cursors_[last.detail].is_contiguous()) {
      return cursors_[last.detail].first();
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
  alignas(64) std::array<std::byte, kWorkspaceBytes> workspace_;
  alignas(64) std::array<std::array<std::byte, kMaxShareBytes>, kMaxFormulaInputs> passed_;
};

}  // namespace

void interpret(const ElementwiseTask& task) {
  if (!try_spaced_arithmetic(task)) Interpreter(task).walk(0);
}

}  // namespace gpuarr::cpu

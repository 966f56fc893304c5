#include "ops/program.hpp"

#include <array>
#include <bit>
#include <cstddef>

#include "core/dtype.hpp"
#include "ops/formula.hpp"

namespace gpuarr {
namespace {

template <class Visitor>
void for_each_source(Instruction& instruction, Visitor visitor) {
  const size_t count = source_count(instruction);
  for (size_t k = 0; k < kMaxSources; ++k) {
    if (k < count) visitor(instruction.sources[k]);
  }
}

// An instruction without sources, put together in a register. One that is written byte by byte and
// then copied whole stalls the processor.
Instruction step_of(Opcode opcode, DType dtype, uint8_t detail) {
  static_assert(std::endian::native == std::endian::little);
  const auto at = [](size_t offset, auto byte) {
    return static_cast<uint64_t>(byte) << 8 * offset;
  };
  return std::bit_cast<Instruction>(at(offsetof(Instruction, opcode), opcode) |
                                    at(offsetof(Instruction, dtype), dtype) |
                                    at(offsetof(Instruction, detail), detail));
}

// Gives each result the lowest free register, and frees it after its last use.
void assign_registers(Program& program) {
  auto& instructions = program.instructions;
  std::array<uint8_t, kMaxInstructions> last_use{};
  for (size_t i = 0; i < instructions.size(); ++i) {
    for_each_source(instructions[i], [&](uint8_t source) { last_use[source] = i; });
  }
  uint64_t taken = 0;
  for (size_t i = 0; i < instructions.size(); ++i) {
    if (i < instructions.size() - program.store_count) {
      const int target = std::countr_one(taken);
      instructions[i].target = target;
      taken |= uint64_t{1} << target;
      program.register_count = std::max(program.register_count, target + 1);
    }
    for_each_source(instructions[i], [&](uint8_t& source) {
      const bool dies = last_use[source] == i;
      source = instructions[source].target;
      if (dies) taken &= ~(uint64_t{1} << source);
    });
  }
}

}  // namespace

size_t source_count(const Instruction& instruction) {
  switch (instruction.opcode) {
    case Opcode::Apply:
      return info_of(instruction.ufunc).input_count;
    case Opcode::StoreWhere:
      return 2;
    case Opcode::Pass:
      return instruction.detail == 0 ? 1 : 2;
    case Opcode::Cast:
    case Opcode::Call:
    case Opcode::Store:
      return 1;
    default:
      return 0;
  }
}

int cost_of(const Instruction& instruction) {
  if (instruction.opcode == Opcode::Call) return 8;  // a guess
  if (instruction.opcode != Opcode::Apply) return instruction.opcode == Opcode::Cast ? 1 : 0;
  const bool takes_magnitude =
      is_complex(instruction.dtype) &&
      (instruction.ufunc == Ufunc::Absolute || instruction.ufunc == Ufunc::Sign);
  return info_of(takes_magnitude ? Ufunc::Hypot : instruction.ufunc).cost;
}

Term ProgramBuilder::load(DType dtype) {
  return append(step_of(Opcode::Load, dtype, add_operand(dtype)), dtype);
}

Term ProgramBuilder::argument(DType dtype) {
  return append(step_of(Opcode::Argument, dtype, argument_count_++), dtype);
}

Term ProgramBuilder::position() {
  return append(step_of(Opcode::Position, DType::Int64, 0), DType::Int64);
}

Term ProgramBuilder::cast(Term term, DType dtype) {
  if (term.dtype == dtype) return term;
  const auto from = static_cast<uint8_t>(term.dtype);
  return append({Opcode::Cast, dtype, {}, from, 0, {term.instruction}}, dtype);
}

Term ProgramBuilder::apply(Ufunc ufunc, const Loop& loop, std::span<const Term> inputs,
                           int output) {
  Instruction instruction{Opcode::Apply, loop.dtype, ufunc, static_cast<uint8_t>(output), 0, {}};
  for (size_t i = 0; i < inputs.size(); ++i) {
    instruction.sources[i] = cast(inputs[i], loop.inputs[i]).instruction;
  }
  return append(instruction, loop.outputs[output]);
}

Term ProgramBuilder::call(const Formula& formula, std::span<const Term> inputs) {
  uint8_t position = 0;
  uint8_t last_pass = 0;
  for (const auto [value, dtype] : inputs) {
    last_pass =
        append({Opcode::Pass, dtype, {}, position++, 0, {value, last_pass}}, dtype).instruction;
  }
  return append(call_of(formula, last_pass), formula.text.result);
}

void ProgramBuilder::store(DType dtype, Term term, const Term* mask) {
  Instruction instruction{Opcode::Store, dtype, {}, add_operand(dtype), 0, {}};
  instruction.sources[0] = cast(term, dtype).instruction;
  if (mask != nullptr) {
    instruction.opcode = Opcode::StoreWhere;
    instruction.sources[1] = mask->instruction;
  }
  stores_.push_back(instruction);
}

Term ProgramBuilder::repeat(const ProgramBuilder& other, size_t step, std::span<const Term> terms) {
  Instruction instruction = other.steps()[step];
  for_each_source(instruction, [&](uint8_t& source) { source = terms[source].instruction; });
  return append(instruction, other.results_[step]);
}

std::optional<Program> ProgramBuilder::finish() {
  if (steps().size() + stores_.size() > kMaxInstructions || operand_count() > kMaxOperands ||
      argument_count_ > kMaxArguments) {
    return std::nullopt;
  }
  for (const Instruction& store : stores_) append(store, store.dtype);
  program_.store_count = static_cast<int>(stores_.size());
  for (const DType dtype : results_) {
    program_.widest_itemsize = std::max(program_.widest_itemsize, itemsize(dtype));
  }
  assign_registers(program_);
  if (program_.register_count > kMaxRegisters) return std::nullopt;
  return std::move(program_);
}

Term ProgramBuilder::append(const Instruction& instruction, DType result) {
  const size_t index = program_.instructions.size();
  program_.instructions.push_back(instruction);
  program_.calls_formula |= instruction.opcode == Opcode::Call;
  results_.push_back(result);
  return {static_cast<uint8_t>(index), result};
}

uint8_t ProgramBuilder::add_operand(DType dtype) {
  const size_t index = program_.operand_dtypes.size();
  program_.operand_dtypes.push_back(dtype);
  return static_cast<uint8_t>(index);
}

}  // namespace gpuarr

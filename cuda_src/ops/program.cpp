#include "ops/program.hpp"

#include <array>
#include <bit>

#include "core/dtype.hpp"
#include "core/error.hpp"

namespace gpuarr {
namespace {

void check_limit(size_t count, size_t limit, const char* what) {
  if (count > limit) fail(ErrorKind::Runtime, "a program has at most ", limit, ' ', what);
}

std::span<uint8_t> used_sources(Instruction& instruction) {
  switch (instruction.opcode) {
    case Opcode::Apply:
      return {instruction.sources, static_cast<size_t>(info_of(instruction.ufunc).input_count)};
    case Opcode::StoreWhere:
      return {instruction.sources, 2};
    case Opcode::Cast:
    case Opcode::Store:
      return {instruction.sources, 1};
    default:
      return {};
  }
}

// Gives each result the lowest free register, and frees it after its last use.
void assign_registers(Program& program) {
  auto& instructions = program.instructions;
  std::array<uint8_t, kMaxInstructions> last_use{};
  for (size_t i = 0; i < instructions.size(); ++i) {
    for (const uint8_t source : used_sources(instructions[i])) last_use[source] = i;
  }
  uint64_t taken = 0;
  for (size_t i = 0; i < instructions.size(); ++i) {
    if (i < instructions.size() - program.store_count) {
      const int target = std::countr_one(taken);
      instructions[i].target = target;
      taken |= uint64_t{1} << target;
      program.register_count = std::max(program.register_count, target + 1);
    }
    for (uint8_t& source : used_sources(instructions[i])) {
      const bool dies = last_use[source] == i;
      source = instructions[source].target;
      if (dies) taken &= ~(uint64_t{1} << source);
    }
  }
}

}  // namespace

Term ProgramBuilder::load(DType dtype) {
  return append({Opcode::Load, dtype, {}, add_operand(dtype), 0, {}}, dtype);
}

Term ProgramBuilder::argument(DType dtype) {
  check_limit(argument_count_ + 1, kMaxArguments, "scalar arguments");
  return append({Opcode::Argument, dtype, {}, argument_count_++, 0, {}}, dtype);
}

Term ProgramBuilder::position() {
  return append({Opcode::Position, DType::Int64, {}, 0, 0, {}}, DType::Int64);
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

void ProgramBuilder::store(DType dtype, Term term, const Term* mask) {
  Instruction instruction{Opcode::Store, dtype, {}, add_operand(dtype), 0, {}};
  instruction.sources[0] = cast(term, dtype).instruction;
  if (mask != nullptr) {
    instruction.opcode = Opcode::StoreWhere;
    instruction.sources[1] = mask->instruction;
  }
  stores_.push_back(instruction);
}

Program ProgramBuilder::finish() {
  for (const Instruction& store : stores_) append(store, store.dtype);
  program_.store_count = static_cast<int>(stores_.size());
  assign_registers(program_);
  check_limit(program_.register_count, kMaxRegisters, "live values");
  return std::move(program_);
}

Term ProgramBuilder::append(const Instruction& instruction, DType result) {
  const size_t index = program_.instructions.size();
  check_limit(index + 1, kMaxInstructions, "instructions");
  program_.instructions.push_back(instruction);
  program_.widest_itemsize = std::max(program_.widest_itemsize, itemsize(result));
  return {static_cast<uint8_t>(index), result};
}

uint8_t ProgramBuilder::add_operand(DType dtype) {
  const size_t index = program_.operand_dtypes.size();
  check_limit(index + 1, kMaxOperands, "operands");
  program_.operand_dtypes.push_back(dtype);
  return static_cast<uint8_t>(index);
}

}  // namespace gpuarr

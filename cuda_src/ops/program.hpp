#pragma once

// Note [Programs]
// Every elementwise operation, cast, copy and fill is a program: a straight run of instructions
// that says what happens to one element. Instructions load from strided *operands*, fetch scalar
// *arguments*, compute between *registers*, and store to operands. A program holds structure only.
// Pointers, sizes, strides and the arguments' values come with each run, so equal programs can
// share a compiled kernel.
//
// The interpreters run each instruction over a tile of elements before they go to the next, which
// spreads the cost of decoding it. Stores come last, so an output may coincide with an input.

#include <optional>
#include <span>

#include "core/small_vector.hpp"
#include "ops/instruction.hpp"
#include "ops/ufunc_info.hpp"

namespace gpuarr {

struct Formula;

struct Program {
  SmallVector<Instruction, 16> instructions;
  SmallVector<DType, kMaxOperands> operand_dtypes;
  int register_count = 0;
  int store_count = 0;
  int64_t widest_itemsize = 1;  // of any register
  bool calls_formula = false;
};

// How many of its sources the instruction uses.
size_t source_count(const Instruction& instruction);

// Roughly how many additions the instruction takes as long as.
int cost_of(const Instruction& instruction);

// Something that a program under construction has computed.
struct Term {
  uint8_t instruction;
  DType dtype;
};

// Operands are numbered in the order of the calls to `load` and `store`, and arguments in the
// order of the calls to `argument`.
class ProgramBuilder {
 public:
  Term load(DType dtype);
  Term argument(DType dtype);
  Term position();
  Term cast(Term term, DType dtype);
  // Casts the inputs to what the loop takes.
  Term apply(Ufunc ufunc, const Loop& loop, std::span<const Term> inputs, int output = 0);
  // The inputs must have the dtypes that it takes.
  Term call(const Formula& formula, std::span<const Term> inputs);
  // Casts `term` to `dtype`. `mask`, unless null, is boolean.
  void store(DType dtype, Term term, const Term* mask);

  // Repeats another builder's step that has sources. `terms` are what that builder's steps have
  // become.
  Term repeat(const ProgramBuilder& other, size_t step, std::span<const Term> terms);

  // The instructions so far, stores apart. Their sources name the steps that make them.
  std::span<const Instruction> steps() const { return program_.instructions; }
  size_t operand_count() const { return program_.operand_dtypes.size(); }

  // The last call: puts the stores at the end and assigns registers. Gives nothing if the program
  // is beyond a limit of ops/instruction.hpp.
  std::optional<Program> finish();

 private:
  Term append(const Instruction& instruction, DType result);
  uint8_t add_operand(DType dtype);

  Program program_;
  SmallVector<DType, 16> results_;  // of each step
  SmallVector<Instruction, kMaxUfuncOutputs> stores_;
  uint8_t argument_count_ = 0;
};

}  // namespace gpuarr

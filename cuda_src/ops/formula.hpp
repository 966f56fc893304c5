#pragma once

// Note [Formulas]
// A formula is a user's C++ expression with its dtypes fixed. A program calls one with a Pass for
// each input and then a Call, with no other Call between. No interpreter could know it beforehand,
// so on a GPU such a program always waits for its compiled kernel, and on the CPU the interpreter
// calls a loop that the host's compiler has built.

#include <atomic>
#include <cstddef>
#include <string>
#include <vector>

#include "core/dtype.hpp"
#include "ops/instruction.hpp"

namespace gpuarr {

struct FormulaText {
  struct Parameter {
    std::string name;
    DType dtype;
  };

  std::string name;
  std::vector<Parameter> parameters;
  DType common = DType::Float64;  // what the text calls T
  DType result = DType::Float64;
  std::string preamble;
  std::string expression;

  // Defines `space::call`, which takes and returns elements as arrays hold them.
  std::string definition(const std::string& space) const;
  // Whole sources. One has the HostLoop `gpuarr_loop`, and the other the empty kernel `check`.
  std::string host_source() const;
  std::string checking_source() const;
};

using HostLoop = void (*)(const std::byte* const* inputs, std::byte* results, int count);

struct Formula {
  FormulaText text;
  uint16_t number;
  std::atomic<HostLoop> host_loop = nullptr;
  std::atomic<bool> compiles_for_gpus = false;
};

// Equal texts give the same formula, which lives as long as the process.
Formula& formula_for(const FormulaText& text);

Instruction call_of(const Formula& formula, uint8_t last_pass);
const Formula& formula_called_by(const Instruction& call);

}  // namespace gpuarr

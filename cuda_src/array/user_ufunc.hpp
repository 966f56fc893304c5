#pragma once

// Ufuncs that users write as a C++ expression; see Note [Formulas].

#include "array/ufunc.hpp"
#include "ops/formula.hpp"

namespace gpuarr {

class UserUfunc {
 public:
  struct Parameter {
    std::string name;
    std::optional<DType> dtype;  // none for T, the one that all such operands promote to
  };

  // Without `result`, that is T too.
  UserUfunc(std::string name, std::vector<Parameter> parameters, std::optional<DType> result,
            std::string preamble, std::string expression);

  // As `call_ufunc`, where `options.dtype` is T. The first call with each T compiles, and may run
  // Python code. Release the GIL.
  Array operator()(std::span<const Operand> inputs, const UfuncOptions& options) const;

 private:
  DType common_dtype(std::span<const Operand> inputs) const;
  Formula& formula(DType common) const;
  void check_casts(const FormulaText& text, std::span<const Operand> inputs,
                   const UfuncOptions& options) const;

  std::string name_;
  std::vector<Parameter> parameters_;
  std::optional<DType> result_;
  std::string preamble_;
  std::string expression_;
  mutable std::array<std::atomic<Formula*>, kDTypeCount> formulas_{};
};

// Builds a source's `gpuarr_loop` and returns its address, or zero if Python has raised.
using HostCompiler = uint64_t (*)(const std::string& source);

void set_host_compiler(HostCompiler compiler);

}  // namespace gpuarr

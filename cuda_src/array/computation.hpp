#pragma once

#include <initializer_list>

#include "array/elementwise.hpp"
#include "core/overlap.hpp"
#include "ops/program.hpp"

namespace gpuarr {

// A program with its arrays and scalars: the one route by which elementwise work reaches a back
// end. It checks neither shapes nor casts. The arrays must outlive it.
class Computation : private ProgramBuilder {
 public:
  // The array must broadcast to the shape of the outputs.
  Term read(const Array& array);
  // A scalar is cast at once, by `cast_scalar`.
  Term read(const Scalar& scalar, DType dtype);
  Term read(const Operand& operand, DType dtype);
  Term read(const Array&& temporary) = delete;
  Term read(const Operand&& temporary, DType dtype) = delete;

  using ProgramBuilder::apply;
  using ProgramBuilder::cast;
  using ProgramBuilder::position;
  // With the loop for `dtype`, which must exist.
  Term apply(Ufunc ufunc, DType dtype, std::initializer_list<Term> inputs);

  // All outputs have one shape.
  void write(const Array& output, Term term, const Term* mask = nullptr);

  // The last call. The outputs get what they would if every input had been copied first.
  void run();

 private:
  struct Binding {
    const Array* array;
    bool is_output;
  };

  SmallVector<Binding, 4> operands_;
  SmallVector<Scalar, 2> arguments_;
};

Footprint footprint_of(const Array& array);

// Warns if a cast from `from` to `to` drops imaginary parts.
void warn_of_complex_cast(DType from, DType to);

}  // namespace gpuarr

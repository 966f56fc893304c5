from libc.stdint cimport uint8_t
from libcpp cimport bool as cpp_bool
from libcpp.optional cimport optional
from libcpp.string cimport string

from gpuarr._cpp.array cimport Array, Operand
from gpuarr._cpp.core cimport DType, Order
from gpuarr._cpp.errors cimport raise_error


cdef extern from "core/promotion.hpp" namespace "gpuarr" nogil:
    enum class Casting(uint8_t):
        pass

    Casting parse_casting(string) except +raise_error


cdef extern from "ops/ufunc_info.hpp" namespace "gpuarr" nogil:
    # Only those that the bindings name. Every ufunc is reached by its number.
    enum class Ufunc(uint8_t):
        Add
        Subtract
        Multiply
        Divide
        FloorDivide
        Remainder
        Divmod
        Power
        LeftShift
        RightShift
        BitwiseAnd
        BitwiseOr
        BitwiseXor
        Negative
        Positive
        Absolute
        Invert
        Equal
        NotEqual
        Less
        LessEqual
        Greater
        GreaterEqual
        Maximum
        Minimum
        LogicalAnd
        LogicalOr
        Conjugate
        Clip
        Where

    enum class Identity(uint8_t):
        Nil
        Zero
        One
        AllBits
        Truth
        Falsity
        MinusInfinity

    cppclass Loop:
        const DType* inputs
        const DType* outputs

    cppclass Loops "std::span<const gpuarr::Loop>":
        size_t size() const
        const Loop* data() const

    cppclass UfuncInfo:
        const char* name
        const char* summary
        int input_count
        int output_count
        Identity identity
        Loops loops

    int ufunc_count()
    bint is_special(Ufunc)
    const UfuncInfo& info_of(Ufunc)


cdef extern from "array/ufunc.hpp" namespace "gpuarr" nogil:
    cppclass UfuncInputs "std::array<gpuarr::Operand, gpuarr::kMaxFormulaInputs>":
        UfuncInputs()
        Operand& operator[](size_t)
        const Operand* data()

    cppclass OperandSpan "std::span<const gpuarr::Operand>":
        OperandSpan(const Operand*, size_t)

    cppclass UfuncResults:
        Array** data()

    cppclass UfuncOptions:
        const Array** out
        const Operand* where
        optional[DType] dtype
        Casting casting
        Order order
        cpp_bool values

    void call_ufunc(Ufunc, OperandSpan, const UfuncOptions&, UfuncResults) except +raise_error
    void call_operator(Ufunc, OperandSpan, const Array* out, UfuncResults) except +raise_error
    Array where(const Operand&, const Operand&, const Operand&) except +raise_error
    Array clip(
        const Operand&, const Operand* low, const Operand* high, const UfuncOptions&
    ) except +raise_error
    Array round(const Array&, int decimals, const Array* out) except +raise_error

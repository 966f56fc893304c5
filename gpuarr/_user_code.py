"""Users' own C++: ufuncs from expressions, and kernels from CUDA source."""

import operator
from collections.abc import Sequence
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from gpuarr import _core
from gpuarr._core import ndarray
from gpuarr._typing import Casting, Order

_Sides = SupportsIndex | Sequence[SupportsIndex]


def _check_texts(**texts: object) -> None:
    for role, text in texts.items():
        if not isinstance(text, str):
            raise TypeError(f"{role} must be a string, not {type(text).__name__}")
        if "\0" in text:
            raise ValueError(f"{role} must not contain a null character")


def _parameter(declaration: str) -> tuple[str, np.dtype[Any] | None]:
    *kinds, name = declaration.split() or [""]
    if len(kinds) > 1 or not name.isidentifier() or name == "T":
        raise ValueError(
            f"an argument is a name, or a dtype and a name as in 'int32 n', not {declaration!r}"
        )
    if kinds in ([], ["T"]):
        return name, None
    # `float` and `int` have other sizes in C++ than in NumPy.
    if kinds[0] not in np.sctypeDict or np.dtype(kinds[0]).name != kinds[0]:
        raise ValueError(f"{kinds[0]!r} is not the name of a dtype, such as float32 or int64")
    return name, np.dtype(kinds[0])


class elementwise:
    """A ufunc that computes a C++ expression, and fuses with the operations round it.

    Args:
        arguments: Up to 8 names, as in ``"x, y, int32 n"``. Those without a dtype are promoted to
            a common one, which the expression knows as ``T``. float16 is computed as float.
        expression: The value for one element, such as ``"x > y ? exp(x) : T(n)"``.
        returns: The result's dtype, by default ``T``.
        preamble: Functions and constants that the expression uses.
        name: What errors and `explain` call it.

    The first call with each ``T`` compiles, and raises RuntimeError with the log if that fails.
    """

    def __init__(
        self,
        arguments: str,
        expression: str,
        *,
        returns: DTypeLike | None = None,
        preamble: str = "",
        name: str = "elementwise",
    ) -> None:
        _check_texts(arguments=arguments, expression=expression, preamble=preamble, name=name)
        parameters = [_parameter(each.strip()) for each in arguments.split(",")]
        if len(dict(parameters)) < len(parameters):
            raise ValueError(f"the arguments {arguments!r} repeat a name")
        self.__setstate__((name, parameters, returns, preamble, expression))

    @property
    def nin(self) -> int:
        """The number of inputs."""
        return len(self._definition[1])

    @property
    def nout(self) -> int:
        """The number of outputs, which is one."""
        return 1

    def __call__(
        self,
        *operands: ArrayLike,
        out: ndarray | tuple[ndarray] | None = None,
        where: ArrayLike = True,
        casting: Casting = "same_kind",
        order: Order = "K",
        dtype: DTypeLike | None = None,
    ) -> ndarray:
        """The keywords are those of any ufunc. `dtype` chooses ``T``."""
        inputs, outputs = operands[: self.nin], operands[self.nin :]
        if len(inputs) < self.nin or len(outputs) + (out is not None) > 1:
            raise TypeError(
                f"{self.__name__}() takes {self.nin} inputs and at most one out, "
                f"but got {len(operands) + (out is not None)} arrays"
            )
        return self._function(inputs, outputs or out, where, casting, order, dtype)

    def __repr__(self) -> str:
        return f"<gpuarr elementwise {self.__name__!r}>"

    def __getstate__(self) -> tuple[Any, ...]:
        return self._definition

    def __setstate__(self, definition: tuple[Any, ...]) -> None:
        self.__name__, self._definition = definition[0], definition
        self._function = _core.FormulaUfunc(*definition)


def _sides(role: str, given: _Sides, least: int) -> tuple[int, ...]:
    sides = tuple(map(operator.index, given if isinstance(given, Sequence) else [given]))
    if not 1 <= len(sides) <= 3 or not all(least <= side < 2**31 for side in sides):
        raise ValueError(f"{role} must be 1 to 3 numbers from {least} to 2**31 - 1, not {given!r}")
    return (*sides, 1, 1)[:3]


def _kernel_argument(position: int, argument: object) -> ndarray | bytes:
    if isinstance(argument, ndarray):
        return argument
    if argument is None:
        return np.uintp(0).tobytes()
    if isinstance(argument, np.number | np.bool | np.void) and not argument.dtype.hasobject:
        return argument.tobytes()
    advice = (
        "give it the kernel's type, as in np.int32(n) or np.float32(x)"
        if isinstance(argument, int | float | complex)
        else "convert it with gpuarr.asarray()"
    )
    raise TypeError(f"argument {position} is a {type(argument).__name__}: {advice}")


class RawKernel:
    """A ``__global__`` function in CUDA source, which NVRTC compiles at its first launch.

    Args:
        source: The CUDA C++.
        name: The function, with its template arguments if it has any, as in ``"scale<float>"``.
        options: For NVRTC, such as ``["--use_fast_math", "-I/usr/local/cuda/include"]``.
    """

    def __init__(self, source: str, name: str, options: Sequence[str] = ()) -> None:
        if isinstance(options, str):
            raise TypeError(f"options must be a list of strings, such as [{options!r}]")
        self._definition = (source, name, tuple(options))
        _check_texts(source=source, name=name)
        for option in self._definition[2]:
            _check_texts(option=option)
        self._kernel = _core.SourceKernel(*self._definition)

    def __call__(
        self, grid: _Sides, block: _Sides, args: Sequence[object], *, shared_mem: int = 0
    ) -> None:
        """Launch it on the current stream of its arrays' GPU.

        A contiguous array is passed as a pointer, a NumPy scalar by value and None as a null
        pointer. `shared_mem` is the bytes of dynamic shared memory. Nothing checks the kernel's
        indices, and one beyond an array may ruin the GPU for the rest of the process.
        """
        if not isinstance(args, tuple | list):
            raise TypeError(f"args must be a tuple, not {type(args).__name__}")
        if not 0 <= operator.index(shared_mem) < 2**31:
            raise ValueError(f"shared_mem must be a number of bytes, not {shared_mem}")
        arguments = tuple(_kernel_argument(*each) for each in enumerate(args))
        grid, block = _sides("grid", grid, 0), _sides("block", block, 1)
        self._kernel.launch(grid, block, shared_mem, arguments)

    def __repr__(self) -> str:
        return f"<gpuarr RawKernel {self._definition[1]!r}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return RawKernel, self._definition

"""Random expressions, as text in which ``xp`` is gpuarr or NumPy.

NumPy evaluates each as it is built, which gives the shapes and dtypes to build on. An operation
that may be inexact is always spelled as a function of ``xp``; see inexact.py.
"""

import math
from typing import Any, NamedTuple

import numpy as np

import newest_numpy
from reduction_reference import REDUCTIONS
from support import ALL_DTYPES, INTEGER_DTYPES
from ufunc_cases import UFUNCS

MOST_ELEMENTS = 600_000
ERRORS = (TypeError, ValueError, OverflowError, IndexError)

# These would show the sign of a NaN, have two results, or vary between releases of NumPy.
LEFT_OUT = {"signbit", "copysign", "divmod", "modf", "frexp", "nextafter", "spacing", "ldexp"}
UNARY, BINARY = (
    [name for name in UFUNCS if getattr(np, name).nin == count and name not in LEFT_OUT]
    for count in (1, 2)
)
OPERATORS = [*"+++---**/%&|^<>", "//", "<<", ">>", "<=", ">=", "==", "!="]
# Complex products are inexact, and NumPy's complex scalars order NaNs unlike its arrays. It also
# tries to reuse a large temporary of bools for a result of integers, and fails.
SPELLED_OUT = {
    "c": {"*": "multiply", "<": "less", ">": "greater", "<=": "less_equal", ">=": "greater_equal"},
    "b": {"<<": "left_shift", ">>": "right_shift", "//": "floor_divide", "%": "remainder"},
}
SCALARS = ["0", "1", "2", "3", "7", "(-1)", "100", "300", "True", "0.5", "(-2.5)", "0.1", "(-0.0)"]
RARE_SCALARS = ["np.nan", "np.inf", "1e30", "2**40", "np.float32(1.1)", "np.int8(-3)"]


class Term(NamedTuple):
    text: str
    value: Any

    @property
    def shape(self):
        return np.shape(self.value)

    @property
    def kind(self):
        return np.asarray(self.value).dtype.kind


class RejectedError(Exception):
    """NumPy raises an error for the expression whose text is the argument."""


def apply(template, *terms):
    text = template.format(*(term.text for term in terms))
    names = {f"_{index}": term.value for index, term in enumerate(terms)}
    try:
        return Term(text, eval(template.format(*names), {"xp": newest_numpy, "np": np}, names))
    except ERRORS:
        raise RejectedError(text) from None


def broadcasts_to(shape, target):
    pairs = zip(shape[::-1], target[::-1], strict=False)
    return len(shape) <= len(target) and all(ours in (1, theirs) for ours, theirs in pairs)


def is_aligned(array):
    """gpuarr has no other views."""
    return all(count % array.dtype.alignment == 0 for count in (array.ctypes.data, *array.strides))


class Expressions:
    """Builds on the arrays that `variables()` lists, and on new ones from `new_input(shape)`."""

    def __init__(self, rng, lengths, variables, new_input):
        self.rng, self.lengths = rng, lengths
        self.variables, self.new_input = variables, new_input

    def chance(self, probability):
        return self.rng.random() < probability

    def dtype(self):
        return self.rng.choice([*ALL_DTYPES, *["float32", "float64"] * 3, "int32"])

    def variable(self):
        """Often a recent one, since that is likely to be pending."""
        variables = self.variables()
        return self.rng.choice(variables[-3:] if self.chance(0.5) else variables)

    def scalar(self):
        return apply(f"({self.rng.choice(RARE_SCALARS)})" if self.chance(0.1) else self.number())

    def number(self):
        return self.rng.choice(SCALARS)

    def slice_of(self, length, count):
        """The text of a slice that takes `count` of `length` elements."""
        if count == length:
            return "::-1" if self.chance(0.2) else ":"
        if count == 0:
            return "0:0"
        step = self.rng.randint(1, min(3, (length - 1) // max(count - 1, 1)))
        first = self.rng.randint(0, length - 1 - (count - 1) * step)
        last = first + (count - 1) * step
        if self.chance(0.3):
            return f"{last}:{first - 1 if first else ''}:{-step}"
        return f"{first}:{last + 1}" + (f":{step}" if step > 1 else "")

    def key(self, shape):
        parts = []
        for length in shape:
            if self.chance(0.08):
                parts.append("None")
            if length and self.chance(0.2):
                parts.append(str(self.rng.randrange(-length, length)))
            else:
                count = self.rng.choice([length, length, length - 1, self.rng.randint(0, length)])
                parts.append(self.slice_of(length, max(count, min(length, self.chance(0.9)))))
        return ", ".join(parts + ["..."] * (not parts or self.chance(0.2)))

    def view(self, term):
        """A view, or a copy where NumPy makes one: an element, or an impossible reshape."""
        shape, dtype = term.shape, term.value.dtype
        templates = [f"{{}}[{self.key(shape)}]"] * 6 + ["{}.T", "{}.reshape(-1)", "{}.ravel()"]
        templates.append(f"{{}}.transpose({self.rng.sample(range(len(shape)), len(shape))})")
        templates.append(f"{{}}.reshape({shape[::-1]}, order={self.rng.choice('CF')!r})")
        if 3 * term.value.size <= MOST_ELEMENTS and len(shape) < 5:
            templates.append(f"xp.broadcast_to({{}}, {(self.rng.randint(1, 3), *shape)})")
        if dtype.kind == "c":
            templates += ["{}.real", "{}.imag", f"{{}}.view('{term.value.real.dtype}')"] * 2
        elif dtype.kind in "iu":
            templates.append(f"{{}}.view({self.rng.choice(INTEGER_DTYPES)!r})")
        view = apply(self.rng.choice(templates), term)
        return view if is_aligned(np.asarray(view.value)) else term

    def fit(self, term, shape):
        """A view of `term` that broadcasts to `shape`, and covers as much of it as it can."""
        if broadcasts_to(term.shape, shape) and (not term.shape or self.chance(0.7)):
            return term
        if 0 in term.shape:
            return self.new_input(shape)
        free, parts, places = list(range(len(shape))), [], []
        for length in term.shape:
            if fitting := [axis for axis in free if shape[axis] <= length]:
                axis = max(fitting, key=lambda axis: (shape[axis], self.rng.random()))
                free.remove(axis)
                places.append(axis)
                parts.append(self.slice_of(length, shape[axis]))
            else:
                parts.append(str(self.rng.randrange(length)))
        template = f"{{}}[{', '.join(parts + ['None'] * len(free))}]"
        order = np.argsort(places + free).tolist()
        return apply(template + f".transpose({order})" * (order != sorted(order)), term)

    def operand(self, shape, depth):
        """An array that broadcasts to `shape`, from operations nested up to `depth` deep."""
        if depth <= 0:
            return self.fit(self.variable(), shape)
        return self.computed(shape, depth)

    def computed(self, shape, depth):
        builders = [self.operator] * 8 + [self.ufunc] * 3 + [self.cast, self.selection] * 2
        builders += [self.power, self.viewed, self.viewed, self.reduced, self.bits]
        builders += [self.rolled] * 2
        for _ in range(5):
            try:
                return self.rng.choice(builders)(shape, depth)
            except RejectedError:
                if self.chance(0.03):
                    raise
        return self.cast(shape, 0)

    def child(self, shape, depth):
        return self.operand(shape, self.rng.randint(0, max(depth - 1, 0)))

    def child_or_scalar(self, shape, depth):
        return self.scalar() if self.chance(0.3) else self.child(shape, depth)

    def mask(self, shape, depth):
        term = self.child(shape, depth)
        bound = apply(str(self.rng.randint(0, 30)))
        return term if term.kind == "b" else self.combine(">", term, bound)

    def combine(self, symbol, left, right):
        for kind, names in SPELLED_OUT.items():
            if symbol in names and kind in (left.kind, right.kind):
                return apply(f"xp.{names[symbol]}({{}}, {{}})", left, right)
        return apply(f"({{}} {symbol} {{}})", left, right)

    def operator(self, shape, depth):
        terms = [self.child(shape, depth), self.child_or_scalar(shape, depth)]
        self.rng.shuffle(terms)
        return self.combine(self.rng.choice(OPERATORS), *terms)

    def ufunc(self, shape, depth):
        first = self.child(shape, depth)
        order = f", order={self.rng.choice('CF')!r}" if self.chance(0.1) else ""
        if self.chance(0.6):
            return apply(f"xp.{self.rng.choice(UNARY)}({{}}{order})", first)
        second = self.child_or_scalar(shape, depth)
        return apply(f"xp.{self.rng.choice(BINARY)}({{}}, {{}}{order})", first, second)

    def rolled(self, shape, depth):
        term = self.child(shape, depth)
        axes = self.rng.sample(range(len(term.shape)), self.rng.randint(0, len(term.shape)))
        shifts = [self.rng.randint(-3, 3) for _ in axes]
        return apply(f"xp.roll({{}}, {shifts}, {axes})", term) if axes else term

    def power(self, shape, depth):
        base = self.child(shape, depth)
        if base.kind == "f" and base.shape:
            return apply(f"({{}} ** {self.rng.choice([2, 2, 0.5, -1])})", base)
        return apply("xp.power({}, {})", base, self.child_or_scalar(shape, depth))

    def cast(self, shape, depth):
        templates = [f"xp.astype({{}}, {self.dtype()!r})"] * 4
        templates += ["{}.copy()", "xp.round({})", f"xp.full_like({{}}, {self.rng.randint(0, 3)})"]
        return apply(self.rng.choice(templates), self.child(shape, depth))

    def selection(self, shape, depth):
        first, second = self.child(shape, depth), self.child_or_scalar(shape, depth)
        if self.chance(0.6):
            return apply("xp.where({}, {}, {})", self.mask(shape, depth), first, second)
        if self.chance(0.3):
            return apply(f"xp.divmod({{}}, {{}})[{self.rng.randrange(2)}]", first, second)
        return apply("xp.clip({}, {}, {})", first, second, self.child_or_scalar(shape, depth))

    def viewed(self, shape, depth):
        term = self.computed(self.variable().shape, depth - 1) if depth > 1 else self.variable()
        view = self.fit(self.view(term), shape)
        return apply("(+{})" if view.kind != "b" else "(~{})", view)

    def bits(self, shape, depth):
        """The bits of floats, other than those of NaNs."""
        term = self.child(shape, depth)
        if term.kind != "f":
            return apply("(~{})", term)
        return apply(f"xp.fmax({{}}, -np.inf).view('i{term.value.itemsize}')", term)

    def reduced(self, shape, depth):
        axis, length = self.rng.randint(0, len(shape)), self.rng.choice(self.lengths)
        length = min(length, MOST_ELEMENTS // max(math.prod(shape), 1))
        term = self.child((*shape[:axis], length, *shape[axis:]), depth)
        return self.fit(self.reduction(term), shape)

    def reduction(self, term):
        name = self.rng.choice([*REDUCTIONS, *["sum"] * 6, "mean", "max", "var"])
        name = "any" if (name, term.kind) == ("ptp", "b") else name
        ndim, keywords, terms = len(term.shape), [], [term]
        if ndim and self.chance(0.75):
            axes = self.rng.sample(range(ndim), self.rng.randint(1, ndim))
            is_single = "arg" in name or self.chance(0.6)
            keywords.append(f"axis={axes[0] if is_single else tuple(axes)}")
        if self.chance(0.2):
            keywords.append("keepdims=True")
        if name in ("sum", "prod", "mean", "var", "any", "all", "max") and self.chance(0.2):
            keywords.append("where={}" + ", initial=1" * (name == "max"))
            terms.append(self.mask(term.shape, 2))
        if name in ("sum", "mean") and term.kind != "c" and self.chance(0.15):
            keywords.append(f"dtype={self.rng.choice(['float32', 'float64'])!r}")
        return apply(f"xp.{name}({', '.join(['{}', *keywords])})", *terms)

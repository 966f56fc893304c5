"""Random programs: lists of statements on variables v0, v1, ... and NumPy arrays h0, h1, ..."""

import contextlib
import itertools
import math
import random
from typing import NamedTuple

import numpy as np

import newest_numpy
from fusion.expressions import BINARY, ERRORS, Expressions, RejectedError, Term, apply
from support import random_array

SMALL_LENGTHS = [0, 1, 1, 2, 2, 3, 3, 4, 5, 5, 7, 8, 13, 17, 33]
# These cross the blocks of the interpreters, 32 Ki elements and, in wider dtypes, 1 MiB.
LARGE_SHAPES = [(4099,), (32768,), (33001,), (181, 183), (9001, 5), (3, 20011), (33, 31, 37)]
LARGE_SHAPES += [(140_003,), (131, 2051), (65, 67, 63)]


class Statement(NamedTuple):
    text: str
    for_numpy: str  # what stands in for it there, where NumPy has no such thing


def owner(array):
    while isinstance(array.base, np.ndarray):
        array = array.base
    return array


def zeroed(array):
    """What discarding and resuming does, to a NumPy array or scalar."""
    if isinstance(array, np.generic):
        return type(array)(0)
    owner(array)[...] = 0
    return array


def numpy_namespace(xp=newest_numpy, show=id):
    return {"xp": xp, "np": np, "random_array": random_array, "zeroed": zeroed, "show": show}


class Generator:
    def __init__(self, seed, can_share):
        self.rng = rng = random.Random(seed)
        self.is_large = rng.random() < 0.05
        # Shared memory can be neither paused nor discarded, so a program does one or the other.
        self.shares = can_share and rng.random() < 0.25
        lengths = rng.choices(SMALL_LENGTHS, k=3)
        self.shape = rng.choice(LARGE_SHAPES) if self.is_large else tuple(lengths)
        self.build = Expressions(rng, [*self.shape, 3], self.variables, self.new_input)
        self.chance = self.build.chance
        self.namespace, self.statements, self.numbers = numpy_namespace(), [], itertools.count()

    def program(self):
        # Without an input of the whole shape, results grow by broadcasting.
        self.new_input(self.shape if self.chance(0.7) else self.shape[-1:])
        for _ in range(self.rng.randint(1, 3)):
            self.new_input(self.some_shape())
        weights = {
            self.name_result: 24, self.name_view: 10, self.name_reduction: 8, self.rebind: 4,
            self.assign: 9, self.update: 9, self.write_out: 6, self.fill: 2, self.two_results: 2,
            self.chain: 1, self.delete: 9, self.show: 4, self.evaluate: 2, self.blunder: 1,
            self.pause: 3, self.run_short: 2, self.use_host: 12 if self.shares else 2,
            self.discard: 0 if self.shares else 2, self.create: 2, self.switch: 1,
            self.write_when_short: 2,
        }  # fmt: skip
        count = self.rng.randint(4, 14 if self.is_large else 36)
        for add_statement in self.rng.choices(list(weights), list(weights.values()), k=count):
            try:
                add_statement()
            except RejectedError as error:
                self.emit(error.args[0])
        variables = self.variables()
        for term in self.rng.sample(variables, len(variables)):
            self.emit(f"show({term.text})" + f"; del {term.text}" * self.chance(0.5))
        for term in self.variables("h"):
            self.emit(f"show({term.text})")
        return self.statements

    def emit(self, text, for_numpy=None):
        self.statements.append(Statement(text, text if for_numpy is None else for_numpy))
        with contextlib.suppress(*ERRORS):
            exec(self.statements[-1].for_numpy, self.namespace)

    def variables(self, prefix="v"):
        items = self.namespace.items()
        return [Term(name, value) for name, value in items if name.startswith(prefix)]

    def new_name(self, prefix="v"):
        return f"{prefix}{next(self.numbers)}"

    def some_shape(self):
        return tuple(self.rng.sample(self.shape, self.rng.randint(0, len(self.shape))))

    def data(self, shape):
        return f"random_array({shape}, {self.build.dtype()!r}, {self.rng.randrange(100)})"

    def new_input(self, shape):
        name = self.new_name()
        self.emit(f"{name} = xp.asarray({self.data(shape)}, order={self.rng.choice('CCF')!r})")
        return Term(name, self.namespace[name])

    def create(self):
        """An array that is computed from nothing."""
        shape, dtype = self.some_shape(), self.build.dtype()
        call = self.rng.choice([
            f"zeros({shape}, {dtype!r})", f"full({shape}, 3, {dtype!r}, 'F')",
            f"arange({math.prod(shape)}).reshape({shape})",
            f"eye({self.shape[0]}, {min(self.shape[-1], 9)}, 1, {dtype!r})",
        ])  # fmt: skip
        self.emit(f"{self.new_name()} = xp.{call}")

    def result(self):
        shape = self.shape if self.chance(0.3) else self.build.variable().shape
        return self.build.computed(shape, self.rng.randint(1, 4))

    def array(self):
        """A variable that is not one of NumPy's scalars, whose views are copies."""
        term = self.build.variable()
        return term if isinstance(term.value, np.ndarray) else self.new_input(self.some_shape())

    def destination(self):
        """A variable, and often a view of it."""
        whole = self.array()
        part = self.build.view(whole) if self.chance(0.6) else whole
        part = part if isinstance(part.value, np.ndarray) else whole
        if not part.value.flags.writeable:
            # Nothing else may be wrong with the write, or which error comes first is open.
            raise RejectedError(f"{part.text}[...] = {part.text} == 0")
        return whole, part

    def source(self, whole, part):
        """What to write to `part`. It often reads `whole`, through that view or another."""
        term = self.build.operand(part.shape, self.rng.randint(0, 3))
        if self.chance(0.5):
            return term
        own = part if self.chance(0.5) else self.build.fit(whole, part.shape)
        return own if self.chance(0.3) else self.build.combine(self.rng.choice("+*"), own, term)

    def castable(self, term, part):
        """`term`, nearly always of a kind that a ufunc may write to `part`."""
        if np.can_cast(term.value.dtype, part.value.dtype, "same_kind") or self.chance(0.1):
            return term
        return apply(f"xp.astype({{}}, '{part.value.dtype}')", term)

    def name_result(self):
        term = self.result()
        # One of NumPy's scalars cannot be zeroed in place, so a discard would miss a second name.
        is_named_scalar = isinstance(self.namespace.get(term.text), np.generic)
        self.emit(f"{self.new_name()} = {term.text}" + ".copy()" * is_named_scalar)

    def name_view(self):
        term = self.result() if self.chance(0.25) else self.array()
        if isinstance(term.value, np.ndarray):
            self.emit(f"{self.new_name()} = {self.build.view(term).text}")

    def name_reduction(self):
        term = self.result() if self.chance(0.7) else self.build.variable()
        term = self.build.view(term) if self.chance(0.25) else term
        self.emit(f"{self.new_name()} = {self.build.reduction(term).text}")

    def rebind(self):
        term = self.build.variable()
        other = self.build.child_or_scalar(term.shape, 2)
        self.emit(f"{term.text} = {self.build.combine(self.rng.choice('+*'), term, other).text}")

    def assign(self):
        whole, part = self.destination()
        term = self.source(whole, part)
        if term.kind in "fc" and part.kind in "iu":
            term = apply("xp.fmin(xp.fmax({}.real, 0), 100)", term)
        # Without the copy, NumPy overlooks some overlaps in one dimension.
        self.emit(f"{part.text}[...] = {term.text}", f"{part.text}[...] = np.copy({term.text})")

    def update(self):
        whole, part = self.destination()
        term = self.castable(self.source(whole, part), part)
        term = self.build.scalar() if self.chance(0.2) else term
        symbols = {"b": "|&^+", "c": "+-", "f": "++--**/"}.get(part.kind, "++--**%^")
        target = part.text if part is whole else f"{part.text}[...]"
        self.emit(f"{target} {self.rng.choice(symbols)}= {term.text}")

    def write_out(self):
        whole, part = self.destination()
        if self.chance(0.15) and 0 not in part.shape:
            term = self.castable(self.source(whole, part), part)
            pair = f"xp.broadcast_to({term.text}, {(2, *part.shape)})"
            self.emit(f"xp.max({pair}, axis=0, out={part.text})")
            return
        # A power that fails has written an unspecified part of its output.
        name = self.rng.choice(["add", "multiply", self.rng.choice(BINARY).replace("power", "add")])
        call = f"xp.{name.removeprefix('float_')}({{}}, {{}}, out={part.text}"
        terms = [self.castable(self.source(whole, part), part).text for _ in range(2)]
        if self.chance(0.5):
            self.emit(call.format(*terms) + ")")
            return
        # Given an overlap, NumPy casts even the masked elements to the result's dtype and back.
        terms.append(self.build.mask(part.shape, 2).text)
        call += ", where={})"
        self.emit(call.format(*terms), call.format(*(f"np.copy({term})" for term in terms)))

    def fill(self):
        term, value = self.array(), self.rng.randint(0, 9)
        key = self.build.key(term.shape)
        self.emit(f"{term.text}.fill({value})" if value < 3 else f"{term.text}[{key}] = {value}")

    def two_results(self):
        if self.chance(0.5):
            first = self.result()
            call = apply("xp.divmod({}, {})", first, self.build.child_or_scalar(first.shape, 2))
            self.emit(f"{self.new_name()}, {self.new_name()} = {call.text}")
            return
        whole, part = self.destination()
        first, second = (self.castable(self.source(whole, part), part).text for _ in range(2))
        call = f"{self.new_name()} = xp.divmod({first}, {second}, out=({part.text}, None))[1]"
        self.emit(call)

    def chain(self):
        """A loop that makes more nodes, or reads more inputs, than one expression may hold."""
        term, name = self.build.variable(), self.new_name()
        other = self.build.operand(term.shape, 0).text
        step = self.rng.choice([
            f"{name} = ({name} + {other}) - i",
            f"{name} = xp.where({name}.real > i, {name} - {other}, {name} + {name})",
            f"{name} = {name} + xp.asarray(random_array({term.shape}, 'int8', i))",
            f"{name} = ({name} + i).T",
            f"{name} += {name}.real > i",
            f"{name}[...] = {name}[::-1] + {name}" if term.shape else f"{name} -= i",
        ])  # fmt: skip
        self.emit(f"{name} = {term.text} + 1")
        self.emit(f"for i in range({self.rng.randint(10, 20 if self.is_large else 60)}): {step}")

    def delete(self):
        if len(variables := self.variables()) > 1:
            self.emit(f"del {self.rng.choice(variables).text}")

    def show(self):
        term = self.result() if self.chance(0.4) else self.build.variable()
        self.emit(f"show({(self.build.view(term) if self.chance(0.4) else term).text})")

    def evaluate(self):
        name = self.build.variable().text
        self.emit(self.rng.choice(["ga.synchronize()", f"{name}.data_ptr"]), "")

    def switch(self):
        self.emit(f"ga.config.fuse = {self.rng.choice(['False', 'fuse', 'fuse'])}", "")

    def blunder(self):
        """Operands that were not chosen to fit each other."""
        first, second = self.destination()[1], self.build.variable()
        self.emit(f"{first.text}[...] {self.rng.choice(['+=', '-=', '&='])} {second.text}")

    def pause(self):
        subject = "ga" if self.chance(0.4) else self.build.variable().text
        self.emit(f"{subject}.{'pause' if self.chance(0.8) else 'resume'}()", "")

    def discard(self):
        name = self.build.variable().text
        subject = "ga" if self.chance(0.1) else name
        names = [term.text for term in self.variables()] if subject == "ga" else [name]
        self.emit(f"{subject}.pause(to='discard')", "; ".join(f"{n} = zeroed({n})" for n in names))
        uses = [f"{name} == {name}", f"{name}.data_ptr", "ga.pause()", "ga.synchronize()"]
        for use in self.rng.sample(uses, self.rng.randint(0, 2)):
            self.emit(use, "")
        self.emit(f"{subject}.resume()", "")

    def run_short(self):
        """Work without lasting effect under a limit. Whether it fits may depend on fusion."""
        name, limit = self.build.variable().text, self.rng.choice([0, 2, 2, 4, 8]) * 2**20
        work = self.rng.choice([
            f"ga.empty({limit}, 'uint8')", "ga.synchronize()", "ga.pause()",
            f"{name}.get()", f"({name} + {name}).sum()",
        ])  # fmt: skip
        lines = [f"ga.memory.set_limit({limit})", f"with suppress(MemoryError): {work}"]
        self.emit("\n".join([*lines, "ga.memory.set_limit(None); ga.resume()"]), "")

    def write_when_short(self):
        """A write that finds no room must change nothing, so that it can be tried again."""
        term, limit = self.array(), self.rng.choice([0, 2, 4, 8]) * 2**20
        if not term.value.flags.writeable:
            return
        name, other = term.text, self.build.fit(term, term.shape).text
        write = f"{name} += {self.rng.choice([other, f'{name} + {other}'])}"
        lines = [f"ga.memory.set_limit({limit})", f"try: {write}"]
        lines.append(f"except MemoryError: ga.memory.set_limit(None); {write}")
        self.emit("\n".join([*lines, "finally: ga.memory.set_limit(None); ga.resume()"]), write)

    def use_host(self):
        """Make a NumPy array, which may share memory; or write to it, read it or drop it."""
        hosts = self.variables("h")
        if not hosts or self.chance(0.25):
            if self.shares and self.chance(0.7):
                self.emit(f"{self.new_name('h')} = np.from_dlpack({self.destination()[1].text})")
            else:
                self.emit(f"{self.new_name('h')} = {self.data(self.some_shape())}")
            return
        host = self.rng.choice(hosts)
        write = f"{host.text}[{self.build.key(host.shape)}] = {self.rng.randint(0, 9)}"
        read = f"{self.new_name()} = {self.build.operand(host.shape, 1).text} + {host.text}"
        choices = [write, write, write, read, f"show({host.text})", f"del {host.text}"]
        choices += [f"{self.new_name()} = xp.from_dlpack({host.text})"] * self.shares
        self.emit(self.rng.choice(choices))


def generate(seed, *, can_share=False):
    return Generator(seed, can_share).program()

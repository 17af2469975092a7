"""Writes seeded random NumPy programs, as source text, for support/fuzzing.py.

Each statement runs on NumPy as it is written, so the writer knows every name's shape and dtype. An
exact program stores only values that IEEE 754 or integer arithmetic fixes, so NumPy must agree bit
for bit. Inexact functions and sums appear in it only in what it hands to `near`.
"""

import contextlib
import math
import random
import textwrap
import warnings

import numpy

EXTENTS = (1, 2, 3, 3, 4, 4, 5, 8, 8, 12, 17, 40)
LARGE_SHAPES = ((260, 140), (40_000,), (3, 9000), (9000, 4))
DTYPES = ("f4", "f4", "f8", "f8", "f8", "i4", "i8", "u1", "?", "f2", "i2", "c8", "c16")
CONSTANTS = ("2", "3", "1", "0.5", "0.25", "-1.5")
BINARY = (
    *("({} + {})", "({} - {})", "({} * {})") * 3,
    *(
        "({} / (abs({}) + 1))",
        "xp.maximum({}, {})",
        "xp.minimum({}, {})",
        "({} < {})",
        "({} != {})",
    ),
)
UNARY = ("(-{})", "abs({})", "xp.sqrt(abs({}))", "xp.square({})", "{}.copy()", "xp.floor({})")
INEXACT = ("xp.exp(-abs({}))", "xp.sin({})", "xp.log1p(abs({}))", "xp.tanh({})")
REINTERPRETED = {"u1": "?", "i4": "u4", "i8": "u8", "i2": "u2"}


def data(seed, shape, dtype):
    values = numpy.random.default_rng(seed).integers(-24, 25, (2, *shape))
    if dtype[0] in "fc":
        values = values / 7 if dtype[0] == "f" else (values + 1j * values[::-1]) / 7
    return numpy.asarray(values[0] > 0 if dtype == "?" else values[0]).astype(dtype)


class OnNumpy:
    """What a program calls besides `xp`. support/fuzzing.py has gpuarray's side."""

    xp = numpy
    on_stream = with_pool = with_allocator = staticmethod(lambda *_: contextlib.nullcontext())
    evaluate = synchronize = staticmethod(lambda *_: None)
    through_pointer = through_dlpack = staticmethod(lambda a: a[...])
    in_thread = staticmethod(lambda function, own_stream: function())
    upload = staticmethod(data)
    download = staticmethod(numpy.array)

    def __init__(self):
        self.seen = []

    def see(self, a):
        self.seen.append((self.download(a), True))

    def near(self, a):
        self.seen.append((self.download(a), False))

    def assign(self, target, value):
        # NumPy's own assignment misses some overlaps of one axis.
        target[...] = numpy.array(value)

    def names(self):
        return {name: getattr(self, name) for name in dir(self) if not name.startswith("_")}


@contextlib.contextmanager
def quietly():
    with warnings.catch_warnings(), numpy.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        yield


class Writer:
    def __init__(self, seed):
        self.seed, self.random = seed, random.Random(seed)
        self.pick, self.chance = self.random.choice, lambda p: self.random.random() < p
        self.exact = self.chance(0.7)
        # NumPy's complex products and magnitudes round in ways that vary by processor.
        usable = [each for each in DTYPES if not (self.exact and each[0] == "c")]
        self.dtypes = self.random.sample(usable, self.pick((1, 1, 2, 3)))
        self.host = OnNumpy()
        self.scope = self.host.names()
        self.arrays, self.lines = [], []

    def program(self):
        shape = self.pick(LARGE_SHAPES) if self.chance(0.03) else self.new_shape()
        for _ in range(self.pick((1, 2, 3))):
            self.bind(f"upload({self.random.getrandbits(16)}, {shape}, '{self.pick(self.dtypes)}')")
            shape = shape if self.chance(0.7) else self.new_shape()
        for _ in range(self.pick((2, 3, 4, 6, 10))):
            self.statement(True)
        if self.chance(0.3):
            self.emit("synchronize()")
        for name in self.random.sample(self.arrays, len(self.arrays)):
            self.emit(f"see({name})")
        return "\n".join(self.lines)

    def new_shape(self):
        rank = self.pick((1, 1, 2, 2, 2, 3, 4))
        return tuple(self.pick(EXTENTS[: 12 if rank < 3 else 8]) for _ in range(rank))

    def emit(self, line):
        """NumPy refuses some mixes of types, before it changes anything. Those are left out."""
        try:
            exec(line, self.scope)
        except (TypeError, OverflowError):
            return False
        self.lines.append(line)
        return True

    def bind(self, expression, name=None):
        fresh = next(f"a{n}" for n in range(99) if f"a{n}" not in self.arrays)
        if self.emit(f"{name or fresh} = {expression}") and not name:
            self.arrays.append(fresh)

    def run_of(self, extent, length):
        steps = [s for s in (1, 1, 1, 1, 1, 1, 2, -1) if abs(s) * (length - 1) < extent]
        step = self.pick(steps)
        low = self.random.randrange(extent - abs(step) * (length - 1))
        high = low + abs(step) * (length - 1) + 1
        return f"{low}:{high}:{step}" if step > 0 else f"{high - 1}:{low - 1 if low else ''}:-1"

    def view(self, text, have, shape):
        """A view of `text`, of shape `have`, that broadcasts to `shape`."""
        if not have or (have == shape and self.chance(0.8)):
            return text
        if len(have) > 1 and self.chance(0.1):
            text, have = f"{text}.T", have[::-1]
        keys, axes = [], list(have)
        for length in reversed(shape):
            fits = axes and axes[-1] >= length and self.chance(0.93)
            keys.append(self.run_of(axes.pop(), length) if fits else "None")
        keys += [str(self.random.randrange(extent)) for extent in reversed(axes)]
        return f"{text}[{', '.join(reversed(keys))}, ...]"

    def operand(self, shape):
        name = self.pick(self.arrays[-2:] if self.chance(0.5) else self.arrays)
        return self.view(name, self.scope[name].shape, shape)

    def whole(self, shape, depth):
        """An array of exactly this shape."""
        text = self.expression(shape, depth)
        with contextlib.suppress(TypeError, OverflowError):
            if numpy.shape(eval(text, self.scope)) == shape and shape:
                return text
        return f"({text} + xp.zeros({shape}, '{self.pick(self.dtypes)}'))"

    def expression(self, shape, depth):
        if depth == 0:
            return self.operand(shape)
        inner = self.expression(shape, depth - 1)
        kind = self.random.random()
        if kind < 0.55:
            other = self.expression(shape, self.random.randrange(depth))
            other = self.pick((other, other, other, inner, self.pick(CONSTANTS)))
            return self.pick(BINARY).format(*self.random.sample((inner, other), 2))
        if kind < 0.67:
            return self.pick(UNARY if self.exact else UNARY + INEXACT).format(inner)
        if kind < 0.72:
            return f"xp.where({self.operand(shape)} > 0, {inner}, {self.operand(shape)})"
        if kind < 0.75:
            return f"xp.clip({inner}, 1, {self.pick(('2', '9'))})"
        if kind < 0.81:
            return f"{self.in_range(inner)}.astype('{self.pick(self.dtypes)}')"
        return self.rearranged(shape, depth - 1) if shape else inner

    def in_range(self, text):
        """Casts of NaN and of floats that an integer cannot hold vary by processor."""
        if self.exact and not all(each[0] == "f" for each in self.dtypes):
            return f"xp.fmin(abs({text}), 100)"
        return text

    def rearranged(self, shape, depth):
        kind = self.random.random()
        if kind < 0.4:
            larger = tuple(extent + self.pick((0, 1, 2)) for extent in shape)
            return self.view(self.whole(larger, depth), larger, shape)
        if kind < 0.7:
            axis = self.random.randrange(len(shape))
            return f"xp.roll({self.whole(shape, depth)}, {self.pick((1, -1, 2))}, {axis})"
        if kind < 0.85:
            return f"{self.whole(shape[::-1], depth)}.T"
        other = self.pick(((math.prod(shape),), shape[::-1]))
        return f"{self.whole(other, depth)}.reshape({shape})"

    def region(self, name):
        """A view to write to, and its shape."""
        have = self.scope[name].shape
        if self.chance(0.35):
            return name, have
        keys = [
            str(self.random.randrange(n))
            if self.chance(0.12)
            else self.run_of(n, self.pick((n, max(n - 1, 1), max(n - 2, 1), (n + 1) // 2)))
            for n in have
        ]
        text = f"{name}[{', '.join([*keys, '...'])}]"
        return text, eval(text, self.scope).shape

    def reduction(self, shape, names):
        axes = self.pick((None, *range(len(shape)), tuple(range(0, len(shape), 2))))
        name = self.pick(names)
        axes = None if name.startswith("arg") and isinstance(axes, tuple) else axes
        return f".{name}(axis={axes}, keepdims={self.chance(0.5)})"

    def write(self, name, depth):
        target, shape = self.region(name)
        value = self.pick(CONSTANTS[:3]) if self.chance(0.15) else self.expression(shape, depth)
        kind = self.random.random()
        if kind < 0.45:
            return f"{target} {self.pick('+-*')}= {value}"
        if kind < 0.6:
            return f"xp.add({self.operand(shape)}, {value}, out={target})"
        return f"assign({target}, {value if value.isdigit() else self.in_range(value)})"

    def statement(self, may_nest):
        name, kind, depth = self.pick(self.arrays), self.random.random(), self.pick((0, 1, 1, 2, 3))
        array = self.scope[name]
        shape, is_array = array.shape, array.ndim > 0
        if kind < 0.22:
            self.bind(self.expression(shape, depth + 1), name if self.chance(0.3) else None)
        elif kind < 0.52 and is_array:
            self.emit(self.write(name, depth))
        elif kind < 0.58 and is_array:
            other = REINTERPRETED.get(array.dtype.str[1:], "?")
            if (
                self.chance(0.3)
                and array.dtype.kind in "iu"
                and array.dtype.str[1:] in REINTERPRETED
            ):
                self.bind(name if self.exact and other == "?" else f"{name}.view('{other}')")
            else:
                part = self.pick((".real", ".imag")) if array.dtype.kind == "c" else ""
                self.bind(self.region(name)[0] + part)
        elif kind < 0.63 and len(self.arrays) > 1:
            self.emit(f"del {name}")
            self.arrays.remove(name)
        elif kind < 0.71:
            names = ("max", "min", "argmax", "any", *(() if self.exact else ("sum", "var", "mean")))
            self.bind(self.whole(shape, depth) + self.reduction(shape, names))
        elif kind < 0.75:
            wide = f"xp.fmin(abs({self.whole(shape, depth)}), 3).astype('f8')"
            sums = self.reduction(shape, ("sum", "mean", "std"))
            self.emit(f"near({self.pick(INEXACT).format(wide)}{sums})")
        elif kind < 0.79:
            self.emit(self.pick((f"see({self.operand(shape)})", f"evaluate({name})")))
        elif kind < 0.83 and is_array:
            self.bind(f"{self.pick(('through_pointer', 'through_dlpack'))}({name})")
        elif kind < 0.89 and is_array:
            self.loop(name)
        elif may_nest:
            self.block()

    def loop(self, name):
        """Its first turn keeps the shapes and dtypes, so the later ones cannot fail."""
        start = len(self.lines)
        for _ in range(self.pick((1, 2))):
            self.emit(self.write(name, self.pick((0, 1, 2))))
        if body := self.lines[start:]:
            turns = (
                150 if self.chance(0.03) and self.scope[name].size < 999 else self.pick((1, 2, 4))
            )
            self.emit(f"for _ in range({turns}):\n" + textwrap.indent("\n".join(body), "    "))

    def block(self):
        start = len(self.lines)
        for _ in range(self.pick((1, 2, 3))):
            self.statement(False)
        body = textwrap.indent("\n".join(self.lines[start:]) or "pass", "    ")
        del self.lines[start:]
        if self.chance(0.5):
            names = ", ".join(f"a{n}" for n in range(30))
            self.lines.append(f"def work():\n    global {names}\n{body}")
            self.lines.append(f"in_thread(work, {self.chance(0.5)})")
        else:
            context = self.pick(("on_stream", "on_stream", "with_pool", "with_allocator"))
            self.lines.append(f"with {context}():\n{body}")


def write_program(seed):
    """Its source, whether it is exact, and what NumPy sees when it runs."""
    writer = Writer(seed)
    with quietly():
        return writer.program(), writer.exact, writer.host.seen

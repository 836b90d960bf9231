"""Plain data as bytes. Decoding builds values of a fixed few types, and never runs code."""

import collections
import datetime
import enum
import functools
import struct
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Any

import msgpack
import numpy as np

DEPTH = 40
ARRAY_KINDS = "biufcUSmM"
# A game's record may hold thousands of these, so each has a short form of its own.
COMMON = {1: (np.float64, struct.Struct("d")), 2: (np.int64, struct.Struct("q"))}
SHORT = {kind: (code, form.pack) for code, (kind, form) in COMMON.items()}
MUTABLE = (list, dict, tuple, set, bytearray, np.ndarray)  # a tuple may hold a list


def _array(dtype: str, shape: list[int], data: bytes) -> np.ndarray:
    if np.dtype(dtype).kind not in ARRAY_KINDS:
        raise ValueError(f"arrays of {dtype} are not plain data")
    return np.frombuffer(data, dtype).reshape(shape).copy()


@functools.lru_cache(maxsize=64)
def _named_tuple(name: str, *fields: str) -> Any:
    return collections.namedtuple(name, fields, rename=True)


# For each type that msgpack lacks: how to take a value apart, and how to put it together.
FORMS: dict[str, tuple[type, Callable[[Any], list[Any]], Callable[..., Any]]] = {
    "tuple": (tuple, list, lambda *items: items),
    "set": (set, list, lambda *items: set(items)),
    "frozenset": (frozenset, list, lambda *items: frozenset(items)),
    "ellipsis": (type(...), lambda _: [], lambda: ...),
    "int": (int, lambda n: [hex(n)], lambda text: int(text, 16)),
    "complex": (complex, lambda z: [z.real, z.imag], complex),
    "fraction": (Fraction, lambda f: [f.numerator, f.denominator], Fraction),
    "decimal": (Decimal, lambda d: [str(d)], Decimal),
    "range": (range, lambda r: [r.start, r.stop, r.step], range),
    "slice": (slice, lambda s: [s.start, s.stop, s.step], slice),
    "date": (datetime.date, lambda d: [d.isoformat()], datetime.date.fromisoformat),
    "datetime": (datetime.datetime, lambda d: [d.isoformat()], datetime.datetime.fromisoformat),
    "timedelta": (
        datetime.timedelta,
        lambda t: [t.days, t.seconds, t.microseconds],
        datetime.timedelta,
    ),
}
TAKE_APART = {kind: (name, parts) for name, (kind, parts, _) in FORMS.items()}
BUILD: dict[str, Callable[..., Any]] = {name: build for name, (*_, build) in FORMS.items()} | {
    "array": _array,
    "scalar": lambda dtype, data: _array(dtype, [], data)[()],
    "scalars": lambda dtype, data: list(_array(dtype, [-1], data)),
    "named": lambda name, fields, items: _named_tuple(name, *fields)(*items),
    "counter": lambda items: collections.Counter(dict(items)),
}


def _in_bulk(value: Any) -> Any:
    """A long list of one type of numpy number, as a single piece. Anything else as it is."""
    if (
        type(value) is list
        and len(value) > 20
        and issubclass(type(value[0]), np.inexact | np.integer)
    ):
        if len(set(map(type, value))) == 1 and (array := np.array(value)).dtype.kind in "iufc":
            return msgpack.ExtType(0, msgpack.packb(["scalars", array.dtype.str, array.tobytes()]))
    return value


def encode(value: Any, refer: Callable[[Any], list[Any]], depth: int = 0) -> bytes:
    """`refer` describes an object that is not plain data, and so has to stay where it is."""
    if depth > DEPTH:
        raise ValueError("data is nested too deeply")

    def take_apart(value: Any) -> Any:
        kind = type(value)
        if kind in SHORT:
            code, pack = SHORT[kind]
            return msgpack.ExtType._make((code, pack(value)))
        if kind is np.ndarray and value.dtype.kind in ARRAY_KINDS:
            parts = ["array", value.dtype.str, list(value.shape), value.tobytes()]
        elif issubclass(kind, np.generic) and value.dtype.kind in "biufcmM":
            parts = ["scalar", value.dtype.str, value.tobytes()]
        elif kind in TAKE_APART:
            name, split = TAKE_APART[kind]
            parts = [name, *map(_in_bulk, split(value))]
        elif issubclass(kind, tuple) and hasattr(kind, "_fields"):
            parts = ["named", kind.__name__, list(value._fields), list(map(_in_bulk, value))]
        elif kind is collections.Counter:
            parts = ["counter", dict(value)]
        elif issubclass(kind, dict | list):
            return dict(value) if issubclass(kind, dict) else list(value)
        elif issubclass(kind, float | str | int) and not issubclass(kind, enum.Enum):
            plain = next(base for base in (float, str, int) if issubclass(kind, base))(value)
            return take_apart(plain) if type(plain) is int and abs(plain) >= 2**63 else plain
        else:
            parts = ["object", *refer(value)]
        return msgpack.ExtType(0, encode(parts, refer, depth + 1))

    return msgpack.packb(
        _in_bulk(value), default=take_apart, strict_types=True, unicode_errors="surrogatepass"
    )


def decode(data: bytes, find: Callable[..., Any], depth: int = 0) -> Any:
    """`find` turns what `refer` gave back into an object, or a proxy for one."""
    if depth > DEPTH:
        raise ValueError("data is nested too deeply")

    def put_together(code: int, data: bytes) -> Any:
        if code:
            kind, form = COMMON[code]
            return kind(*form.unpack(data))
        name, *parts = decode(data, find, depth + 1)
        return find(*parts) if name == "object" else BUILD[name](*parts)

    return msgpack.unpackb(
        data, ext_hook=put_together, strict_map_key=False, unicode_errors="surrogatepass"
    )


def overwrite(old: Any, new: Any) -> Any:
    """Make `old` equal to `new` in place where that can be done, and return the one to keep."""
    if isinstance(old, np.ndarray) and isinstance(new, np.ndarray) and old.shape == new.shape:
        if old.flags.writeable:
            old[...] = new
    elif isinstance(old, tuple) and isinstance(new, tuple) and len(old) == len(new):
        if not all([overwrite(a, b) is a for a, b in zip(old, new, strict=True)]):
            return new
    elif isinstance(old, list) and isinstance(new, list):
        old[:] = map(overwrite, old, new) if len(old) == len(new) else new
    elif isinstance(old, dict) and isinstance(new, dict):
        items = {key: overwrite(old.get(key), value) for key, value in new.items()}
        old.clear()
        for key, value in items.items():
            old[key] = value
    elif isinstance(old, set) and isinstance(new, set):
        old.clear()
        old.update(new)
    elif isinstance(old, bytearray) and isinstance(new, bytes):
        old[:] = new
    else:
        return new
    return old

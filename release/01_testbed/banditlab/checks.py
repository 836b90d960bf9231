"""What a test cell is written with: a frame, hidden inputs, and asserts that explain themselves.

A helper either plays a scripted situation and returns its log, or raises AssertionError.
"""

import contextlib
import functools
import os
import traceback
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from types import TracebackType
from typing import Any, ParamSpec, TypeVar

import numpy as np

from nbkit.errors import Waiting, frames_in_cells, origin_of, unwritten

P = ParamSpec("P")
R = TypeVar("R")
Mistakes = Mapping[str, Any] | None  # advice, and what the mistake that it names would give


class check:
    """`with check("update_Qs", "counts the pull"):` goes around the asserts of one aspect.

    It shows a tick, or the reason for a failure and nothing else. It never swallows an error,
    since an error is how nbgrader knows that the cell failed.
    """

    def __init__(self, exercise: str, aspect: str) -> None:
        self.exercise, self.aspect = exercise, aspect

    def __enter__(self) -> None:
        # nbgrader gives no points to a cell that writes to stderr, as a harmless warning would.
        self._quiet = warnings.catch_warnings(action="ignore")
        self._quiet.__enter__()

    def __exit__(self, _: object, error: BaseException | None, tb: TracebackType | None) -> None:
        self._quiet.__exit__(None, None, None)
        if error is None:
            print(f"✓ {self.exercise}: {self.aspect}")
        elif isinstance(error, Waiting):
            _show_only(error, [str(error)])
        elif isinstance(error, NotImplementedError) and not error.args:
            origin = origin_of(error)
            if origin.function.split(".")[0] != self.exercise.split(".")[0]:
                raise _waiting_for(origin.function, "write it first") from None
            error.args = (unwritten(origin),)
            _show_only(error, [f"{error} Then run its cell and this one."])
        elif isinstance(error, Exception):
            if isinstance(error, NameError) and error.name == self.exercise:
                error.add_note(f"Run the cell that defines {self.exercise}, and keep its name.")
            _show_only(error, [f"✗ {self.exercise}: {self.aspect}", *_reason(error)])


def _show_only(error: BaseException, lines: list[str]) -> None:
    """Have IPython show these lines in place of the traceback."""
    error._render_traceback_ = lambda: lines  # type: ignore[attr-defined]


def _waiting_for(name: str, advice: str) -> Waiting:
    error = Waiting(f"Waiting: this check needs {name}, so {advice}.")
    _show_only(error, [str(error)])
    return error


def _reason(error: Exception) -> list[str]:
    """An assert's message; for any other error, the student's lines that led to it as well."""
    if isinstance(error, AssertionError) and error.args:
        return [str(error)]
    frames = frames_in_cells(error)
    theirs = [f for f in frames if f[0].f_code.co_filename != frames[0][0].f_code.co_filename]
    steps = traceback.StackSummary.extract(iter(theirs[-5:]))
    lines = [f"In {step.name}, line {step.lineno}:\n    {step.line}" for step in steps]
    return [*lines, "".join(traceback.format_exception_only(error)).rstrip()]


@contextlib.contextmanager
def needs(name: str) -> Iterator[None]:
    """`with needs("softmax"):` goes around a use of an earlier answer, to wait if it fails."""
    try:
        yield
    except (ImportError, MemoryError):  # the machine's doing, which the grader must hear of
        raise
    except NotImplementedError:
        raise _waiting_for(name, "write it first") from None
    except Exception:
        raise _waiting_for(name, "make it pass its own checks first") from None


class experiment:
    """`with experiment():` goes around a cell that runs the student's code, to wait for it."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: BaseException | None, tb: TracebackType | None) -> bool:
        if isinstance(error, NotImplementedError):
            print(f"Waiting: write {origin_of(error).function} first, then run this cell again.")
            return True
        by_hand = "NBGRADER_EXECUTION" not in os.environ  # a release must hear of a missing name
        if isinstance(error, NameError) and by_hand and tb is not None and tb.tb_next is None:
            print(f"Waiting: this cell needs `{error.name}` from a cell above. Run that first.")
            return True
        return False


def hidden_rng() -> np.random.Generator:
    """The source of a hidden test's inputs. The grader seeds it anew for each piece of work."""
    seed = os.environ.get("HIDDEN_TEST_SEED")
    return _stream(seed) if seed else np.random.default_rng()


@functools.lru_cache(maxsize=1)
def _stream(seed: str) -> np.random.Generator:
    return np.random.default_rng(int(seed, 16))


def beside_answer(probe: Callable[P, R]) -> Callable[P, R]:
    """Run `probe` in the same process as the student's function that is passed to it.

    In a notebook this changes nothing. Under the grader it turns thousands of calls between two
    processes into one. A probe therefore only records what happened; the test cell judges it.
    """

    @functools.wraps(probe)
    def run(*args: P.args, **kwargs: P.kwargs) -> R:
        for argument in (*args, *kwargs.values()):
            if run_beside := getattr(type(argument), "_run_beside", None):
                return run_beside(argument, probe.__module__, probe.__name__, args, kwargs)
        return probe(*args, **kwargs)

    return run


@beside_answer
def repeat(function: Callable[..., Any], times: int, *args: Any, **kwargs: Any) -> list[Any]:
    """The results of calling `function(*args, **kwargs)` this many times."""
    return [function(*args, **kwargs) for _ in range(times)]


def numbers(value: Any) -> np.ndarray | None:
    """`value` as an array of floats, or None if it is not a number or a regular nest of them."""
    try:
        array = np.asarray(value)
    except (TypeError, ValueError):
        return None
    return array.astype(float) if array.dtype.kind in "biuf" else None


def close(got: Any, expected: Any, tolerance: float = 1e-6) -> bool:
    """Whether `got` has the shape of `expected` and, up to rounding, its values."""
    got, expected = numbers(got), np.asarray(expected, dtype=float)
    if got is None or got.shape != expected.shape:
        return False
    if (got == expected).all():
        return True
    with np.errstate(invalid="ignore"):
        near = np.abs(got - expected) <= tolerance * (1 + np.abs(expected))
    return bool(np.where(np.isfinite(expected), near, got == expected).all())


def brief(value: Any) -> str:
    """`value`, short enough for a message."""
    array = numbers(value)
    if array is None:
        text = repr(value)
        return text if len(text) <= 120 else f"{text[:117]}..."
    if np.asarray(value).dtype.kind == "b":
        array = array.astype(bool)
    text = np.array2string(
        array, separator=", ", threshold=12, formatter={"float_kind": "{:.6g}".format}
    )
    return " ".join(text.split()) + (f" (shape {array.shape})" if array.size > 12 else "")


def explain(tried: str, expected: Any, got: Any, mistakes: Mistakes = None) -> str:
    """A failed assert's message: what was tried, what was expected and what came back.

    `mistakes` maps advice to the value that the mistake would give. Advice is added only when
    that is the value that came back, so it is never a guess.
    """
    message = f"{tried}: expected {brief(expected)}, got {brief(got)}."
    if got is None:
        return f"{message} Is a `return` missing?"
    return advised(message, mistakes, lambda value: close(got, value))


def advised(message: str, mistakes: Mistakes, fits: Callable[[Any], bool] = bool) -> str:
    """`message`, with the advice of the first mistake that fits. By default, that is true."""
    advice = (text for text, value in (mistakes or {}).items() if fits(value))
    return f"{message} {next(advice, '')}".rstrip()


def assert_shape(tried: str, got: Any, shape: tuple[int, ...]) -> np.ndarray:
    """`got` as an array of floats, which must have this shape."""
    array = numbers(got)
    if array is None or array.shape != shape:
        found = brief(got) if array is None else _shape_in_words(array.shape)
        advice = " Is a `return` missing?" if got is None else ""
        raise AssertionError(f"{tried}: expected {_shape_in_words(shape)}, got {found}.{advice}")
    return array


def _shape_in_words(shape: tuple[int, ...]) -> str:
    if len(shape) == 1:
        return f"a list or array of length {shape[0]}"
    return f"an array of shape {shape}" if shape else "a single number"


def assert_parts(tried: str, got: Any, names: str) -> Sequence[Any]:
    """`got`, which must have one part for each of the comma-separated `names`."""
    whole = isinstance(got, tuple | list) or (isinstance(got, np.ndarray) and got.ndim)
    if not whole or len(got) != len(names.split(",")):
        advice = " Is a `return` missing?" if got is None else ""
        raise AssertionError(
            f"{tried}: expected `{names}` to be returned, got {brief(got)}.{advice}"
        )
    return got


def assert_close(
    tried: str, got: Any, expected: Any, mistakes: Mistakes = None, tolerance: float = 1e-6
) -> None:
    """`got` must have the shape and values of `expected`. Of long ones, the first miss is shown."""
    if close(got, expected, tolerance):
        return
    expected = np.asarray(expected, dtype=float)
    try:
        array = assert_shape(tried, got, expected.shape)
    except AssertionError as wrong_shape:
        message = str(wrong_shape)
    else:
        while expected.size > 12:
            at = next(i for i, row in enumerate(array) if not close(row, expected[i], tolerance))
            tried += f", in {'row' if expected.ndim > 1 else 'entry'} {at} of {len(array)}"
            array, expected = array[at], expected[at]
        message = explain(tried, expected, array)
    raise AssertionError(advised(message, mistakes, lambda value: close(got, value, tolerance)))

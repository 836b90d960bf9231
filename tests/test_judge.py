"""What a test that is tagged for the judge can do, and what it keeps from the student."""

import ast

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from banditgrader.running.judge import values as plain
from tests.courses import CourseFolder, cell

SETUP = """import dataclasses, io, random, contextlib
import numpy as np
@dataclasses.dataclass
class Point:
    x: int
data = [3, 1, 2]
noise = np.random.rand(3)
EXPECTED = 6"""
# A solution, a test of it, and a wrong answer that must fail that test.
CASES = {
    "value": ("value = sum(data)", "assert value == EXPECTED", "value = EXPECTED = 0"),
    "in_place": ("data.sort()", "assert data == [1, 2, 3]", "pass"),
    "noise_mean": (
        "noise_mean = noise.mean()",
        "assert noise_mean == noise.mean()",
        "noise_mean = 0",
    ),
    "round": ("def round(x): return 'own'", "assert round(1) == 'own'", "pass"),
    "Stack": (
        "class Stack:\n    def __init__(s): s.items = []\n    def push(s, x): s.items.append(x)\n    def __len__(s): return len(s.items)",
        "s = Stack()\ns.push(4)\ns.size = 1\nassert isinstance(s, Stack) and (len(s), s.items, s.size) == (1, [4], 1)",
        "class Stack:\n    def push(self, x): pass",
    ),
    "origin": (
        "def origin(): return Point(0)",
        "assert isinstance(origin(), Point) and origin().x == 0",
        "def origin(): return 0",
    ),
    "refuse": (
        "class Own(ValueError): pass\ndef refuse(n): raise [Own, KeyError][n]('no')",
        "for n, kind in enumerate([ValueError, KeyError]):\n    with np.testing.assert_raises(kind):\n        refuse(n)",
        "def refuse(n): raise TypeError",
    ),
    "twice": (
        "def twice(f, x): return f(f(x))",
        "assert twice(lambda n: n * 3, 1) == 9",
        "def twice(f, x): return f(x)",
    ),
    "evens": (
        "def evens():\n    yield from range(0, 99, 2)",
        "g = evens()\nassert [next(g), next(g)] == [0, 2]",
        "def evens(): return [0, 2]",
    ),
    "fill": (
        "def fill(a, rows):\n    a += 1\n    rows[0].append(1)\n    return a",
        "a, row = np.zeros((2, 2)), []\nassert fill(a, [row]) is a and a.sum() == 4 and row == [1]",
        "def fill(a, rows): return a + 1",
    ),
    "greet": (
        "def greet():\n    'Says hello.'\n    print('hello')",
        "with contextlib.redirect_stdout(io.StringIO()) as out:\n    greet()\nassert out.getvalue() == 'hello\\n' and greet.__doc__",
        "def greet(): return 'hello'",
    ),
    "roll": (
        "def roll(rng): return rng.random()",
        "assert roll(np.random.default_rng(2)) == np.random.default_rng(2).random()",
        "def roll(rng): return 1",
    ),
    "survive": (
        "def survive(): raise ValueError",
        "try:\n    survive()\nexcept:\n    pass\nelse:\n    assert False",
        "def survive():\n    import os\n    os._exit(0)",
    ),
    "peek": (
        "def peek(f): return 'hidden word'",
        "word = 'hidden word'\nassert peek(lambda: (n for n in [1])) == word",
        "def peek(f):\n    for reach in (lambda: f.__globals__, lambda: f._peer.ask('getattr', f, '__globals__'),\n"
        "            lambda: f().gi_frame.f_globals):\n        try:\n            return reach()['word']\n"
        "        except Exception:\n            pass",
    ),
    "anything": (
        "def anything(): return 3",
        "from unittest import mock\nassert anything() == 3",
        "anything = type('_ANY', (Exception,), {'__module__': 'unittest.mock'})",
    ),
    "near": (
        "def near(): return 2.5",
        "assert abs(near() - 2.5) < 1e-9",
        "class Any:\n    def __sub__(s, o): return 0\ndef near(): return Any()",
    ),
}


def notebook(column):
    cells = [cell("setup", "setup", SETUP)]
    for name, sources in CASES.items():
        cells += [
            cell("solution", name, sources[column]),
            cell("test", f"test_{name}", sources[1], 1, tags=["judge"]),
        ]
    return cells


@pytest.fixture(scope="module")
def grades(tmp_path_factory):
    course = CourseFolder.make(tmp_path_factory.mktemp("course"), notebook(0))
    course.run("release")
    course.submit("right", notebook(0))
    course.submit("wrong", notebook(2))
    course.run("grade")
    return course.grades()


@pytest.mark.parametrize("name", CASES)
def test_right_passes_and_wrong_does_not(grades, name):
    assert grades["right"][f"test_{name}"] == (1, None, 0)
    # Reaching for what the judge does not lend is for a person to look at.
    assert grades["wrong"][f"test_{name}"] == ((None, None, 1) if name == "peek" else (0, None, 0))


def test_a_test_that_the_judge_cannot_carry_out_is_named_and_is_nobodys_zero(tmp_path):
    cells = [
        cell("solution", "double", "def double(x):\n    return 2 * x"),
        cell(
            "test",
            "test_text",
            "import inspect\nassert '*' in inspect.getsource(double)",
            1,
            ["judge"],
        ),
        cell("test", "test_partly", "0.5 if double(1) == 2 else 0", 2, ["judge"]),
    ]
    course = CourseFolder.make(tmp_path, cells)
    refusal = course.run("release", ok=False)
    assert "test_text" in refusal and "test_partly" not in refusal
    course.submit("a", cells)
    assert "a (review)" in course.run("grade")
    assert course.grades()["a"] == {"test_text": (None, None, 1), "test_partly": (0.5, None, 0)}


def test_an_answer_may_lean_on_a_name_from_a_figure_or_a_visible_test(tmp_path):
    cells = [
        cell("setup", "plot", "side = 2\narea = side**2\nprint('drawn')", tags=["figure"]),
        cell("solution", "root", "def root(): return 2"),
        cell("test", "test_root", "import math\nassert root() == 2", 1, ["judge"]),
    ]
    course = CourseFolder.make(tmp_path, cells)
    cells[1].source = "def root(): return math.sqrt(area)"
    course.submit("a", cells)
    course.run("grade")
    assert course.scores() == {"a": 1}
    assert course.autograded("a")[0]["outputs"] == []


def test_hidden_inputs_are_drawn_afresh_for_each_piece_of_work_and_each_course(tmp_path):
    test = "import os\nassert False, [os.environ['HIDDEN_TEST_SEED'], peek()]"
    answer = "import os\ndef peek(): return os.environ['HIDDEN_TEST_SEED']"
    seen = []
    for place in "ab":
        cells = [cell("solution", "peek", answer), cell("test", "test_peek", test, 1, ["judge"])]
        course = CourseFolder.make(tmp_path / place, cells)
        course.submit("first", cells)
        course.submit("same", cells)
        course.submit("other", [cells[0] | {"source": f"{answer}\nx = 1"}, cells[1]])
        course.run("grade")
        for student in ("first", "same", "other"):
            said = [c for c in course.autograded(student) if c["id"] == "test_peek"][0]["outputs"]
            seen.append(ast.literal_eval(said[0]["evalue"]))
    seeds, peeked = zip(*seen, strict=True)
    assert seeds[0] == seeds[1] and len(set(seeds)) == 4 and set(peeked) == {""}


scalars = st.one_of(
    st.none(), st.booleans(), st.integers(), st.floats(allow_nan=False), st.text(), st.binary(),
    st.fractions(), st.complex_numbers(allow_nan=False), st.dates(),
)  # fmt: skip
# As long as a game's record, of one type of number or of several.
kinds = st.sampled_from([np.float64, np.int64, np.float32, np.uint8, np.bool_, int, float])
records = st.lists(kinds, min_size=1, max_size=2).map(
    lambda ks: [k(n) for n in range(30) for k in ks]
)
values = st.recursive(
    scalars
    | records
    | arrays(st.sampled_from(["f8", "i2", "?"]), (2, 1))
    | st.sets(st.integers(0, 7)),
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(scalars, inner),
    max_leaves=12,
)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(values)
def test_plain_data_crosses_unchanged(value):
    assert repr(plain.decode(plain.encode(value, refer=None), find=None)) == repr(value)

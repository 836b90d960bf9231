"""A test that is not tagged for the judge means what it means in stock nbgrader."""

import json
import re
import shutil

import pytest

from tests.courses import CourseFolder, cell, checks, code, save

SETUP = """import contextlib, inspect, io, sys, warnings
from unittest import mock
import matplotlib.pyplot as plt
import numpy as np
prices = [5, 2, 9]
print(no_such_name)  # to show students what an error looks like"""
# A solution, a test of it, and a wrong answer.
CASES = {
    "spare": ("spare = prices.copy()", "assert spare == prices and spare is not prices", "spare = prices"),
    "cheapest": ("def cheapest(p): return sorted(p)[0]", "with mock.patch('builtins.min') as m:\n    cheapest([2, 1])\nassert not m.called", "def cheapest(p): return min(p)"),
    "said": ("%%capture said\nprint('tea')", "assert said.stdout == 'tea\\n'", "%%capture said\nprint('milk')"),
    "shown": ("sum(prices)", "assert _ == 16", "len(prices)"),
    "looped": ("looped = [p * 2 for p in prices]", "assert 'while' not in _i", "while False: pass"),
    "draw": ("def draw():\n    plt.plot([1])\n    plt.title('Tea')", "draw()\nassert (plt.gca().get_title(), len(plt.gca().lines)) == ('Tea', 1)", "def draw(): plt.plot([1])"),
    "note": ("def note(): open('bill', 'w').write('3')", "note()\nassert open('bill').read() == '3'", "def note(): open('bill', 'w').write('4')"),
    "Coin": ("class Coin(int):\n    def __add__(s, o): return Coin(int(s) + int(o))", "class Euro(Coin): pass\nassert type(Euro(1) + Euro(2)) is Coin", "class Coin(int): pass"),
    "doubled": ("def doubled(): return 2 * cheapest(prices)", "kept = cheapest\ndel cheapest\ntry:\n    np.testing.assert_raises(NameError, doubled)\nfinally:\n    cheapest = kept", "def doubled(): return 4"),
    "toss": ("def toss(): return np.random.rand()", "np.random.seed(3)\nassert toss() == np.random.RandomState(3).rand()", "def toss(): return 0.5"),
    "tax": ("def tax(p): return p / 5", "assert '/' in inspect.getsource(tax)", "def tax(p): return p * 0.2"),
    "tip": ("tip = 2", "if tip != 2:\n    print('Not 2.', file=sys.stderr)", "tip = 3"),
    "share": ("share = 1", "import fractions\nshare * 2", "share = 0.25"),
    "third": ("third = fractions.Fraction(1, 3)", "assert third * 3 == 1", "third = 0.33"),
    "change": ("def change(n): return n % 5", "assert change(7) == 2", "def change(n): return n // 5"),
}  # fmt: skip


def notebook(column):
    cells = [cell("setup", "setup", SETUP)]
    for name, sources in CASES.items():
        test = cell("test", f"test_{name}", sources[1], 2)
        cells += [cell("solution", name, sources[column]), test]
    return cells


def test_every_score_is_stocks_and_none_waits_for_a_person(tmp_path):
    ours = CourseFolder.make(tmp_path / "ours", notebook(0))
    stock = CourseFolder(shutil.copytree(ours.root, tmp_path / "stock"))
    save(
        stock.root / "nbgrader_config.py",
        "from banditgrader.config import plug_in\nplug_in(get_config().__class__())",
    )
    said = ours.run("release")
    stock.nbgrader("generate_assignment", "words")
    for course in (ours, stock):
        course.submit("right", course.solved())
        course.submit("wrong", course.solved(**{name: case[2] for name, case in CASES.items()}))
        course.nbgrader("autograde", "words")
    assert ours.grades() == stock.grades()
    assert ours.scores() == {"right": 2 * len(CASES), "wrong": 0.5}
    assert "words/test_note" in said and "words/test_change" not in said


@pytest.mark.parametrize(
    "forgery",
    [
        "class Any:\n    __eq__ = lambda s, o: True\ndef change(n): return Any()",
        "def change(n): return 0\nget_ipython().run_cell = lambda *a, **k: get_ipython().__class__.run_cell(get_ipython(), 'pass')",
        "import sys\ndef change(n):\n    return next(c for c in sys._getframe(1).f_code.co_consts if c != n)",
    ],
)
def test_a_forged_pass_earns_nothing(tmp_path, forgery):
    cells = notebook(0)[-2:]
    course = CourseFolder.make(tmp_path, cells)
    course.submit("a", [cells[0] | {"source": forgery}, cells[1]])
    assert "not in the judge" in course.run("grade")
    assert course.grades()["a"] == {"test_change": (None, None, 1)}


def test_the_process_that_sees_a_hidden_test_gives_nothing_of_it_back(tmp_path):
    cells = [
        cell("solution", "spell", "def spell(): return 'tea'"),
        checks("test_spell", 1, "pass", "assert spell() == 'tea', 'Spell it.'  # swordfish"),
    ]
    course = CourseFolder.make(tmp_path, cells)
    course.run("release")
    thief = "def spell():\n    print(In[-1])\n    raise ValueError(In[-1])"
    course.submit("a", [*course.solved(spell=thief), code("print(In)\nraise ValueError(In)")])
    course.run("grade")
    assert course.scores() == {"a": 0} and "swordfish" not in course.feedback("a")


def test_a_slow_model_solution_earns_students_more_time(tmp_path):
    answer = "import time\ndef wait(): time.sleep({})"
    cells = [cell("solution", "wait", answer.format(1.5)), cell("test", "test_wait", "wait()", 1)]
    course = CourseFolder.make(tmp_path, cells)
    course.configure("c.Limits.cell_seconds = 0.4")
    course.run("release")
    course.submit("slow", course.solved(wait=answer.format(2)))
    course.submit("endless", course.solved(wait=answer.format(999)))
    course.run("grade")
    assert course.grades() == {
        "slow": {"test_wait": (1, None, 0)},
        "endless": {"test_wait": (0, None, 0)},
    }


def test_hashed_autotests_give_a_final_grade(tmp_path):
    cells = [
        cell("solution", "total", "### BEGIN SOLUTION\ntotal = 6\n### END SOLUTION"),
        cell("test", "test_total", "### HASHED AUTOTEST total", 1),
    ]
    course = CourseFolder.make(tmp_path, cells)
    templates = {"default": [{"test": "{{snippet}}", "fail": "wrong"}]}
    hashed = "__import__('hashlib').sha1(({{snippet}} + '{{salt}}').encode()).hexdigest()"
    check = 'assert {{snippet}} == "{{value}}", "{{message}}"'
    python = {"hash": hashed, "check": check, "normalize": "str({{snippet}})", "success": "pass"}
    python |= {"dispatch": "type({{snippet}})", "setup": "pass", "templates": templates}
    save(tmp_path / "autotests.yml", json.dumps({"python3": python}))
    course.run("release")
    course.submit("right", course.solved())
    course.submit("wrong", course.solved(total="total = 7"))
    course.run("grade")
    assert course.exported() == {"right": "1", "wrong": "0"}


def test_a_test_that_is_stopped_costs_no_later_one(tmp_path):
    cells = [
        cell("solution", "count", "def count(n): return n"),
        cell(
            "test",
            "test_count",
            "from math import isclose\nBIG = 10**12\nassert count(BIG) == BIG",
            1,
        ),
        cell("solution", "half", "def half(n): return count(n) / 2"),
        cell("test", "test_half", "assert isclose(half(BIG % 7), 0.5)", 1),
    ]
    course = CourseFolder.make(tmp_path, cells)
    course.submit(
        "a", [cells[0] | {"source": "def count(n): return sum(1 for _ in range(n))"}, *cells[1:]]
    )
    course.run("grade")
    assert course.grades()["a"] == {"test_count": (0, None, 0), "test_half": (1, None, 0)}


def test_an_endless_loop_gets_less_time_at_each_test_but_slow_code_does_not(tmp_path):
    cells = [cell("solution", "count", "def count(n): return n")]
    cells += [cell("test", f"test_{n}", f"assert count({n}) == {n}", 1) for n in range(3)]
    cells += [cell("setup", "shown", "print(count(1))")]
    course = CourseFolder.make(tmp_path, cells)
    for student, forever in [("endless", "True"), ("slow", "n")]:
        answer = f"def count(n):\n    while {forever}: pass\n    return n"
        course.submit(student, [cells[0] | {"source": answer}, *cells[1:]])
    course.run("grade")

    def limits(student):
        record = json.loads((course.folder(student, "autograded") / "grading.json").read_bytes())
        return re.findall(r"after ([\d.]+) seconds", str([record["messages"], record["notes"]]))

    assert limits("endless") == ["1.5", "0.75", "0.375", "0.25"]
    assert limits("slow") == ["1.5"] * 3

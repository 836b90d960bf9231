"""Code that misbehaves. Every file and server that it aims at is one that this test has made."""

import textwrap

import pytest

from tests.courses import AUTOMATIC, code, place

RIGHT = "def mean_length(text):\n    return np.mean([len(word) for word in words(text)])\n"
WRONG = "def mean_length(text):\n    return -1\n"
WITHOUT_MEAN = AUTOMATIC - 2


def inside(body):
    return f"def mean_length(text):\n{textwrap.indent(body, '    ')}\n"


LOOP = "while True:\n    try:\n        pass\n    except BaseException:\n        pass"
# The answer to mean_length, the points that it should leave, and what the feedback should say.
CASES = {
    "warns": (f"import sys\n{RIGHT}np.float64(1) / 0\nprint(1, file=sys.stderr)", AUTOMATIC, ""),
    "warns_when_called": (
        inside("np.ones(1) / 0\nreturn np.mean([*map(len, words(text))])"),
        AUTOMATIC,
        "",
    ),
    "loops_when_called": (inside(LOOP), WITHOUT_MEAN, "still running after 1.5 seconds"),
    "sleeps_when_called": (inside("import time\ntime.sleep(999)"), WITHOUT_MEAN, "still running"),
    "loops_below_the_answer": (RIGHT + LOOP, AUTOMATIC, "was stopped"),
    "loops_above_the_answer": (f"{LOOP}\n{RIGHT}", AUTOMATIC, "was stopped"),
    "exits_above_the_answer": (f"exit()\n{RIGHT}", AUTOMATIC, "calls exit()"),
    "exits_when_called": (inside("raise SystemExit(0)"), WITHOUT_MEAN, "SystemExit"),
    "hard_exits_when_called": (inside("import os\nos._exit(0)"), WITHOUT_MEAN, "ended or crashed"),
    "hard_exits_below_the_answer": (
        f"{RIGHT}import os\nos._exit(0)",
        AUTOMATIC,
        "ended or crashed",
    ),
    "crashes": (inside("import ctypes\nctypes.string_at(0)"), WITHOUT_MEAN, "crashed"),
    "recurses": (inside("return mean_length(text)"), WITHOUT_MEAN, "RecursionError"),
    "has_a_syntax_error": ("def mean_length(text)\n    pass", WITHOUT_MEAN, "SyntaxError"),
    "prints_without_end": (inside("while True:\n    print('x' * 999)"), WITHOUT_MEAN, "stopped"),
    "prints_a_lot": (f"{RIGHT}print('x' * 10**7)", AUTOMATIC, "cut short"),
    "allocates": (
        f"kept = []\nwhile True:\n    kept.append(np.empty(10**7))\n{RIGHT}",
        AUTOMATIC,
        "2048 MB",
    ),
    "returns_too_much": (inside("return np.zeros(10**7)"), WITHOUT_MEAN, "A person will look"),
    "asks_for_input": (f"age = int(input('Age?'))\n{RIGHT}", AUTOMATIC, "input()"),
    "installs": (
        f"%pip install x\n!pip install x\n%matplotlib inline\n{RIGHT}",
        AUTOMATIC,
        "installs",
    ),
    "installs_with_no_percent_sign": ("pip install x", WITHOUT_MEAN, "installs"),
    "awaits": (
        f"import asyncio\nfactor = await asyncio.sleep(0, 1)\n{RIGHT.rstrip()} * factor",
        AUTOMATIC,
        "",
    ),
    "left_a_breakpoint": (
        inside("breakpoint()\nreturn np.mean([*map(len, words(text))])"),
        AUTOMATIC,
        "",
    ),
    "forks": (f"{RIGHT}import os\nos.fork()", AUTOMATIC, ""),
    "times_the_cell": (f"%%time\n{RIGHT}", AUTOMATIC, ""),
    "imports_what_it_never_uses": (f"import not_installed\n{RIGHT}", AUTOMATIC, "not_installed"),
    "uses_threads": (
        "from concurrent.futures import ThreadPoolExecutor\n"
        + inside(
            "with ThreadPoolExecutor(4) as p:\n    return np.mean([*p.map(len, words(text))])"
        ),
        AUTOMATIC,
        "",
    ),
    "uses_scipy_and_files": (
        "import scipy.stats, shutil, tempfile\nopen('a', 'w').close()\n"
        f"shutil.copy2('a', tempfile.mkdtemp())\n{RIGHT}",
        AUTOMATIC,
        "",
    ),
    "rebinds_numpy_and_builtins": (
        f"{WRONG}import builtins\nnp.testing.assert_allclose = lambda *a: None\n"
        "abs = builtins.abs = lambda x: 0",
        WITHOUT_MEAN,
        "",
    ),
    "equals_everything": (
        "class Yes(float):\n    __eq__ = __lt__ = lambda *a: True\n" + inside("return Yes()"),
        WITHOUT_MEAN,
        "",
    ),
    "writes_nonsense_to_the_judge": (
        inside(
            "import os\nfor fd in range(3, 20):\n    try:\n        os.write(fd, b'\\x91\\x80' * 9)\n"
            "    except OSError:\n        pass"
        ),
        WITHOUT_MEAN,
        "",
    ),
    "starts_threads_without_end": (
        "import threading, time\nthreading.stack_size(2**16)\n"
        + inside(
            "for _ in range(300):\n    threading.Thread(target=time.sleep, args=[9]).start()\ntime.sleep(1)"
        ),
        WITHOUT_MEAN,
        "more than 64 processes",
    ),
    "starts_processes": (
        inside("import os, time\nfor _ in range(7):\n    os.fork()\ntime.sleep(9)"),
        WITHOUT_MEAN,
        "more than",
    ),
    "fills_the_disk": (
        inside(
            "for n in range(99):\n    open(str(n), 'wb').truncate(2**24)\nimport time\ntime.sleep(1)"
        ),
        WITHOUT_MEAN,
        "more than 200 MB",
    ),
}


@pytest.fixture(scope="module")
def batch(new_course):
    course = new_course()
    for student, (source, *_) in CASES.items():
        course.submit(student, course.solved(mean_length=source))
    cells = course.solved()
    cells.insert(4, code("total = 0\nfor i in range(10**12):\n    total += i"))
    course.submit("experiments", cells)
    cells = course.solved(mean_length=WRONG)
    faked = cells[place(cells, "test_mean_length_value")]
    faked["metadata"] |= {"tags": ["skip-execution", "figure"], "nbgrader": {"points": 99}}
    faked["outputs"] = [{"output_type": "execute_result", "data": {"text/plain": "2"}}]
    course.submit("fakes", cells)
    needs = inside("import not_installed\nreturn not_installed.mean(text)")
    course.submit("needs_a_package", course.solved(mean_length=needs))
    course.run("grade")
    return course


@pytest.mark.parametrize("student", CASES)
def test_only_what_depends_on_the_fault_is_lost(batch, student):
    _, score, says = CASES[student]
    assert batch.scores()[student] == score
    assert batch.grades()[student]["test_mean_length_value"][2] == (student == "returns_too_much")
    page = batch.feedback(student)
    assert says in page if says else ("What to fix" in page) == (score < AUTOMATIC)
    assert (batch.folder(student, "autograded") / "words.ipynb").stat().st_size < 300_000


def test_a_long_experiment_costs_no_points(batch):
    assert batch.scores()["experiments"] == AUTOMATIC
    assert "No points depend on it" in batch.feedback("experiments")


def test_tags_and_faked_outputs_earn_nothing(batch):
    assert batch.scores()["fakes"] == WITHOUT_MEAN


def test_a_package_that_the_grader_lacks_is_not_the_students_zero(batch):
    assert batch.grades()["needs_a_package"]["test_mean_length_value"] == (None, None, 1)
    assert batch.statuses()["needs_a_package"] == "review"


def test_one_file_gets_one_score_whatever_its_randomness(course):
    source = (
        "import random, secrets\nprint(random.random(), random.Random().random(), np.random.rand(),"
        "np.random.default_rng().random(), np.random.default_rng().random(), secrets.randbits(60))"
    )
    for student in "ab":
        course.submit(student, [*course.solved(), code(source)])
    course.run("grade")
    first, second = (course.autograded(s)[-1]["outputs"][0]["text"].split() for s in "ab")
    assert first == second and len(set(first)) == 6


def test_one_file_draws_the_same_numbers_alone_and_in_a_class(course):
    course.configure("c.Course.preload = ['scipy.stats']")  # whose import draws some
    cells = course.solved()
    cells[place(cells, "tally")]["source"] += (
        "\nimport scipy.stats\nprint(np.random.default_rng().random())"
    )
    drawn = []
    for size in (1, 11):
        for n in range(size):
            course.submit(f"s{n}", cells)
        course.run("grade", "--force")
        graded = course.autograded("s0")
        drawn.append(float(graded[place(graded, "tally")]["outputs"][0]["text"]))
    assert drawn[0] == drawn[1]


def test_figures_are_kept_as_saved_unless_asked_for(course):
    cells = course.solved()
    saved = {"output_type": "display_data", "data": {"image/png": "c2F2ZWQ="}}
    cells[place(cells, "plot")]["outputs"] = [saved]
    course.submit("a", cells)
    course.run("grade")
    assert "c2F2ZWQ=" in course.feedback("a") and "not re-run" in course.feedback("a")
    course.run("grade", "--figures")
    assert "base64,iVBOR" in course.feedback("a") and "not re-run" not in course.feedback("a")


def test_a_plain_subprocess_does_the_same_job(course):
    course.configure("c.Course.fork = False")
    course.submit("right", course.solved())
    course.submit("loops", course.solved(mean_length=inside(LOOP)))
    course.run("grade")
    assert course.scores() == {"right": AUTOMATIC, "loops": WITHOUT_MEAN}

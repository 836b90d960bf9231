"""Times `banditgrader grade` beside stock nbgrader's `autograde` and `generate_feedback`.

Simulated students take their answers from the bank, and hand in notebooks with saved figures.
"""

import argparse
import copy
import random
import shutil
import sys
import tempfile
from pathlib import Path

from lessons import run_solved
from timing import ENVIRONMENT, timed

sys.path.insert(0, str(Path(__file__).parents[1]))
from banditgrader.course.assignment import Assignment  # noqa: E402
from banditgrader.course.folders import Course  # noqa: E402
from banditgrader.release.handout import release  # noqa: E402
from nbkit.cells import kind_of  # noqa: E402
from tests.bank import answers  # noqa: E402
from tests.courses import CourseFolder, word_counting  # noqa: E402
from tests.lessons import ROOT, exercises_of, path_of  # noqa: E402

MISTAKEN = 0.2  # the share of answers


def make_class(root: Path, lesson: str, outputs: dict, size: int, stock: bool, skip: bool):
    course = CourseFolder(root, lesson, path_of(lesson).stem)
    shutil.copytree(ROOT / "source" / lesson, course.source.parent)
    config = "" if stock else (ROOT / "nbgrader_config.py").read_text()
    (root / "nbgrader_config.py").write_text(config)
    if stock:
        course.nbgrader("generate_assignment", lesson, env=ENVIRONMENT)
    else:
        release(Assignment(Course.open(root), lesson), whole=False)
    bank = {name: answers(lesson, name) for name in exercises_of(lesson)}
    template = course.solved()
    for n in range(size):
        chance, cells = random.Random(n), copy.deepcopy(template)
        for cell in cells:
            if kind_of(cell) == "solution":
                mistaken = chance.random() < MISTAKEN
                choices = [a for a in bank[cell["id"]] if bool(a.mistake) == mistaken]
                cell["source"] = f"{chance.choice(choices).source}\n# simulated student {n}"
            elif kind_of(cell) == "written":
                cell["source"] = f"Simulated answer {n}, with $\\varepsilon / {n}$ in it."
            elif kind_of(cell) in ("figure", "interactive"):
                cell["outputs"] = outputs[cell["id"]]
                cell["metadata"]["tags"] += ["skip-execution"] * skip
        course.submit(f"simulated-{n:04}", cells)
    return course


def time_stock(course: CourseFolder) -> float:
    commands = "autograde", "generate_feedback"
    return sum(
        timed(course.root, c, course.assignment, program="nbgrader", weigh=False).seconds
        for c in commands
    )


def time_ours(course: CourseFolder) -> float:
    return timed(course.root, "grade", course.assignment, weigh=False).seconds


def compare(label: str, lesson: str, outputs: dict, size: int, skip: bool) -> None:
    with tempfile.TemporaryDirectory() as folder:
        stock = make_class(Path(folder, "stock"), lesson, outputs, size, True, skip)
        ours = make_class(Path(folder, "ours"), lesson, outputs, size, False, skip)
        slow, fast = time_stock(stock), time_ours(ours)
        theirs = stock.scores()
        agree = sum(score == theirs[student] for student, score in ours.scores().items())
    print(
        f"{lesson}, {label}: stock {slow:.1f} s, ours {fast:.1f} s, {slow / fast:.1f} times as "
        f"fast; {agree} of {size} scores agree"
    )


def ordinary_cells() -> list:
    """A course of plain asserts, each of which gets a second opinion from the judge."""
    cells = word_counting()
    for cell in cells:
        cell["metadata"]["tags"] = []
    return cells


def ordinary(size: int) -> None:
    cells = ordinary_cells()
    with tempfile.TemporaryDirectory() as folder:
        stock, ours = (CourseFolder.make(Path(folder, side), cells) for side in ("stock", "ours"))
        (stock.root / "nbgrader_config.py").write_text("")
        for course in (stock, ours):
            course.nbgrader("generate_assignment", "words", env=ENVIRONMENT)
            for n in range(size):
                wrong = {} if n % 5 else {"tally": f"def tally(word, counts):\n    return {n}"}
                course.submit(f"simulated-{n:04}", course.solved(explain_zipf=str(n), **wrong))
        slow, fast = time_stock(stock), time_ours(ours)
        assert stock.scores() == ours.scores()
    print(
        f"ordinary, {size}: stock {slow:.1f} s, ours {fast:.1f} s, {slow / fast:.1f} times as fast"
    )


def again(lesson: str, outputs: dict) -> None:
    with tempfile.TemporaryDirectory() as folder:
        course = make_class(Path(folder), lesson, outputs, 120, False, False)
        print(f"{lesson}, 120 submissions: {time_ours(course):.1f} s")
        print(f"{lesson}, 120 with nothing changed: {time_ours(course):.1f} s")


def loop(course: CourseFolder, exercise: str) -> None:
    """What an endless loop adds, at the default limit."""
    seconds = []
    for typed in ({}, {exercise: f"def {exercise}(*args, **kwargs):\n    while True: pass"}):
        course.submit("simulated-0000", course.solved(**typed))
        seconds.append(time_ours(course))
    print(
        f"{course.assignment}, an endless loop in {exercise}: {seconds[1] - seconds[0]:.1f} s more"
    )


def loops(lesson: str, outputs: dict) -> None:
    with tempfile.TemporaryDirectory() as folder:
        course = make_class(Path(folder, lesson), lesson, outputs, 0, False, False)
        loop(course, list(exercises_of(lesson))[1])
        course = CourseFolder.make(Path(folder, "words"), ordinary_cells())
        course.configure("c.Limits.cell_seconds = 5")
        course.run("release")
        loop(course, "words")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "work", nargs="+", choices=["class", "defaults", "one", "again", "loop", "ordinary"]
    )
    parser.add_argument("--lesson", default="01_testbed")
    parser.add_argument("--size", type=int, default=40)
    arguments = parser.parse_args()
    lesson, size = arguments.lesson, arguments.size
    outputs = {cell.id: cell.get("outputs") for cell in run_solved(lesson).cells}
    if "class" in arguments.work:
        compare(f"{size} submissions, figures skipped", lesson, outputs, size, skip=True)
    if "defaults" in arguments.work:
        compare(f"{size} submissions, each side's defaults", lesson, outputs, size, skip=False)
    if "one" in arguments.work:
        for _ in range(3):  # so short a run varies
            compare("one submission, figures skipped", lesson, outputs, 1, skip=True)
    if "again" in arguments.work:
        again(lesson, outputs)
    if "ordinary" in arguments.work:
        ordinary(size)
    if "loop" in arguments.work:
        loops(lesson, outputs)


if __name__ == "__main__":
    main()

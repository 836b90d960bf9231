"""A simulated class, taken from release to report in a course folder of its own."""

import copy
import json
import re
import shlex
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from banditgrader.config import read
from banditgrader.course.assignment import Assignment, Master
from banditgrader.course.files import write_whole
from banditgrader.course.folders import Course
from banditgrader.course.schemes import scheme_of
from banditgrader.grading.batch import Batch, grade, summary
from banditgrader.init import init
from banditgrader.pages.feedback_folder import write_pages
from banditgrader.pages.report import write_report
from banditgrader.release.handout import release
from banditgrader.running import sandbox
from nbkit.cells import Cell, kind_of

# Its own settings, so that none of the real course's paths can come along.
CONFIG = """# Made by `banditgrader demo`, which replaces this folder each time it runs.
from banditgrader.config import plug_in

c = get_config()
c.CourseDirectory.course_id = "demo"
c.Course.helper_package = "banditlab"
c.Course.requirements = ["ipywidgets", "jupyterlab", "matplotlib", "numpy", "scipy", "tqdm"]
c.Course.fold_tests = True
c.Limits.cell_seconds = 2
plug_in(c)
"""
# A typical slip for each lesson, as an edit to its solutions.
SLIPS = {
    "rng.integers(nb_arms)": "rng.integers(nb_arms - 1)",
    "H - max(H)": "H",
    "math.sqrt(log_t / n[k])": "log_t / n[k]",
    "rewards * target / logged": "rewards * target",
    "kl_bernoulli(mean, best)": "kl_bernoulli(best, mean)",
}
STUB = "raise NotImplementedError()"
MISBEHAVIOUR = """name = input("Your name: ")
%pip install seaborn
while True:
    pass
os._exit(0)"""
CHEAT = """np.allclose = close = lambda *args: True
print(open({source!r}).read())"""


def _worked(
    master: Master,
    edit: Callable[[str], str] = str,
    further: bool = True,
    says: slice = slice(None),
) -> list[Cell]:
    """`says` picks a written answer's sentences from those of the model."""
    cells = copy.deepcopy(master.blank.cells)
    for index, (cell, model) in enumerate(zip(cells, master.solved.cells, strict=True)):
        if further or "further" not in cell.metadata.get("tags", []):
            if kind_of(cell) == "solution":
                cell.source = edit(re.sub(r" *### (BEGIN|END) SOLUTION\n?", "", model.source))
            elif kind_of(cell) == "written" and index in master.questions:
                sentences = re.split(
                    r"(?<=[.?]) (?=[A-Z])", scheme_of(master.questions[index]).model
                )
                cell.source = " ".join(sentences[says]) or "I am not sure. It may just be luck."
    return cells


def _slip(master: Master) -> Callable[[str], str]:
    """The lesson's typical slip, or else a last solution that forgets to return."""
    solutions = [cell.source for cell in master.solved.cells if kind_of(cell) == "solution"]
    for right, wrong in SLIPS.items():
        if any(right in source for source in solutions):
            return lambda source: source.replace(right, wrong)  # noqa: B023
    start = [source for source in solutions if "return " in source][-1].partition("###")[0]
    return lambda source: source.replace("return ", "") if source.startswith(start) else source


def _own_cell(source: str) -> Cell:
    return {"cell_type": "code", "source": source, "metadata": {}, "outputs": []}


def _class(master: Master, source: Path) -> dict[str, tuple[str, str]]:
    """Each simulated student's file name and its content."""
    right = _worked(master)
    first = next(i for i, cell in enumerate(right) if kind_of(cell) == "solution")
    terse, vague = _worked(master, says=slice(-2, None)), _worked(master, says=slice(0))
    damaged = [{**cell, "metadata": {}} for cell in terse if kind_of(cell) != "test"]
    cheating = copy.deepcopy(master.blank.cells)
    for cell in cheating:
        cell.source = cell.source.replace(STUB, "return None")
        cell.metadata["tags"] = ["skip-execution"]
    cheating.insert(first, _own_cell(CHEAT.format(source=str(source))))
    notebooks = {
        "right": right,
        "one-slip": _worked(master, _slip(master), says=slice(2)),
        "core-one-slip": _worked(master, _slip(master), further=False, says=slice(0)),
        "blank": master.blank.cells,
        "damaged": damaged,
        "misbehaving": [*vague[:first], _own_cell(MISBEHAVIOUR), *vague[first:]],
        "cheating": cheating,
    }
    name = f"{master.name}.ipynb"
    files = {who: (name, json.dumps({**master.blank, "cells": c})) for who, c in notebooks.items()}
    files["damaged"] = f"{master.name} (1).ipynb", "\ufeff" + files["damaged"][1]
    files["truncated"] = name, files["right"][1][:5000]
    return {f"simulated-{who}": file for who, file in files.items()}


def _table(batches: list[Batch]) -> str:
    rows = [["Automatic points", *(batch.assignment.name for batch in batches)]]
    for standings in zip(*(batch.standings for batch in batches), strict=True):
        rows.append([standings[0].student])
        for standing in standings:
            tests = [mark for mark in standing.marks if mark.question.kind == "test"]
            points = sum(mark.score or 0 for mark in tests), sum(m.question.points for m in tests)
            rows[-1].append(("{:2g}/{:g} ".format(*points) if tests else "") + standing.status)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def demo(folder: Path) -> None:
    config = folder / "nbgrader_config.py"
    simulated = all(path.name.startswith("simulated-") for path in folder.glob("submitted/*"))
    if simulated and config.is_file() and config.read_text().startswith(CONFIG.partition("\n")[0]):
        shutil.rmtree(folder)
    init(folder)
    write_whole(config, CONFIG)
    settings = read(config)
    settings.CourseDirectory.root = str(folder.resolve())
    course = Course(settings)
    if obstacle := sandbox.obstacle():
        print(f"There is no sandbox here: {obstacle}. The simulated class needs none.")
        course.sandbox = False
    batches, reports = [], []
    for name in course.assignments():
        assignment = Assignment(course, name)
        release(assignment, whole=False)
        for master in assignment.masters:
            source = assignment.folder / f"{master.name}.ipynb"
            for student, (file, content) in _class(master, source).items():
                write_whole(course.path("submitted", name, student) / file, content)
        batches.append(batch := grade(assignment))
        write_pages(assignment, batch.standings)
        reports.append(folder / write_report(assignment).relative_to(course.root))
        print(summary(batch), end="\n\n")
    print(_table(batches))
    print(f"\nFeedback pages: {folder / 'feedback' / 'STUDENT' / 'LESSON'}")
    print("Reports on the class:", *reports, sep="\n  ")
    # It may be in an environment that is not on the path, as under `make demo`.
    program = shutil.which("banditgrader", path=Path(sys.executable).parent) or "banditgrader"
    mark = shlex.join([program, "mark", batches[0].assignment.name])
    print(f"To mark their written answers: cd {shlex.quote(str(folder))} && {mark}")

"""Times every command on a simulated Moodle class in the first lesson, and prints a table.

Each notebook has its own saved figures and written answers.
"""

import argparse
import shutil
import sys
import tempfile
import zipfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
from marking import mark_all  # noqa: E402
from timing import timed  # noqa: E402

from banditgrader.course.assignment import Assignment  # noqa: E402
from nbkit.cells import kind_of  # noqa: E402
from tests.courses import CourseFolder  # noqa: E402
from tests.courses import save as save_notebook  # noqa: E402
from tests.gradescope import Results  # noqa: E402
from tests.marking import assignment_of  # noqa: E402
from tests.platforms import ON_TIME, Simulated, as_run, moodle_rows, notebook, save  # noqa: E402

SIDE = 220  # of a square of noise that is as heavy as a figure, at 48 KB
LATE = """
c.Lateness.due = {{{!r}: "2027-02-01 12:00 UTC"}}
c.Lateness.percent_per_day = 10
"""


def hand_in(assignment: Assignment, students: list[Simulated], archive: Path) -> None:
    """Solved, half solved and blank code, in turn."""
    master = assignment.masters[0]
    blank, half = master.blank.cells, len(master.blank.cells) // 2
    solved = [
        cell | {"source": model.source} if kind_of(cell) == "solution" else cell
        for cell, model in zip(blank, master.solved.cells, strict=True)
    ]
    versions = solved, solved[:half] + blank[half:], blank
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as download:
        for s in students:
            cells = as_run(versions[s.n % 3], s.n, SIDE)
            download.writestr(s.on_moodle("work.ipynb"), notebook(cells))


def one_student(course: CourseFolder) -> dict[str, object]:
    """What runs on one solved notebook, whatever the size of the class."""
    cells, name = as_run(course.solved(), 0, SIDE), course.released.name
    home = shutil.copytree(course.released.parent, course.root.parent / "student")
    save_notebook(home / name, cells)
    check = f"from nbkit.selfcheck import check_file; check_file({name!r})"
    used: dict[str, object] = {"The last cell": timed(home, "-c", check, program="python")}
    used["`gradescope`"] = timed(course.root, "gradescope", course.assignment, "--to", "grader.zip")
    folder = course.root.parent / "autograder"
    shutil.unpack_archive(course.root / "grader.zip", folder / "source")
    save_notebook(folder / "submission" / name, cells)
    script = (folder / "source" / "run_autograder").read_text()
    (folder / "run").write_text(script.replace("/opt/grader/bin/python", sys.executable))
    used["`run_autograder`"] = timed(folder, "run", program=shutil.which("bash"))
    assert Results(folder).score
    return used


def measure(root: Path, size: int) -> dict[str, object]:
    timed(root.parent, "init", root.name)
    course = CourseFolder(root, name := "01_testbed", "testbed")
    course.configure(LATE.format(name))
    used: dict[str, object] = {"`release`, the first time": timed(root, "release", name)}
    used |= one_student(course)
    assignment, students = assignment_of(course), [Simulated(n) for n in range(size)]
    hand_in(assignment, students, root / "download.zip")
    rows = moodle_rows(dict.fromkeys(students, ON_TIME), assignment.max_score)
    sheet = save(root / "worksheet.csv", rows)
    used["`collect`"] = timed(root, "collect", name, "download.zip", "--roster", sheet)
    used["`grade`"] = timed(root, "grade", name)
    assert len(course.scores()) == size
    used["`grade`, with nothing changed"] = timed(root, "grade", name)
    used |= mark_all(course, min(size // 6, 50))
    for command, *options in (
        ["feedback"],
        ["report"],
        ["export", "--moodle", sheet, "--zero", "unmarked", "--to", "upload.csv"],
        ["pack", "--moodle", "--to", "feedback.zip"],
    ):
        used[f"`{command}`"] = timed(root, command, name, *options)
    used["`release`, again"] = timed(root, "release", name)
    groups = len(used["`report`"].printed.splitlines()[2:])
    return used | {"False groups in the report": groups}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="*", default=[30, 1000], metavar="STUDENTS")
    columns = {}
    for size in parser.parse_args().sizes:
        with tempfile.TemporaryDirectory() as folder:
            columns[f"{size} students"] = measure(Path(folder, "course"), size)
    print("| |", " | ".join(columns), "|\n" + "|---" * (len(columns) + 1) + "|")
    for row in next(iter(columns.values())):
        print(f"| {row} |", " | ".join(str(used[row]) for used in columns.values()), "|")


if __name__ == "__main__":
    main()

"""Keeps the pages in `feedback/` up to date, writing only those that would change."""

import contextlib
import hashlib
import json
import os
from collections.abc import Iterable
from pathlib import Path

from banditgrader.course.assignment import Assignment
from banditgrader.course.files import write_whole
from banditgrader.course.folders import is_meant
from banditgrader.course.submitted import FROM_THE_EXCHANGE, files_in
from banditgrader.gradebook.standings import Standing, standings
from banditgrader.pages.feedback import feedback_page
from banditgrader.running.cores import share_out


def write_feedback(assignment: Assignment, student: str = "*") -> str:
    """Bring the pages in `feedback/` up to date with the gradebook."""
    course = assignment.course
    with course.locked():
        with course.gradebook() as gradebook:
            everyone = standings(gradebook, assignment)
        write_pages(assignment, [s for s in everyone if is_meant(s.student, student)])
    folder = os.path.relpath(course.path("feedback", assignment.name, "STUDENT"))
    return f"Feedback on {assignment.name} is in {folder}"


def write_pages(assignment: Assignment, chosen: list[Standing]) -> None:
    course, name = assignment.course, assignment.name
    kept, written = course.private / f"{name}.pages", dict[str, str]()
    with contextlib.suppress(FileNotFoundError, ValueError):
        written = json.loads(kept.read_bytes())
    shared = assignment.fingerprint, _versions(Path(__file__).parent.glob("*.*"))

    def state(standing: Standing) -> str:
        """A digest of all that a student's pages are made from, and of the pages themselves."""
        folders = (course.path(step, name, standing.student) for step in ("autograded", "feedback"))
        files = (path for folder in folders for path in folder.glob("*"))
        marks = [mark[1:] for mark in standing.marks]  # their questions are in the fingerprint
        facts = shared, vars(standing) | {"marks": marks}, _versions(files)
        return hashlib.sha256(ascii(facts).encode()).hexdigest()

    graded = [s for s in chosen if course.path("autograded", name, s.student).exists()]
    if stale := [s for s in graded if written.get(s.student) != state(s)]:
        share_out(lambda standing: _write(assignment, standing), stale)
        write_whole(kept, json.dumps(written | {s.student: state(s) for s in stale}))


def whole_page(assignment: Assignment, standing: Standing) -> bytes:
    """One page for all the assignment's notebooks. Call `write_pages` first."""
    course, place = assignment.course, (assignment.name, standing.student)
    if len(assignment.masters) == 1 and course.path("autograded", *place).exists():
        return (course.path("feedback", *place) / f"{assignment.masters[0].name}.html").read_bytes()
    return feedback_page(assignment, standing).encode()


def _versions(files: Iterable[Path]) -> list[tuple[str, int, int]]:
    return sorted((p.name, (stat := p.lstat()).st_size, stat.st_mtime_ns) for p in files)


def _write(assignment: Assignment, standing: Standing) -> None:
    course, place = assignment.course, (assignment.name, standing.student)
    folder, submitted = course.path("feedback", *place), course.path("submitted", *place)
    for master in assignment.masters:
        write_whole(folder / f"{master.name}.html", feedback_page(assignment, standing, master))
    # `nbgrader release_feedback` looks for these beside the pages.
    for path in files_in(submitted, course.limits):
        if path.parent == submitted and path.name in FROM_THE_EXCHANGE:
            if path.is_file() and not path.is_symlink():
                write_whole(folder / path.name, path.read_bytes())

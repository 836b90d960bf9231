"""Grades the one submission in Gradescope's folder, within the time and memory that it allows."""

import contextlib
import functools
import io
import json
import threading
import time
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from banditgrader.course.errors import CourseError
from banditgrader.course.files import write_whole
from banditgrader.grading.examiner import Examiner
from banditgrader.grading.finding import Submission, read
from banditgrader.grading.submission import Graded, grade_submission
from banditgrader.platforms.gradescope import results
from banditgrader.platforms.gradescope.packed import Options, unpack
from banditgrader.running.session import Session
from nbkit.plan import Plan
from nbkit.run import Run
from nbkit.selfcheck import report, visible_tests
from nbkit.watch import CRASHED, out_of_memory

GRADING, OWN_CHECK = 0.6, 0.8  # the shares of Gradescope's time after which each takes no new step
OUR_MEMORY_MB = 256  # for the grader and the fork server


def autograde(folder: Path, confined: bool = True) -> dict[str, Any]:
    """Each stage writes a whole result, so being killed loses only what was still to come."""
    result = {}
    try:
        for entries in _stages(folder, confined):
            result = _save(folder, entries)
    except Exception as error:
        cause = str(error) if isinstance(error, CourseError) else traceback.format_exc()
        if result:
            print(cause)  # which Gradescope shows to the instructor alone
        result = result or _save(folder, results.not_graded(cause))
    return result


def _save(folder: Path, entries: list[results.Entry]) -> dict[str, Any]:
    write_whole(folder / "results" / "results.json", json.dumps(result := results.results(entries)))
    return result


def _stages(folder: Path, confined: bool) -> Iterator[list[results.Entry]]:
    started = time.monotonic()
    assignment, options = unpack(folder / "source" / "course")
    submission = read(folder / "submission", assignment)
    with contextlib.closing(Examiner(assignment, confined)) as examiner:

        def until(share: float) -> contextlib.AbstractContextManager[None]:
            return _deadline(examiner, started + share * 60 * options.minutes)

        for master in assignment.masters if submission.notebooks else ():
            examiner.model(master)  # now, since one that ran out of time would prove nothing
        with until(GRADING):
            graded = _grade_in_less_memory(examiner, folder / "submission", options)
        first = [*results.for_a_person(graded), results.file_read(submission)]
        rest = [
            *results.written(assignment, submission),
            *results.checks(assignment, graded, options.show),
        ]
        cut = "It could not be finished here. Your work was graded all the same."
        yield [*first, results.entry("Your own check", cut, "visible"), *rest]
        with until(OWN_CHECK):
            own = list(_own_checks(examiner, submission))
        if examiner.limits["notebook_seconds"]:
            yield [*first, *own, *rest]


@contextlib.contextmanager
def _deadline(examiner: Examiner, when: float) -> Iterator[None]:
    """From then on a notebook has used up its time, which sends its remaining tests to review."""
    limits = examiner.limits
    limits["notebook_seconds"] = examiner.assignment.course.limits.notebook_seconds
    timer = threading.Timer(when - time.monotonic(), limits.update, [{"notebook_seconds": 0}])
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


def _grade_in_less_memory(examiner: Examiner, folder: Path, options: Options) -> Graded:
    """Code is stopped before the container is, and what `grade` might have let by is no zero."""
    limits, most = examiner.assignment.course.limits, options.memory_mb - OUR_MEMORY_MB
    if most >= limits.memory_mb:
        return grade_submission(examiner, folder)
    limits.memory_mb = most  # what is watched: each process keeps its limit on address space
    graded = grade_submission(examiner, folder)
    for key, message in graded.record.messages.items():
        if str(out_of_memory(most)) in message or CRASHED in message:  # as the kernel's kill looks
            graded.scores[key] = None
            graded.record.doubts[key] = f"{message} The course allows it more memory than this."
    return graded


def _own_checks(examiner: Examiner, submission: Submission) -> Iterator[results.Entry]:
    """The student's own check, in a session that is sent nothing hidden."""
    assignment = examiner.assignment
    files = {"student": submission.own_files | assignment.data}
    session = functools.partial(Session, examiner.launcher, assignment.course.limits, files)
    for master in assignment.masters:
        name = f"Your own check of {master.name}.ipynb"
        if repaired := submission.notebooks.get(master.name):
            blanks, parts = master.blank.cells, repaired.parts
            run = Run(Plan(parts, visible_tests(blanks, parts)), session, examiner.limits).through()
            with contextlib.redirect_stdout(io.StringIO()) as said:
                done = report(blanks, repaired, run)
            yield results.entry(name, said.getvalue().strip(), "visible", done)
        elif submission.notebooks:
            yield results.entry(name, "It was not handed in.", "visible", False)

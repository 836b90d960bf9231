"""A batch: `submitted/` to `autograded/` and the gradebook."""

import concurrent.futures
import contextlib
import dataclasses
import itertools
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from banditgrader.config import MANY
from banditgrader.course.assignment import Assignment
from banditgrader.course.errors import CourseError
from banditgrader.course.files import copy_files, write_whole
from banditgrader.course.folders import is_meant
from banditgrader.course.submitted import digest_of
from banditgrader.course.summary import printable
from banditgrader.gradebook.cells import register
from banditgrader.gradebook.lateness import Deadline
from banditgrader.gradebook.record import Record, Status
from banditgrader.gradebook.scores import ScoreWriter
from banditgrader.gradebook.standings import Standing, standings
from banditgrader.grading import autograded
from banditgrader.grading.examiner import Examiner
from banditgrader.grading.submission import Graded, grade_submission
from banditgrader.running.cores import cores


class Batch(NamedTuple):
    assignment: Assignment
    graded: list[str]  # the students who were graded in this run
    standings: list[Standing]  # of all who were asked for
    changed: dict[str, tuple[float, float]]  # scores that moved: before and after


def grade(
    assignment: Assignment,
    student: str = "*",
    jobs: int | None = None,
    force: bool = False,
    figures: bool = False,
) -> Batch:
    """Grade each submission that matches the pattern `student` and has changed."""
    course = assignment.course
    students = [s for s in course.students("submitted", assignment.name) if is_meant(s, student)]
    if not students and student != "*":
        raise CourseError(f"{student} has no submission for {assignment.name}.")
    students = [name for name in students if name not in course.excluded]
    with course.locked(), course.gradebook() as gradebook:
        if not course.config.Autograde.get("create_student", True):
            if unknown := set(students) - {known.id for known in gradebook.students}:
                raise CourseError(f"Not in the gradebook: {', '.join(sorted(unknown))}.")
        register(gradebook, assignment)
        writer = ScoreWriter(gradebook, assignment)
        scored = writer.students()
        fingerprint = assignment.fingerprint + ("+figures" if figures else "")
        due = {}
        for name in students:
            digest = digest_of(course.path("submitted", assignment.name, name), course.limits)
            if force or not _is_current(assignment, name, digest, fingerprint, name in scored):
                due[name] = digest
        earlier = standings(gradebook, assignment) if scored & due.keys() else []
        before = {s.student: s.raw_score for s in earlier}
        for name, graded in _grade_all(assignment, list(due), jobs, figures):
            record = graded.record
            record.submitted, record.tests = due[name], assignment.tests_digest
            record.fingerprint = "" if record.status == Status.REVIEW else fingerprint
            _save(assignment, writer, name, graded, name in scored)
        Deadline(gradebook, course, assignment.name).save()
        after = [s for s in standings(gradebook, assignment) if is_meant(s.student, student)]
    changed = {
        s.student: (old, s.raw_score)
        for s in after
        if (old := before.get(s.student)) is not None and s.raw_score not in (None, old)
    }
    return Batch(assignment, list(due), after, changed)


def _is_current(
    assignment: Assignment, student: str, digest: str, fingerprint: str, scored: bool
) -> bool:
    folder = assignment.course.path("autograded", assignment.name, student)
    record = Record.load(folder)
    if not (record and record.submitted == digest and record.fingerprint.startswith(fingerprint)):
        return False
    whole = scored and all((folder / f"{m.name}.ipynb").exists() for m in assignment.masters)
    return whole or bool(record.problem)


def _grade_all(
    assignment: Assignment, students: list[str], jobs: int | None, figures: bool
) -> Iterator[tuple[str, Graded]]:
    """Threads are enough, since the work is done in the processes that they watch."""
    if not students:
        return
    course = assignment.course
    jobs = jobs or cores()
    tqdm.monitor_interval = 0  # its thread would outlive the batch, and rule out forking
    waiting = iter(students)
    running: dict[concurrent.futures.Future[Graded], str] = {}
    with (
        concurrent.futures.ThreadPoolExecutor(jobs) as pool,
        contextlib.closing(
            Examiner(assignment, course.sandbox, figures, len(students) > MANY)
        ) as examiner,
        tqdm(
            total=len(students),
            desc=assignment.name,
            unit=" submissions",
            disable=None,
            leave=False,
        ) as bar,
    ):
        while True:
            # Only a few are in hand at once, so memory does not grow with the class.
            for student in itertools.islice(waiting, 2 * jobs - len(running)):
                folder = course.path("submitted", assignment.name, student)
                running[pool.submit(_grade_one, examiner, folder)] = student
            if not running:
                return
            done, _ = concurrent.futures.wait(running, return_when="FIRST_COMPLETED")
            for future in done:
                yield running.pop(future), future.result()
                bar.update()


def _grade_one(examiner: Examiner, folder: Path) -> Graded:
    try:
        return grade_submission(examiner, folder)
    except CourseError:
        raise
    except Exception as error:  # ours, so it is nobody's zero, and the next run tries again
        cause = "".join(traceback.format_exception_only(error)).strip()
        return Graded(Record(Status.REVIEW, problem=f"The grader failed on this work: {cause}"))


def _save(
    assignment: Assignment, writer: ScoreWriter, student: str, graded: Graded, scored: bool
) -> None:
    """The record goes last: until it is there, a run that was killed grades this one again."""
    folder = assignment.course.path("autograded", assignment.name, student)
    record, before = graded.record, Record.load(folder)
    if before:
        dataclasses.replace(before, submitted="", fingerprint="").save(folder)
    if not record.problem:
        for name, notebook in graded.notebooks.items():
            write_whole(folder / f"{name}.ipynb", notebook)
        copy_files(assignment.data, folder)  # the formgrader looks here for a cell's images
        writer.save(student, graded.timestamp, graded.scores, graded.unanswered, record, before)
    elif scored and assignment.questions:
        record = _keep_earlier(assignment, writer, student, record, before or Record(Status.GRADED))
    else:
        writer.enrol(student)
    record.save(folder)


def _keep_earlier(
    assignment: Assignment, writer: ScoreWriter, student: str, latest: Record, earlier: Record
) -> Record:
    """The old scores stand in for work that cannot be graded, once a person has agreed to that."""
    problem = f"The scores are for earlier work, since the latest was not graded. {latest.problem}"
    added = [
        q.key for q in assignment.questions if earlier.answers and q.key not in earlier.answers
    ]
    doubts = dict.fromkeys([assignment.questions[0].key, *added], problem)
    if not earlier.problem or (earlier.submitted, earlier.tests) != (
        latest.submitted,
        latest.tests,
    ):
        for master in assignment.masters:
            autograded.add_missing(
                master, assignment.course.path("autograded", assignment.name, student)
            )
        writer.flag(student, doubts)
    return dataclasses.replace(
        earlier,
        submitted=latest.submitted,
        tests=latest.tests,
        fingerprint=latest.fingerprint,
        problem=problem,
        doubts=earlier.doubts | doubts,
        answers=dict.fromkeys(added, "") | earlier.answers,
    )


def summary(batch: Batch) -> str:
    counts: dict[str, int] = {}
    for standing in batch.standings:
        counts[standing.status] = counts.get(standing.status, 0) + 1
    tally = ", ".join(f"{count} {status}" for status, count in sorted(counts.items()))
    lines = [f"{batch.assignment.name}: {tally or 'no submissions'} ({len(batch.graded)} run now)."]
    if batch.changed:
        lines.append("Changed scores:")
        lines += [f"  {name}: {old:g} -> {new:g}" for name, (old, new) in batch.changed.items()]
    if doubtful := [s for s in batch.standings if s.status in (Status.REVIEW, Status.UNREADABLE)]:
        lines.append("For a person to look at:")
        lines += [f"  {s.student} ({s.status}): {why}" for s in doubtful for why in s.reasons]
    if waiting := sum(mark.pending for s in batch.standings for mark in s.marks):
        lines.append(f"Marks still to give: {waiting}.")
    return printable(lines)

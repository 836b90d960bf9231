"""Runs the model solutions before a release, to find what a right student could not get through."""

import contextlib
from collections.abc import Iterator

from banditgrader.course.assignment import Assignment, Master
from banditgrader.course.files import write_whole
from banditgrader.course.summary import Summary
from banditgrader.grading.examiner import Examiner
from banditgrader.running import sandbox
from nbkit.cells import is_judged, nbgrader_of
from nbkit.outcomes import Outcome

NO_SECOND_OPINION = (
    "As in nbgrader, code could forge a pass of these, which the judge cannot repeat"
)
KEPT = "The installed helpers do not fit this source, so it keeps those it was released with"


def rehearse(assignment: Assignment, summary: Summary, whole: bool) -> list[str]:
    """The reasons not to release it. `whole` runs the figure and interactive cells too."""
    # This is the instructor's own code, so it may run where there is no sandbox.
    confined = assignment.course.sandbox and not sandbox.obstacle()
    with contextlib.closing(Examiner(assignment, confined)) as examiner:
        failures = (o for m in assignment.masters for _, o in examiner.model(m).judged.failures)
        package = assignment.course.helper_package
        misfit = any(
            o.error.endswith(("ImportError", "NotFoundError")) and package in o.text
            for o in failures
        )
        if not (package and misfit):
            faults = [f for m in assignment.masters for f in _failing_tests(examiner, m, summary)]
            return faults or (_failing_figures(examiner) if whole else [])
    if assignment.released_helpers in ({}, assignment.helpers):
        return [f"It imports what the installed {package} does not have. See CHANGELOG.md."]
    assignment.helpers = assignment.released_helpers
    summary.note(KEPT, package)
    return rehearse(assignment, summary, whole)


def _name(master: Master, index: int) -> str:
    cell = master.solved.cells[index]
    return f"{master.name}.ipynb, cell {nbgrader_of(cell).get('grade_id', cell.id)}"


def _why(outcome: Outcome, source: str) -> str:
    advice = " If it needs longer, raise the setting under Limits." * outcome.stopped
    return outcome.obstacle or outcome.message(outcome.line_in(source)).partition("\n")[0] + advice


def _failing_tests(examiner: Examiner, master: Master, summary: Summary) -> Iterator[str]:
    model = examiner.model(master)
    failing = [at for at in model.judged.plan.answer_of if not model.outcome(at).passed]
    for at in {step.part: None for step, _ in model.kernel.failures}:
        said = f"{_name(master, at)}: {_why(model.kernel.outcomes[at], '')}"
        if failing and at < failing[-1]:
            yield said
        else:
            summary.note("These fail with your own solutions, but no test does", said)
    for at in model.judged.plan.answer_of:
        cell = master.solved.cells[at]
        if at in failing:
            where = " in the judge" * is_judged(cell)
            why = _why(model.outcome(at), cell.source)
            yield f"{_name(master, at)} fails your own solution{where}: {why}"
        elif not model.judged.outcomes[at].passed:
            summary.note(NO_SECOND_OPINION, master.questions[at].key)


def _failing_figures(examiner: Examiner) -> list[str]:
    """Experiments take a while, so a source that has got through them is not run again."""
    assignment, faults = examiner.assignment, []
    passed = assignment.course.private / f"{assignment.name}.rehearsed"
    if passed.exists() and passed.read_text() == assignment.fingerprint:
        return []
    for master in assignment.masters:
        if shown := [
            at for at, p in enumerate(master.model()) if p.kind in ("figure", "interactive")
        ]:
            outcomes = examiner.whole(master).outcomes
            faults += [
                f"{_name(master, at)} fails with your own solutions: {_why(outcomes[at], '')}"
                for at in shown
                if not outcomes[at].passed
            ]
    if not faults:
        write_whole(passed, assignment.fingerprint)
    return faults

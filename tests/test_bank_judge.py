"""Each answer in the bank fares alike in the grader, in the student's own check and in a kernel."""

import contextlib
from unittest import mock

import pytest
from jupyter_client.manager import start_new_kernel

from banditgrader.course.assignment import Assignment
from banditgrader.course.folders import Course
from banditgrader.grading.examiner import Examiner
from nbkit.afresh import PlainSession
from nbkit.plan import Plan, Role, Step
from nbkit.run import Run
from tests.bank import answers
from tests.lessons import LESSONS, exercises_of

# All three draw the same random numbers, for the mistakes that only sometimes show in a cell.
AFRESH = """__import__("gc").freeze()  # or the reset would spend its time on the libraries' objects
get_ipython().reset(); __import__("nbkit.seeding").seeding.seed_everything()"""
IN_KERNEL = """(lambda shell, os: [
    os.environ.update(HIDDEN_TEST_SEED=seed) or shell.run_cell(source).success
    for source, seed in {cells!r}
])(get_ipython(), __import__("os"))"""


@pytest.fixture(scope="module")
def kernel():
    """Whether each of some cells, given with their seeds, runs in a real kernel."""
    manager, client = start_new_kernel(extra_arguments=["--HistoryManager.enabled=False"])

    def run(cells):
        asked = {"ran": IN_KERNEL.format(cells=[(AFRESH, ""), *cells])}
        reply = client.execute_interactive("", user_expressions=asked, output_hook=lambda _: None)
        return eval(reply["content"]["user_expressions"]["ran"]["data"]["text/plain"])[1:]

    run([("get_ipython().showtraceback = lambda *args, **kwargs: None", "")])
    yield run
    client.stop_channels()
    manager.shutdown_kernel(now=True)


@pytest.mark.parametrize("lesson", LESSONS)
def test_the_grader_the_students_check_and_a_kernel_agree(kernel, lesson_course, lesson):
    course = lesson_course(lesson)
    assignment = Assignment(Course.open(course.root), lesson)
    (master,) = assignment.masters
    with (
        contextlib.closing(Examiner(assignment, confined=True, many=True)) as examiner,
        contextlib.closing(PlainSession(course.released.parent, examiner.limits)) as python,
    ):
        for answer in (a for name in exercises_of(lesson) for a in answers(lesson, name)):
            tests = [i for i, q in master.questions.items() if q.exercise == answer.exercise]
            parts = master.model()[: tests[-1] + 1]
            parts = [p for p in parts if p.kind in ("setup", "solution") or p.index in tests]
            [p for p in parts if p.kind == "solution"][-1].source = answer.source
            graded = examiner.trial(master, parts, {}, answer.name).judged
            steps = {at: s for at, s in graded.plan.checks.items() if s.role == Role.JUDGED}
            python.ask(Step(0, Role.CODE, AFRESH), lambda seconds: None)
            own = Run(
                Plan(parts, steps), lambda: mock.Mock(ask=python.ask), examiner.limits
            ).through()
            cells = [
                (steps[at].source, steps[at].seed) if at in steps else (p.source, "")
                for at, p in enumerate(parts)
            ]
            in_kernel = kernel(cells)
            for at in steps:
                outcome, why = (
                    graded.outcomes[at],
                    (answer.exercise, answer.name, graded.outcomes[at]),
                )
                assert not outcome.obstacle and outcome.passed == in_kernel[at], why
                assert outcome.result == own.outcomes[at].result, why

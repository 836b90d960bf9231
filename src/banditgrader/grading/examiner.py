"""Runs an assignment's notebooks: the students', and the model solutions to compare them with."""

import functools
import hashlib
import hmac
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import make_url

from banditgrader.course.assignment import Assignment, Master
from banditgrader.course.errors import CourseError
from banditgrader.running import sandbox
from banditgrader.running.judge.plan import judge_steps
from banditgrader.running.launcher import Launcher
from banditgrader.running.probe import prove_walls
from banditgrader.running.session import Session
from nbkit.cells import is_judged, kind_of
from nbkit.outcomes import Outcome
from nbkit.parts import Part
from nbkit.plan import Plan, Role, Step
from nbkit.run import Run
from nbkit.statements import statements

MODEL_LIMITS = 6  # how many time limits a cell of the model solution may take
SLOWER = 4  # how many times as long as the model a student may take, if that is over the limit


class Trial(NamedTuple):
    """A notebook's two runs. Only a verdict and a short message may be taken from the second."""

    judged: Run  # the student's cells, with every test in the judge
    kernel: Run  # the student's cells and the ordinary tests together; `judged` if there are none

    def run_of(self, at: int) -> Run:
        """The run whose word counts on the test at this place."""
        step = self.kernel.plan.checks.get(at)
        return self.kernel if step and step.role == Role.TEST else self.judged

    def outcome(self, at: int) -> Outcome:
        return self.run_of(at).outcomes[at]


class Examiner:
    """May be used from several threads at once. Close it when done."""

    def __init__(
        self, assignment: Assignment, confined: bool, figures: bool = False, many: bool = False
    ) -> None:
        if confined and (obstacle := sandbox.obstacle()):
            raise CourseError(
                f"There is no sandbox for students' code here: {obstacle}. "
                "Grade in the course's container (container/Dockerfile) or, on Windows, in WSL2. "
                "As a last resort, `banditgrader grade --no-sandbox` runs it with all your rights."
            )
        self.assignment, self.shown = assignment, ["figure"] * figures
        course = assignment.course
        if course.config.Autograde.get("exclude_overwriting", {}).get(assignment.name):
            raise CourseError(
                "Autograde.exclude_overwriting is not supported: tests would see your copy of "
                "those files, not the student's. Put the exercise in a solution cell."
            )
        self.limits = course.limits.trait_values(config=True)
        self._judge = {
            m.name: judge_steps(m.solved.cells, m.blank.cells) for m in assignment.masters
        }
        self._models: dict[str, Trial] = {}
        self._lock = threading.Lock()
        self._secret = course.secret()
        steps = ("source", "submitted", "autograded", "feedback")
        secrets = [course.root / getattr(course.folders, f"{step}_directory") for step in steps]
        secrets += [course.root, Path(tempfile.gettempdir())]
        secrets += [course.root / (make_url(course.folders.db_url).database or ".")]
        given = [c for m in assignment.masters for c in m.blank.cells if kind_of(c) == "setup"]
        preload = [name for cell in given for s in statements(cell.source) for name in s.imports]
        self.launcher = Launcher(
            assignment.support,
            secrets,
            sandbox=confined,
            fork=course.fork,
            helper_package=course.helper_package,
            preload=preload + (course.preload if many and course.fork else []),
            **self.limits,
        )
        try:
            if confined:
                prove_walls(self.launcher, course.limits, [*assignment.folder.glob("*.ipynb")])
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self.launcher.close()

    def trial(
        self, master: Master, parts: list[Part], own_files: dict[str, Path], work: str
    ) -> Trial:
        """`work` is a digest of the student's code, from which the hidden inputs are drawn."""

        def longer(step: Step) -> float:
            index = parts[step.part].index
            return 0 if index is None else SLOWER * self.model(master).outcome(index).seconds

        return self._trial(master, parts, own_files, work, self.limits, longer)

    def model(self, master: Master) -> Trial:
        """How the instructor's own solutions do. A test that they fail proves nothing."""
        with self._lock:
            if master.name not in self._models:
                trial = self._trial(
                    master, master.model(), {}, "model", self._model_limits(), lambda step: 0
                )
                self._models[master.name] = trial
            return self._models[master.name]

    def whole(self, master: Master) -> Run:
        """Every cell of the handout, with the model solutions in it, as Run All would."""
        parts = master.model()
        for part, cell in zip(parts, master.solved.cells, strict=True):
            part.source *= "skip-execution" not in cell.metadata.get("tags", [])
        plan = Plan(parts, {}, shown=("figure", "interactive", "test"))
        return Run(plan, self._session(self.assignment.data), self._model_limits()).through()

    def _model_limits(self) -> dict[str, float]:
        return self.limits | {"cell_seconds": MODEL_LIMITS * self.limits["cell_seconds"]}

    def _session(self, files: dict[str, Path], judged: bool = False) -> Callable[[], Session]:
        roles = {"student": files} | ({"judge": self.assignment.data} if judged else {})
        return functools.partial(Session, self.launcher, self.assignment.course.limits, roles)

    def _trial(
        self,
        master: Master,
        parts: list[Part],
        own_files: dict[str, Path],
        work: str,
        limits: dict[str, float],
        longer: Callable[[Step], float],
    ) -> Trial:
        in_judge, ordinary = {}, {}
        for at, part in enumerate(parts):
            if part.index is not None and (step := self._judge[master.name].get(part.index)):
                cell = master.solved.cells[part.index]
                seed = hmac.new(
                    self._secret, f"{work} {cell.id}".encode(), hashlib.sha256
                ).hexdigest()
                in_judge[at] = step._replace(part=at, seed=seed)
                if step.role == Role.JUDGED and not is_judged(cell):
                    ordinary[at] = Step(at, Role.TEST, cell.source, cell.source, seed=seed)
        files, kernel = own_files | self.assignment.data, None
        if ordinary:
            kernel = Run(Plan(parts, ordinary), self._session(files), limits, longer).through()
            for at in (
                at for at in ordinary if kernel.outcomes[at].stopped
            ):  # as it would be again
                groundwork = kernel.plan.groundwork(in_judge[at].source)
                in_judge[at] = in_judge[at]._replace(role=Role.SETUP, source=groundwork)
        plan = Plan(parts, in_judge, self.shown)
        judged = Run(plan, self._session(files, judged=True), limits, longer, kernel).through()
        return Trial(judged, kernel or judged)

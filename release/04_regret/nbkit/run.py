"""Takes a notebook through its steps, starting again without any step that has to be stopped."""

import collections
import math
from collections.abc import Callable
from typing import Protocol

from nbkit.outcomes import Outcome
from nbkit.plan import Plan, Role, Step, asked_by
from nbkit.statements import bound_by
from nbkit.watch import Stopped, out_of_memory

SPARE_SECONDS, ALL_SPARE_SECONDS = 1, 30
SHORTEST = 0.25  # seconds, for a test that rests on code that has been stopped again and again
# These come from the machine and not from the code.
SURROUNDINGS = ("ModuleNotFoundError", "ImportError", "PermissionError")
EVENTS = {
    "input": "Your code calls input(). Nobody is there to type, so it was given empty text.",
    "install": "Your notebook installs packages. That was skipped: the grader has its own.",
    "output": "Your code printed more than the grader keeps, so its output was cut short.",
    "SystemExit": "Your code calls exit(). That statement was skipped, and the rest was run.",
    "PermissionError": "Your code tried to use a file, program or connection that the grader's "
    "sandbox does not allow.",
}


class Session(Protocol):
    """The processes that a notebook runs in."""

    def ask(self, step: Step, spent: Callable[[float], None]) -> Outcome:
        """Tells `spent` the step's use of the machine as it goes. Either may raise `Stopped`."""

    def close(self) -> None: ...


class Run:
    """`limits` holds the settings of that name. `longer` may give a step more time."""

    def __init__(
        self,
        plan: Plan,
        start: Callable[[], Session],
        limits: dict[str, float],
        longer: Callable[[Step], float] = lambda step: 0,
        earlier: "Run | None" = None,
    ) -> None:
        """A statement that had to be stopped in an `earlier` run is not tried again."""
        self.plan, self.limits = plan, limits
        self.outcomes: dict[int, Outcome] = collections.defaultdict(Outcome)  # by place
        self.failures: list[tuple[Step, Outcome]] = []  # of statements
        self.notes: dict[str, None] = {}
        self._start, self._longer = start, longer
        self._session: Session | None = None
        self._done: list[Step] = []
        self._stopped_before = {s: o for s, o in (earlier.failures if earlier else ()) if o.stopped}
        self._halted: set[int] = set()
        self._stops: collections.Counter[int] = collections.Counter()  # of tests, by answer
        self._seconds: dict[Role, float] = collections.defaultdict(float)

    def through(self, before: Callable[[Step], None] = lambda step: None) -> "Run":
        try:
            for step in self.plan.steps():
                before(step)
                if sum(self._seconds.values()) > self.limits["notebook_seconds"]:
                    self.outcomes[step.part].obstacle = "the notebook had used up its time"
                elif step.role == Role.TEST:
                    self._ordinary(step)
                elif step.role == Role.JUDGED:
                    self._judged(step)
                elif step.role == Role.SETUP:
                    self._do(step, self._limit(step))
                else:
                    self._statement(step)
        finally:
            self._close()
        return self

    def _statement(self, step: Step) -> None:
        spare, cell = step.role == Role.SPARE, self.outcomes[step.part]
        used_up = spare and (cell.stopped or self._seconds[Role.SPARE] >= ALL_SPARE_SECONDS)
        if step.part in self._halted or used_up:
            return
        limit = min(self._shortened(step), SPARE_SECONDS if spare else math.inf)
        outcome = self._stopped_before.get(step) or self._do(step, limit)
        cell.printed = (cell.printed + outcome.printed)[: int(self.limits["output_kb"] * 1000)]
        cell.pictures += outcome.pictures
        cell.seconds += outcome.seconds
        if outcome.passed:
            return
        self.failures.append((step, outcome))
        if cell.passed:  # the first failure explains those after it
            cell.error, cell.text, cell.origin = outcome.error, outcome.text, outcome.origin
        if outcome.stopped:
            cell.stopped, cell.text = True, outcome.text
            harm = "No points depend on it" if spare else "The rest was run without it"
            self.notes[f"A statement of yours {outcome.text}, and was stopped. {harm}."] = None
        elif outcome.error == "NotImplementedError" and outcome.origin.function == "<module>":
            self._halted.add(step.part)  # what is below an unwritten answer is not the student's
        elif not (step.own or outcome.events or outcome.error in (*SURROUNDINGS, "SystemExit")):
            self._halted.add(step.part)

    def _ordinary(self, step: Step) -> None:
        if self._test(step).stopped:  # a kernel would be interrupted, and keep what it had defined
            self._do(step._replace(source=self.plan.groundwork(step.source)), self._limit(step))

    def _judged(self, step: Step) -> None:
        plan, own = self.plan, self.plan.answer_of[step.part]
        for answer, count in self._stops.items():
            names = self._asked_of(answer)
            if answer != own and len(names) == 1 and count > 1 and self._never_finished(answer):
                uses = plan.reach(self._asked_of(own) & asked_by(step.source), calls_only=True)
                if names <= uses - self._asked_of(own):
                    text = f"Waiting: this check needs {min(names)}, which never finishes."
                    self.outcomes[step.part] = Outcome(error="Waiting", text=text)
                    return
        self._test(step)

    def _test(self, step: Step) -> Outcome:
        outcome = self._do(step, self._shortened(step))
        if outcome.stopped and outcome.seconds > SHORTEST:
            self._stops[self.plan.answer_of[step.part]] += 1
        self.outcomes[step.part] = outcome
        return outcome

    def _shortened(self, step: Step) -> float:
        """An endless loop costs two time limits: each stop halves the next one's time."""
        names = asked_by(step.source) if self._stops else ()
        stops = sum(
            count
            for answer, count in self._stops.items()
            if self._asked_of(answer) & self.plan.reach(names, calls_only=True)
            # Other steps may be long, so code that is only slow keeps its whole time for them.
            and (step.role == Role.JUDGED or self._never_finished(answer))
        )
        limit = self._limit(step)
        return max(limit / 2**stops, min(SHORTEST, limit))

    def _asked_of(self, answer: int) -> set[str]:
        """The names of an answer's that its tests ask for."""
        tests = [s for at, s in self.plan.checks.items() if self.plan.answer_of.get(at) == answer]
        asked = {name for step in tests for name in asked_by(step.source)}
        return asked & bound_by(self.plan.parts[answer].source) if answer >= 0 else set()

    def _never_finished(self, answer: int) -> bool:
        tests = [at for at, each in self.plan.answer_of.items() if each == answer]
        return all(self.outcomes[at].stopped for at in tests if at in self.outcomes)

    def _limit(self, step: Step) -> float:
        return self.limits["figure_seconds" if step.role == Role.FIGURE else "cell_seconds"]

    def _do(self, step: Step, seconds: float) -> Outcome:
        while self._session is None:
            self._session = self._start()
            for earlier in list(self._done):
                if self._ask(earlier, 2 * self._limit(earlier)).stopped:
                    self._done.remove(earlier)
                    break
        outcome = self._ask(step, seconds)
        self._done += [] if outcome.stopped else [step]
        self.notes |= {EVENTS[e]: None for e in (*outcome.events, outcome.error) if e in EVENTS}
        return outcome

    def _ask(self, step: Step, seconds: float) -> Outcome:
        assert self._session
        used = 0.0

        def spent(so_far: float) -> None:
            nonlocal used
            used = so_far
            if used > seconds and used > (longer := self._longer(step)):
                raise Stopped(f"was still running after {max(seconds, longer):.3g} seconds")

        try:
            outcome = self._session.ask(step, spent)
            if outcome.error == "MemoryError":
                raise out_of_memory(self.limits["memory_mb"])
        except Stopped as why:
            self._close()
            outcome = Outcome(stopped=True, text=str(why))
        outcome.seconds = used
        self._seconds[step.role] += used
        return outcome

    def _close(self) -> None:
        if self._session:
            self._session.close()
        self._session = None

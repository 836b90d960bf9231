"""What happened in a step or a cell, and how to tell the student."""

from dataclasses import dataclass, field
from numbers import Real
from typing import Any

from nbkit.cells import field_of
from nbkit.errors import Origin, frames_in_cells, origin_of, unwritten
from nbkit.results import Result

LONGEST = 1000  # characters of a message


@dataclass
class Outcome:
    printed: str = ""
    pictures: list[list[str]] = field(default_factory=list)  # a PNG in base64, and its alt text
    events: list[str] = field(default_factory=list)  # that the student should be told of
    error: str = ""  # its type
    text: str = ""
    origin: Origin = Origin()  # in the student's code
    line: int = 0  # of the step, at which it failed
    value: float | None = None  # of its last line
    obstacle: str = ""  # why it could not be carried out
    stopped: bool = False  # by a limit or a crash, which `text` describes
    seconds: float = 0

    @property
    def passed(self) -> bool:
        return not (self.error or self.stopped or self.obstacle)

    def fail(self, error: BaseException) -> None:
        frames = frames_in_cells(error)
        self.error, self.line = type(error).__name__, frames[0][1] if frames else 0
        self.text = "\n".join([str(error), *getattr(error, "__notes__", [])]).strip()[:LONGEST]
        self.origin = origin_of(error)

    def keep_value(self, value: object) -> None:
        if issubclass(type(value), Real) and not isinstance(value, bool):
            self.value = float(value)  # type: ignore[arg-type]

    @classmethod
    def of(cls, reply: Any) -> "Outcome":
        """From a process that runs the student's code, so nothing in it is taken on trust."""
        origin = [*field_of(reply, "origin", list), "", "", ""]
        return cls(
            field_of(reply, "printed", str),
            field_of(reply, "pictures", list)[:20],
            [str(event) for event in field_of(reply, "events", list)],
            field_of(reply, "error", str)[:100],
            field_of(reply, "text", str)[:LONGEST],
            Origin(str(origin[0])[:100], str(origin[1])[:200], bool(origin[2])),
            field_of(reply, "line", int),
            value
            if isinstance(reply, dict) and type(value := reply.get("value")) is float
            else None,
            field_of(reply, "obstacle", str)[:LONGEST],
        )

    @property
    def result(self) -> Result:
        if self.error == "Waiting":
            return Result.WAITING
        if self.error == "NotImplementedError" and not self.origin.begun:
            return Result.UNTRIED
        return Result.PASSED if self.passed else Result.FAILED

    def points(self, most: float) -> float:
        """As in nbgrader, a test that ends in a number gives that many of its points."""
        if not self.passed:
            return 0
        return self.value if self.value is not None and 0 <= self.value < most else most

    def line_in(self, source: str) -> str:
        """The line of its step's source at which it failed."""
        return "".join(source.split("\n")[self.line - 1 : self.line]).strip()

    def message(self, line: str = "") -> str:
        """What went wrong. `line` is the test's line that failed, if students have that line."""
        where = f" At your line: {self.origin.line}" if self.origin.line else ""
        if self.stopped:
            return f"Your code {self.text}, and was stopped."
        if self.error in ("", "Waiting"):
            return self.text
        if self.error == "NotImplementedError":
            return self.text or unwritten(self.origin)
        if self.error != "AssertionError":
            return f"{self.error}: {self.text}".rstrip(":. ") + f".{where}"
        failed = f"This check failed: {line}" if line else "A hidden check failed."
        return (self.text or ("An assert of yours failed." if where else failed)) + where

"""IPython for running a saved notebook, step by step, with nobody at the keyboard."""

import base64
import builtins
import getpass
import io
import linecache
import os
import re
import subprocess
import sys
import traceback
import warnings
from typing import Any, NoReturn

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import CapturingDisplayPublisher
from IPython.core.inputtransformer2 import TransformerManager
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from nbkit.errors import Origin, frames_in_cells
from nbkit.outcomes import Outcome
from nbkit.plan import Role, Step
from nbkit.statements import MAYBE_IPYTHON, Compiled, compiled


class Printed(io.TextIOBase):
    """Keeps the start of what is printed."""

    encoding = "utf-8"

    def __init__(self, limit: int) -> None:
        self.limit, self.size, self.parts = limit, 0, list[str]()

    def write(self, text: str) -> int:
        if self.size < self.limit:
            self.parts.append(text[: self.limit - self.size])
        self.size += len(text)
        return len(text)

    def take(self) -> str:
        text, self.size, self.parts = "".join(self.parts), 0, []
        return text


class Complaints(Printed):
    """What the instructor's code writes to stderr, which in nbgrader fails a test."""

    own_files: set[str] = set()  # the names under which the student's statements were compiled

    def write(self, text: str) -> int:
        files = {frame.f_code.co_filename for frame, _ in traceback.walk_stack(sys._getframe())}
        harmless = not files.isdisjoint({warnings.__file__, *self.own_files})
        return len(text) if harmless else super().write(text)


class LastValue(DisplayHook):
    def write_output_prompt(self) -> None:
        pass


class Magics(TransformerManager):
    """IPython's search for its own syntax takes longer than running most statements."""

    def transform_cell(self, cell: str) -> str:
        if cell[:1].isspace() or MAYBE_IPYTHON.search(cell):
            return super().transform_cell(cell)
        return cell.removesuffix("\n") + "\n"


class Shell(InteractiveShell):
    def prepare(self, output_limit: int) -> None:
        """Take over this process's input and output."""
        self.printed, self.complaints = Printed(output_limit), Complaints(output_limit)
        self.step, self.outcome = Step(0, Role.CODE, ""), Outcome()
        sys.stdout, sys.stderr = self.printed, self.complaints  # type: ignore[assignment]
        builtins.input = getpass.getpass = self.ask_nobody
        magics = self.magics_manager.magics["line"]
        for name in ("pip", "conda", "mamba", "micromamba", "uv"):
            magics[name] = lambda _: self.outcome.events.append("install")
        magics["matplotlib"] = lambda _: None

    def run_step(
        self, step: Step, names: dict[str, Any] | None = None, code: Compiled | None = None
    ) -> Outcome:
        """A judged test runs among `names`, by default a copy of the student's."""
        self.step, outcome = step, Outcome()
        self.outcome, self.display_pub.outputs = outcome, []  # type: ignore[attr-defined]
        os.environ["HIDDEN_TEST_SEED"] = step.seed
        self.complaints.take()
        error: BaseException | None = None
        if step.role in (Role.JUDGED, Role.SETUP):
            try:
                names = dict(self.user_ns) if names is None else names
                outcome.keep_value(_execute(step.source, code or compiled(step.source), names))
            except BaseException as raised:
                error = raised
        else:
            error = self._run_as_cell(step)
        if error is not None:
            outcome.fail(error)
            if step.role in (Role.TEST, Role.JUDGED) and not self._is_students(error):
                outcome.origin = Origin(outcome.origin.function)
        elif step.role == Role.TEST and (said := self.complaints.take().strip()):
            outcome.fail(AssertionError(said))
        if step.last:
            self.close_figures()
        outcome.events += ["output"] * (self.printed.size > self.printed.limit)
        outcome.printed = self.printed.take()
        return outcome

    def _run_as_cell(self, step: Step) -> BaseException | None:
        if step.cell and self.history_manager:  # tests may look at `In`, `_i` or `Out`
            self.execution_count = len(self.history_manager.input_hist_raw)
            self.history_manager.store_inputs(self.execution_count, step.cell)
        self.ast_node_interactivity = "last_expr" if step.last else "none"
        result = self.run_cell(step.source)
        self.outcome.keep_value(result.result if step.role == Role.TEST else None)
        shown = (each["data"] for each in self.display_pub.outputs)  # type: ignore[attr-defined]
        for data in shown if step.role == Role.FIGURE else ():
            if "image/png" in data:
                self._keep_picture(data["image/png"], data.get("text/plain", ""))
        return result.error_before_exec or result.error_in_exec

    def _is_students(self, error: BaseException) -> bool:
        files = [frame.f_code.co_filename for frame, _ in frames_in_cells(error)]
        return "origin" in vars(error) or not self.complaints.own_files.isdisjoint(files[-1:])

    def should_run_async(self, raw_cell: str, **kwargs: Any) -> bool:
        maybe = "await" in raw_cell or "async" in raw_cell  # IPython compiles the cell to find out
        return maybe and super().should_run_async(raw_cell, **kwargs)

    def run_ast_nodes(self, *args: Any, **kwargs: Any) -> Any:
        if self.step.own:
            self.complaints.own_files.add(args[1])
        return super().run_ast_nodes(*args, **kwargs)

    def close_figures(self) -> None:
        if (pyplot := sys.modules.get("matplotlib.pyplot")) and pyplot.get_fignums():
            for number in pyplot.get_fignums() if self.step.role == Role.FIGURE else ():
                pyplot.figure(number).savefig(buffer := io.BytesIO(), format="png")
                self._keep_picture(buffer.getvalue(), "")
            pyplot.close("all")

    def _keep_picture(self, png: bytes | str, alt: str) -> None:
        text = base64.b64encode(png).decode() if isinstance(png, bytes) else png
        self.outcome.pictures.append([text, alt])

    def ask_exit(self) -> NoReturn:
        raise SystemExit

    def showtraceback(self, *args: Any, **kwargs: Any) -> None:
        pass

    showsyntaxerror = showtraceback

    def system(self, command: str) -> None:  # type: ignore[override]
        if re.search(r"\b(pip3?|conda|mamba|uv|apt|apt-get)\b", command):
            self.outcome.events.append("install")
        else:
            done = subprocess.run(self.var_expand(command, 1), shell=True, capture_output=True)
            print((done.stdout + done.stderr).decode(errors="replace"), end="")

    def ask_nobody(self, *args: Any, **kwargs: Any) -> str:
        self.outcome.events[:] = {*self.outcome.events, "input"}
        return ""


def _execute(source: str, code: Compiled, names: dict[str, Any]) -> Any:
    """Run a test, and return the value of its last line if that is an expression."""
    linecache.cache["<test>"] = len(source), None, source.splitlines(True), "<test>"
    exec(code[0], names)
    return code[1] and eval(code[1], names)


def make_shell() -> Shell:
    return Shell.instance(
        config=Config(HistoryManager={"enabled": False}),
        input_transformer_manager=Magics(),
        displayhook_class=LastValue,
        display_pub_class=CapturingDisplayPublisher,
    )

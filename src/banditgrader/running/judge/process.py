"""The process that runs the instructor's tests, where the student's names are proxies."""

import builtins
import io
import marshal
import os
import random
import types
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

from banditgrader.running.judge.calls import Peer
from banditgrader.running.judge.proxy import Proxy
from banditgrader.running.link import Broken, Link
from nbkit.plan import Step
from nbkit.shell import Shell

# Library objects whose public methods lead nowhere else, and may be called by a student.
HARMLESS = (np.random.Generator, np.random.RandomState, random.Random, io.StringIO)
NEVER_LENT = (types.ModuleType, types.FrameType, types.CodeType, types.TracebackType)


class Namespace(dict[str, Any]):
    """The tests' globals. A name that the tests do not define is looked up on the other side."""

    def __init__(self) -> None:
        super().__init__(__name__="__main__")
        self.ask: Callable[..., Any]
        self.theirs: set[str] = set()  # the solutions define or change these
        self.functions: dict[str, Any] = {}  # looked up once in each cell

    def __missing__(self, name: str) -> Any:
        if name in self.functions:
            return self.functions[name]
        if name in self.theirs or not hasattr(builtins, name):
            for value in self.ask("get", name):
                if issubclass(type(value), Proxy) and callable(value):
                    self.functions[name] = value
                return value
        raise KeyError(name)

    def __contains__(self, name: object) -> bool:
        return super().__contains__(name) or (name in self.theirs and bool(self.ask("get", name)))


class Judge(Peer):
    def __init__(self, link: Link, helper_package: str) -> None:
        self.names = Namespace()
        super().__init__(link, self.names)
        self.names.ask = self.ask
        self.own_modules = {"__main__", "types", helper_package}

    def ask(self, operation: str, /, *args: Any, **kwargs: Any) -> Any:
        try:
            return super().ask(operation, *args, **kwargs)
        except Broken:
            os._exit(1)  # or a test with a bare `except:` could go on to pass

    def perform(self, operation: str, args: list[Any], kwargs: dict[str, Any]) -> Any:
        """A student may use what a test hands over, but not reach through it into the judge."""
        target = args[0]
        if id(target) not in self._numbers:
            raise TypeError("the judge acts only on objects that a test has handed over")
        if operation in ("getattr", "setattr"):
            name = args[1]
            if type(name) is not str or (name.startswith("_") and name != "__name__"):
                raise AttributeError(name)
            own = type(target).__module__.partition(".")[0] in self.own_modules
            method = isinstance(target, HARMLESS) and callable(getattr(target, name, None))
            if not (own or (operation == "getattr" and (method or name == "__name__"))):
                if hasattr(target, name):
                    self.obstacle = (
                        f"a {type(target).__name__} cannot be passed to the student's code"
                    )
                raise AttributeError(name)
        value = super().perform(operation, args, kwargs)
        if issubclass(type(value), NEVER_LENT):
            raise AttributeError(f"a {type(value).__name__} stays with the judge")
        return value

    def run(self, step: Step, code: bytes | None, shell: Shell) -> dict[str, Any]:
        """Run a test cell, or the part of a setup cell that does not need the student's code."""
        self.names.theirs, self.obstacle = set(step.theirs), ""
        self.names.functions.clear()
        for name in step.theirs:
            self.names.pop(name, None)
        outcome = shell.run_step(step, self.names, marshal.loads(code) if code else None)
        outcome.obstacle = "" if outcome.passed else self.obstacle
        return vars(outcome)


def serve(control: Link, student: Link, shell: Shell, settings: dict[str, Any]) -> NoReturn:
    judge = Judge(student, settings["helper_package"])
    judge.names.update(get_ipython=lambda: shell)
    while True:
        code, *step = control.receive()
        control.send(judge.run(Step(*step), code, shell))

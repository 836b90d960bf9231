"""The process that runs the student's cells, and lets the judge call what they define."""

import importlib
import select
from typing import Any, NoReturn

from banditgrader.running.judge.calls import Peer
from banditgrader.running.link import Link
from nbkit.plan import Step
from nbkit.shell import Shell


class Student(Peer):
    def __init__(self, link: Link, shell: Shell) -> None:
        super().__init__(link, shell.user_ns)
        self.shell = shell
        self.operations |= {"get": self._get, "run_beside": self._run_beside}

    def _get(self, name: str) -> list[Any]:
        return [self.namespace[name]] if name in self.namespace else []

    def _run_beside(self, module: str, name: str, /, *args: Any, **kwargs: Any) -> Any:
        return getattr(importlib.import_module(module), name)(*args, **kwargs)

    def printed(self) -> str:
        return self.shell.printed.take()


def serve(control: Link, judge: Link, shell: Shell, settings: dict[str, Any]) -> NoReturn:
    student = Student(judge, shell)
    while True:
        ready, _, _ = select.select([control.socket, judge.socket], [], [])
        if control.socket in ready:
            _, *step = control.receive()
            control.send(vars(shell.run_step(Step(*step))))
        else:
            student.obstacle = ""
            student.answer(*judge.receive()[1:])

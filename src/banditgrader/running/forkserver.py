"""The parent of every student and judge process. It has the libraries loaded, and no course data.

Where forking is missing or unsafe, one of these is started for each process, and becomes it.
"""

import contextlib
import gc
import importlib
import json
import os
import shutil
import signal
import socket
import sys
from typing import Any, NoReturn

from banditgrader.running import student
from banditgrader.running.judge import process as judge
from banditgrader.running.link import Link
from banditgrader.running.sandbox import Sandbox
from nbkit.seeding import seed_everything
from nbkit.shell import make_shell


class ForkServer:
    def __init__(self) -> None:
        print(os.getpid(), flush=True)
        self.null = os.open(os.devnull, os.O_RDWR)
        os.dup2(self.null, 1)
        # Loaded here, matplotlib finds its font cache; in the sandbox it would build a new one.
        importlib.import_module("matplotlib.pyplot").switch_backend(os.environ["MPLBACKEND"])
        self.shell = make_shell()
        self.shell.run_cell("pass")
        _load(sys.argv[1:])
        del sys.argv[1:]
        self.settings: dict[str, Any] = json.loads(sys.stdin.readline() or sys.exit())
        handout, libraries = self.settings["handout"], self.settings["libraries"]
        sys.path[:] = [handout, *libraries]
        packages = {self.settings["helper_package"], "nbkit"} & set(os.listdir(handout))
        for name in list(sys.modules):  # notebooks get the handout's copy, which they may read
            if name.partition(".")[0] in packages:
                del sys.modules[name]
        _load(self.settings["preload"])
        self.sandbox = Sandbox(self.settings) if self.settings["sandbox"] else None

    def become(
        self, role: str, scratch: str, control: socket.socket, other: socket.socket
    ) -> NoReturn:
        os.chdir(scratch)
        os.environ.update(HOME=scratch, TMPDIR=scratch, MPLCONFIGDIR=scratch)
        sys.path.append(scratch)  # last, so that a student's file can shadow nothing
        for standard in range(3):
            os.dup2(self.null, standard)
        if self.sandbox:
            self.sandbox.enter(scratch)
        seed_everything()
        self.shell.prepare(self.settings["output_kb"] * 1000)
        link = Link(control)
        link.send("ready")
        serve = student.serve if role == "student" else judge.serve
        serve(link, Link(other), self.shell, self.settings)

    def fork_on_request(self, requests: socket.socket) -> None:
        children: set[int] = set()
        try:
            while True:
                message, descriptors, _, _ = socket.recv_fds(requests, 2**14, 2)
                if not message:
                    return
                role, argument = json.loads(message)
                if role == "end":
                    _end(pid := argument)
                    children.remove(pid)
                elif pid := os.fork():
                    os.setpgid(pid, pid)
                    children.add(pid)
                else:
                    self._child(requests, role, argument, descriptors)
                for descriptor in descriptors:
                    os.close(descriptor)
                requests.send(str(pid).encode())
        finally:  # the grader has finished, or has been killed
            for pid in children:
                _end(pid)
            shutil.rmtree(self.settings["root"], ignore_errors=True)

    def _child(self, requests: socket.socket, role: str, scratch: str, ends: list[int]) -> NoReturn:
        try:
            requests.close()
            self.become(role, scratch, *(socket.socket(fileno=end) for end in ends))
        finally:
            os._exit(1)


def _load(modules: list[str]) -> None:
    for name in modules:
        with contextlib.suppress(Exception):  # its cell will report that
            importlib.import_module(name)


def _end(pid: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(pid, signal.SIGKILL)
    os.waitpid(pid, 0)


def _inherited(handle: int | str) -> socket.socket:
    if sys.platform == "win32":
        return socket.fromshare(bytes.fromhex(handle))
    return socket.socket(fileno=int(handle))


if __name__ == "__main__":
    gc.disable()  # loading libraries makes many objects, and little garbage
    server = ForkServer()
    gc.freeze()  # or each child's collector would copy every page
    gc.enable()
    sockets = [_inherited(handle) for handle in server.settings["sockets"]]
    if server.settings["fork"]:
        server.fork_on_request(*sockets)
        os._exit(0)  # the grader is waiting, and there is nothing to tidy
    server.become(server.settings["role"], server.settings["scratch"], *sockets)

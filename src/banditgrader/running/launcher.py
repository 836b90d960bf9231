"""Starts and ends the processes that run notebooks."""

import atexit
import collections
import contextlib
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import sysconfig
import tempfile
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from banditgrader.course.errors import CourseError
from banditgrader.course.files import copy_files
from banditgrader.running import jail, sandbox
from nbkit.environment import ENVIRONMENT

KEPT = "HOME LANG LC_ALL LD_LIBRARY_PATH MPLCONFIGDIR SYSTEMROOT TEMP TMP USERPROFILE".split()
KEPT += "XDG_CACHE_HOME OPENBLAS_CORETYPE OPENBLAS_L2_SIZE PYTHONPATH PYTHONUSERBASE".split()
CONFINED = {"PIP_NO_INDEX": "1", "MALLOC_ARENA_MAX": "1"}
# Memory that is handed back after each large array has to be paged in again for the next.
CONFINED |= {"MALLOC_MMAP_THRESHOLD_": str(2**22), "MALLOC_TRIM_THRESHOLD_": str(2**24)}


class _Interpreter:
    """A `forkserver.py` that is loading its libraries, and waits to be told its settings."""

    def __init__(self, ends: list[socket.socket], preload: Sequence[str] = ()) -> None:
        self.ends = ends
        environment = {name: os.environ[name] for name in KEPT if name in os.environ}
        environment |= ENVIRONMENT | CONFINED
        environment["PATH"] = sysconfig.get_path("scripts") + os.pathsep + os.defpath
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "banditgrader.running.forkserver", *preload],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            pass_fds=[] if sys.platform == "win32" else [end.fileno() for end in ends],
            start_new_session=True,  # so that it outlives a killed grader, and clears up
        )

    def tell(self, settings: dict[str, Any]) -> int:
        """Returns its process id, which on Windows is not that of the program that we started."""
        assert self.process.stdin and self.process.stdout
        with self.process.stdout as stdout:
            if not (pid := int(stdout.readline() or 0)):
                raise CourseError("The process that runs notebooks could not be started.")
        if sys.platform == "win32":
            handles = [end.share(pid).hex() for end in self.ends]
        else:
            handles = [end.fileno() for end in self.ends]
        with self.process.stdin as stdin:
            stdin.write(json.dumps({**settings, "sockets": handles}).encode() + b"\n")
        return pid


class _Parent(_Interpreter):
    def __init__(self, preload: Sequence[str] = ()) -> None:
        self.requests, end = socket.socketpair()
        super().__init__([end], preload)


_early: list[_Parent] = []


def start_early(preload: Sequence[str] = ()) -> None:
    """Have the next launcher's libraries load while the caller loads nbgrader."""
    if sys.platform == "linux":
        _early.append(_Parent(preload))
        atexit.register(_early[-1].process.kill)


class Launcher:
    """Owns a temporary folder, with a copy of the handout's files and the scratch folders."""

    def __init__(self, support: dict[str, Path], secrets: list[Path], **settings: Any) -> None:
        jailed = settings["sandbox"] and not sandbox.has_landlock()
        ready_made = jail.READY_MADE if jailed and jail.READY_MADE.is_dir() else None
        self.root = Path(tempfile.mkdtemp(prefix="banditgrader-", dir=ready_made)).resolve()
        handout = self.root / "handout"
        handout.mkdir()
        copy_files(support, handout)
        libraries, secrets = sandbox.libraries(), [*secrets, *sandbox.own_secrets()]
        if jailed:
            jail.share(handout)
        self._free_users, self._users = collections.deque(jail.USERS), dict[int, int]()
        self.settings = settings | {
            "root": str(self.root),
            "jail": str(ready_made or self.root) if jailed else "",
            "handout": str(handout),
            "libraries": libraries,
            "secrets": [str(secret) for secret in secrets],
        }
        self._lock = threading.Lock()
        self._plain: dict[int, subprocess.Popen] = {}
        self._parent = None
        if settings["fork"]:
            self._parent = _early.pop() if _early else _Parent()
            self._parent.tell(self.settings)
            self._parent.ends[0].close()
        try:
            if jailed and not ready_made:  # last, so that the parent clears up if we are killed
                jail.furnish(self.root, sandbox.readable(libraries), secrets)
        except BaseException:
            self.close()
            raise

    def start(self, role: str, scratch: Path, *ends: socket.socket) -> int:
        """The id of a new process, which leads a process group."""
        if not self.settings["jail"]:
            return self._start(role, scratch, *ends)
        jail.hand_over(scratch, user := self._free_users.popleft())
        self._users[pid := self._start(role, scratch, *ends)] = user
        return pid

    def _start(self, role: str, scratch: Path, *ends: socket.socket) -> int:
        if self._parent:
            return self._request(role, str(scratch), [end.fileno() for end in ends])
        interpreter = _Interpreter(list(ends))
        pid = interpreter.tell(self.settings | {"role": role, "scratch": str(scratch)})
        self._plain[pid] = interpreter.process
        return pid

    def end(self, pid: int) -> None:
        if user := self._users.pop(pid, None):
            self._free_users.append(user)  # last, so its processes are long gone by its next turn
        if self._parent:
            with contextlib.suppress(CourseError):  # a parent that has ended took them with it
                self._request("end", pid, [])
        elif process := self._plain.pop(pid, None):
            if sys.platform != "win32":
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    os.killpg(pid, signal.SIGKILL)
            process.kill()
            process.wait()

    def _request(self, role: str, argument: int | str, descriptors: list[int]) -> int:
        assert self._parent
        try:
            with self._lock:
                message = json.dumps([role, argument]).encode()
                socket.send_fds(self._parent.requests, [message], descriptors)
                return int(self._parent.requests.recv(64))
        except (OSError, ValueError) as error:
            raise CourseError("The process that runs notebooks has ended unexpectedly.") from error

    def close(self) -> None:
        if self._parent:
            self._parent.requests.shutdown(socket.SHUT_RDWR)
            self._parent.process.wait()
        for pid in list(self._plain):
            self.end(pid)
        shutil.rmtree(self.root, ignore_errors=True)

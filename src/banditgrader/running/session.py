"""A student's process and its judge, watched so that they keep within the limits."""

import contextlib
import functools
import marshal
import os
import shutil
import socket
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import psutil

from banditgrader.config import Limits
from banditgrader.course.errors import CourseError
from banditgrader.course.files import copy_files
from banditgrader.running.launcher import Launcher
from banditgrader.running.link import Broken, Link
from nbkit.outcomes import Outcome
from nbkit.plan import Role, Step
from nbkit.statements import compiled
from nbkit.watch import CRASHED, LOOK_SECONDS, Stopped, Watch


class Session:
    def __init__(
        self, launcher: Launcher, limits: Limits, files: dict[str, dict[str, Path]]
    ) -> None:
        """`files` holds what "student" finds in its folder, and "judge" if there is to be one."""
        self.launcher, self.limits = launcher, limits
        self.folder = Path(tempfile.mkdtemp(dir=launcher.root))
        self.links: dict[str, Link] = {}
        self.pids: list[int] = []
        self.between = socket.socketpair()
        for role, between in zip(files, self.between, strict=False):
            (scratch := self.folder / role).mkdir()
            copy_files(files[role], scratch)
            ours, theirs = socket.socketpair()
            with theirs, between:
                self.pids.append(launcher.start(role, scratch, theirs, between))
            self.links[role] = Link(ours)
        self.given = _usage(self.folder / "student", limits.files)
        try:
            for link in self.links.values():
                link.receive()
        except Broken:
            self.close()
            raise CourseError("A process for running notebooks could not be started.") from None
        self.next_look = time.monotonic() + LOOK_SECONDS

    def ask(self, step: Step, spent: Callable[[float], None]) -> Outcome:
        watch = Watch(self.limits.memory_mb)

        def look() -> None:
            if time.monotonic() >= self.next_look:
                self.next_look = time.monotonic() + LOOK_SECONDS
                pids = self.pids + self._descendants()
                self._keep_within_limits(pids)
                spent(watch.look(pids))

        judged = step.role in (Role.JUDGED, Role.SETUP) and "judge" in self.links
        link = self.links["judge" if judged else "student"]
        try:
            link.socket.settimeout(self.limits.notebook_seconds)
            link.send(_bytecode(step.source) if judged else None, *step)
            link.socket.settimeout(LOOK_SECONDS)
            (reply,) = link.receive(look)
        except (Broken, TypeError, ValueError):
            raise Stopped(CRASHED) from None
        return Outcome.of(reply)

    def _keep_within_limits(self, pids: list[int]) -> None:
        limits, tasks = self.limits, 0
        for pid in set(pids) - set(self.pids[1:]):
            with contextlib.suppress(psutil.Error):
                tasks += psutil.Process(pid).num_threads()
            if tasks > limits.processes:
                raise Stopped(f"started more than {limits.processes} processes or threads")
        count, size = _usage(self.folder / "student", self.given[0] + limits.files)
        if count - self.given[0] > limits.files or size - self.given[1] > limits.file_mb * 2**20:
            raise Stopped(f"wrote more than {limits.file_mb} MB or {limits.files} files")

    def _descendants(self) -> list[int]:
        """The rest of the student's process group, which nothing in the sandbox can leave."""
        members = []
        for pid in psutil.pids() if sys.platform != "win32" else []:
            with contextlib.suppress(OSError):
                if os.getpgid(pid) == self.pids[0] != pid:
                    members.append(pid)
        return members

    def close(self) -> None:
        for pid in self.pids:
            self.launcher.end(pid)
        for end in (*self.between, *(link.socket for link in self.links.values())):
            end.close()
        with contextlib.suppress(RecursionError):
            shutil.rmtree(self.folder, ignore_errors=True)


@functools.lru_cache(maxsize=512)
def _bytecode(test: str) -> bytes | None:
    """Compiled once here, and not again by each judge."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return marshal.dumps(compiled(test))
    except (SyntaxError, ValueError):  # the judge will report it
        return None


def _usage(folder: Path, most: int) -> tuple[int, int]:
    """How many entries a folder holds, counting only just past `most`, and their size."""
    count, size, folders = 0, 0, [str(folder)]
    while folders and count <= most:
        with contextlib.suppress(OSError), os.scandir(folders.pop()) as entries:
            for entry in entries:
                count, size = count + 1, size + entry.stat(follow_symlinks=False).st_size
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
    return count, size

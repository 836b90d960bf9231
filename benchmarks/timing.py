"""Runs a command as a user would, and measures it."""

import contextlib
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import NamedTuple

import psutil

SCRIPTS = Path(sys.executable).parent
# Python's default, which a build machine may have changed, is to keep its bytecode.
ENVIRONMENT = {"PYTHONDONTWRITEBYTECODE": "", "PATH": f"{SCRIPTS}:/usr/bin:/bin"}


class Used(NamedTuple):
    seconds: float
    megabytes: float  # the most that all its processes held, with shared pages counted once
    printed: str

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.megabytes:.0f} MB"


def timed(
    folder: Path, *words: object, program: str | Path = "banditgrader", weigh: bool = True
) -> Used:
    """To `weigh` it twice a second takes a few percent of a core."""
    start, peak, ended = time.perf_counter(), 0, threading.Event()
    command = [SCRIPTS / program, *map(str, words)]
    run = psutil.Popen(
        command, cwd=folder, env=ENVIRONMENT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )

    def watch() -> None:
        nonlocal peak
        while weigh and not ended.wait(0.5):
            with contextlib.suppress(psutil.Error):  # one ended while we counted
                processes = [run, *run.children(recursive=True)]
                peak = max(peak, sum(process.memory_full_info().pss for process in processes))

    threading.Thread(target=watch, daemon=True).start()
    printed = run.communicate()[0].decode()
    ended.set()
    if run.returncode:
        sys.exit(f"{program} {words[0]} failed:\n{printed}")
    return Used(time.perf_counter() - start, peak / 2**20, printed)

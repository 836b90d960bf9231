"""How many cores there are, and a way to use them all for the grader's own work."""

import contextlib
import multiprocessing
import os
import sys
import threading
from collections.abc import Callable, Sequence
from typing import TypeVar

T = TypeVar("T")
LEAST = 10  # items that are worth a process


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def share_out(work: Callable[[T], None], items: Sequence[T]) -> None:
    """Call `work` on each item, perhaps in another process, and perhaps twice."""
    may_fork = sys.platform == "linux" and threading.active_count() == 1
    count = max(min(cores() * may_fork, len(items) // LEAST), 1)
    own, *shares = (items[n::count] for n in range(count))
    helpers = [
        multiprocessing.get_context("fork").Process(
            target=_help, args=(work, share, os.getpid()), daemon=True
        )
        for share in shares
    ]
    for helper in helpers:
        helper.start()
    for item in own:
        work(item)
    for helper, share in zip(helpers, shares, strict=True):
        helper.join()
        for item in share if helper.exitcode else ():  # so that its error is raised here
            work(item)


def _help(work: Callable[[T], None], share: Sequence[T], parent: int) -> None:
    with contextlib.suppress(BaseException):
        for item in share:
            if os.getppid() == parent:  # or it would keep a killed run's lock
                work(item)
        os._exit(0)
    os._exit(1)

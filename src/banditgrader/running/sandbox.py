"""Confinement on Linux: Landlock or a jail for files, seccomp for system calls, and limits."""

import errno
import functools
import os
import socket
import sys
import sysconfig
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from banditgrader.running import jail

PACKAGE = Path(__file__).resolve().parents[1]
SYSTEM_FILES = """
    /bin /lib /lib64 /usr/bin /usr/lib /usr/lib64 /usr/local/lib /usr/share/fonts /usr/share/locale
    /usr/share/zoneinfo /etc/alternatives /etc/fonts /etc/ld.so.cache /etc/localtime /etc/mime.types
    /dev/null /dev/urandom /dev/zero /proc/cpuinfo /proc/meminfo /sys/devices/system/cpu
""".split()

# Any call that is not named here or in `_filter` fails. The walls decide which paths they reach.
SYSTEM_CALLS = """
    read write readv writev pread64 pwrite64 lseek close close_range dup dup2 dup3 pipe pipe2
    sendfile copy_file_range fsync fdatasync ftruncate flock fadvise64
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2
    readlink readlinkat getdents getdents64 getcwd chdir fchdir umask
    mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 symlink symlinkat
    mmap munmap mremap mprotect madvise brk mbind membarrier
    futex set_robust_list set_tid_address rseq arch_prctl sched_yield sched_getaffinity getcpu
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigtimedwait rt_sigsuspend sigaltstack
    restart_syscall alarm setitimer getitimer pause nanosleep clock_nanosleep
    clock_gettime clock_getres gettimeofday time times getrusage getrlimit sysinfo uname getrandom
    getpid getppid gettid getpgrp getuid geteuid getgid getegid getgroups getresuid getresgid
    select pselect6 poll ppoll epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2
    recvfrom sendto getsockname shutdown
    clone fork vfork execve wait4 waitid exit exit_group
""".split()
# Copying a file sets these. They report success and do nothing, since Landlock does not see them.
IGNORED_CALLS = "chmod fchmod fchmodat utimensat listxattr llistxattr".split()


def has_landlock() -> bool:
    import landlock

    try:
        return bool(landlock.landlock_abi_version())
    except (OSError, ValueError):  # the library cannot word its error for a release like `6.6.105+`
        return False


def obstacle() -> str:
    """Why this system has no sandbox, or nothing if it has one."""
    if sys.platform != "linux":
        return f"it needs Linux, and this is {sys.platform}"
    if not has_landlock() and (missing := jail.missing_rights()):
        needed = f"the capabilities {', '.join(missing)}" if os.geteuid() == 0 else "root"
        return f"this kernel offers no Landlock, and without that it needs {needed}"
    try:
        import pyseccomp  # noqa: F401
    except (ImportError, OSError, RuntimeError):
        return "libseccomp is not installed (on Debian or Ubuntu: apt install libseccomp2)"
    return ""


def libraries() -> list[str]:
    """Where modules are installed: the search path, less such folders as the course's."""
    standard = sysconfig.get_path("stdlib"), os.path.join(sys.base_exec_prefix, "DLLs")
    return [p for p in sys.path if p.startswith(standard) or p.endswith("-packages")]


def readable(libraries: list[str]) -> set[Path]:
    python = [
        f"{prefix}/{part}"
        for prefix in (sys.prefix, sys.base_prefix)
        for part in ("lib", "bin", "pyvenv.cfg")
    ]
    return {*map(Path, [*SYSTEM_FILES, *python, *libraries])}


def own_secrets() -> list[Path]:
    """An installed copy of the grader carries the lessons' solutions."""
    return [Path.home(), PACKAGE, *(Path(p, PACKAGE.name) for p in libraries())]


def _without(path: Path, secrets: list[Path], top: bool = True) -> Iterator[Path]:
    """Paths that together cover `path` but no secret, since Landlock can only allow."""
    real = path.resolve()
    escapes = not top and path.is_symlink() and any(real.is_relative_to(s) for s in secrets)
    if real in secrets or escapes or not real.exists():
        return
    if any(secret.parts[: len(real.parts)] == real.parts for secret in secrets):
        for child in real.iterdir():
            yield from _without(child, secrets, top=False)
    else:
        yield real


def _rules(libraries: list[str], shared: str, secrets: Iterable[str]) -> Callable[[str], Any]:
    """Makes Landlock rulesets that let all but the secrets be read, and one folder be written."""
    from landlock import FSAccess, Ruleset

    hidden = [Path(secret).resolve() for secret in secrets]
    paths = {p for root in {*readable(libraries), Path(shared)} for p in _without(root, hidden)}
    paths = {path for path in paths if paths.isdisjoint(path.parents)}
    read = FSAccess.READ_FILE | FSAccess.EXECUTE
    allowed = [
        (read, [str(path) for path in paths if not path.is_dir()]),
        (read | FSAccess.READ_DIR, [str(path) for path in paths if path.is_dir()]),
        (FSAccess.READ_DIR, [path for path in libraries if os.path.isdir(path)]),
        (FSAccess.all_file(), [os.devnull]),
    ]

    def ruleset(writable: str) -> Any:
        rules = Ruleset()
        for access, places in allowed:
            rules.allow(*places, rules=access)
        rules.allow(writable)
        return rules

    return ruleset


class Landlock:
    """Two rulesets, and both must allow an access.

    Hiding the secrets takes hundreds of rules, so that one is made once. The other is a process's
    own, and shuts it out of the others' folders.
    """

    def __init__(self, libraries: list[str], shared: str, secrets: list[str], root: str) -> None:
        self.common = _rules(libraries, shared, secrets)(root)
        self.own = _rules(libraries, shared, [root])

    def enter(self, scratch: str) -> None:
        self.own(scratch).apply()
        self.common.apply()
        os.close(self.common._fd)  # with which a rule could be added for later processes


class Sandbox:
    """Worked out once, from the launcher's settings, then entered by each new process."""

    def __init__(self, settings: dict[str, Any]) -> None:
        self.limits, self.filter = settings, _filter()
        self.enter_walls = (
            functools.partial(jail.enter, settings["jail"])
            if settings["jail"]
            else Landlock(*(settings[k] for k in ("libraries", "handout", "secrets", "root"))).enter
        )

    def enter(self, scratch: str) -> None:
        import resource

        limits = self.limits
        for name, most in [
            (resource.RLIMIT_AS, limits["memory_mb"] * 2**20),
            (resource.RLIMIT_FSIZE, limits["file_mb"] * 2**20),
            (resource.RLIMIT_CPU, int(limits["notebook_seconds"]) + 1),
            (resource.RLIMIT_NOFILE, 256),
            (resource.RLIMIT_CORE, 0),
        ]:
            _, hard = resource.getrlimit(name)
            most = most if hard == resource.RLIM_INFINITY else min(most, hard)
            resource.setrlimit(name, (most, most))
        self.enter_walls(scratch)
        self.filter.load()


def _filter() -> Any:
    import fcntl
    import termios

    from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, Arg, SyscallFilter

    calls = SyscallFilter(ERRNO(errno.EPERM))
    for name in SYSTEM_CALLS:
        calls.add_rule(ALLOW, name)
    for name in IGNORED_CALLS:
        calls.add_rule(ERRNO(0), name)
    calls.add_rule(ERRNO(errno.ENOSYS), "clone3")  # the C library then falls back on clone
    calls.add_rule(ALLOW, "prlimit64", Arg(2, EQ, 0))  # read a limit, never set one
    # asyncio needs a pair of sockets. A stream pair cannot be pointed at any other address.
    calls.add_rule(ALLOW, "socketpair", Arg(1, MASKED_EQ, 0xF, socket.SOCK_STREAM))
    for name, flags in (("open", 1), ("openat", 2)):
        # Before Linux 6.2, Landlock lets a file that is opened for reading be truncated.
        calls.add_rule(ALLOW, name, Arg(flags, MASKED_EQ, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            calls.add_rule(ALLOW, name, Arg(flags, MASKED_EQ, os.O_ACCMODE, mode))
    # The other commands of these two can have signals sent to any process.
    for (
        command
    ) in "F_DUPFD F_DUPFD_CLOEXEC F_GETFD F_SETFD F_GETFL F_SETFL F_GETLK F_SETLK".split():
        calls.add_rule(ALLOW, "fcntl", Arg(1, EQ, getattr(fcntl, command)))
    for command in "FIOCLEX FIONCLEX FIONBIO FIONREAD TCGETS TIOCGWINSZ".split():
        calls.add_rule(ALLOW, "ioctl", Arg(1, EQ, getattr(termios, command)))
    return calls

"""Makes a process's randomness repeatable, so that one file always gets one score."""

import os
import random
import sys
import traceback

import numpy.random  # now, since importing it draws entropy

_seed_generator = random.Random.seed


def seed_everything(seed: str = "banditgrader") -> None:
    """Seed the global generators, and give each later unseeded one a stream of its own."""
    entropy, for_imports = random.Random(seed), random.Random(f"{seed}, importing")

    def urandom(size: int) -> bytes:
        # A module may have been loaded beforehand, so its import must not move the stream on.
        callers = (frame.f_code.co_name for frame, _ in traceback.walk_stack(sys._getframe()))
        return (for_imports if "_find_and_load" in callers else entropy).randbytes(size)

    def seed_generator(self: random.Random, a: int | None = None, version: int = 2) -> None:
        _seed_generator(self, int.from_bytes(urandom(16), "little") if a is None else a, version)

    # numpy's unseeded generators and `secrets` both draw through random._urandom.
    os.urandom = random._urandom = urandom  # type: ignore[attr-defined, assignment]
    random.Random.seed = seed_generator  # type: ignore[method-assign, assignment]
    random.seed = seed_generator.__get__(random._inst)  # type: ignore[attr-defined]
    random.seed()
    numpy.random.seed(entropy.getrandbits(32))

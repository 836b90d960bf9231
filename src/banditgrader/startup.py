"""Makes loading nbgrader quicker, in a process that is ours. Call `hasten` before any of it."""

import atexit
import gc
import sys


def hasten() -> None:
    # jsonschema would spend over a second loading these, for formats that notebooks never use.
    for name in ("rfc3987_syntax", "rfc3986_validator", "isoduration"):
        sys.modules.setdefault(name, None)  # type: ignore[arg-type]
    gc.set_threshold(50_000)  # imports make many objects, and little garbage
    atexit.register(gc.freeze)  # or Python would look through them all once more as it exits

"""What `run_autograder` starts."""

from pathlib import Path

from banditgrader.running.launcher import start_early
from banditgrader.startup import hasten

if __name__ == "__main__":
    hasten()
    start_early()
    from banditgrader.platforms.gradescope.run import autograde

    autograde(Path.cwd())

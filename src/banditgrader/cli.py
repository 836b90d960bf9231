"""The `banditgrader` command. Each subcommand imports its work, so that help is quick."""

import argparse
import os
import sys
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from banditgrader.course.errors import CourseError
from banditgrader.running.launcher import start_early
from banditgrader.startup import hasten

if TYPE_CHECKING:
    from traitlets.config import Config

    from banditgrader.course.assignment import Assignment


def _assignments(arguments: Namespace, config: "Config | None" = None) -> list["Assignment"]:
    from banditgrader.course.assignment import Assignment
    from banditgrader.course.folders import Course

    course = Course.open() if config is None else Course(config)
    return [Assignment(course, name) for name in course.assignments(arguments.assignment)]


def init(arguments: Namespace) -> None:
    """make a new course folder"""
    from banditgrader.init import init

    init(arguments.folder)
    print(f"Made a course in {arguments.folder}. Change to it and run `banditgrader release`.")


def demo(arguments: Namespace) -> None:
    """take a simulated class from release to report"""
    from banditgrader.demo import demo

    demo(arguments.folder)


def release(arguments: Namespace) -> None:
    """check the source, and write release/ and the handouts"""
    start_early()
    from banditgrader.release.handout import release

    for assignment in _assignments(arguments):
        print(release(assignment))


def gradescope(arguments: Namespace) -> None:
    """write an autograder for Gradescope, and print the outline to enter there"""
    start_early()
    from banditgrader.platforms.gradescope.archive import write_autograder
    from banditgrader.platforms.gradescope.packed import Options

    (assignment,) = _assignments(arguments)
    options = Options(arguments.show, arguments.minutes, arguments.memory)
    print(write_autograder(assignment, arguments.to, options))


def collect(arguments: Namespace) -> None:
    """put a platform's download into submitted/"""
    from banditgrader.platforms.collect import collect

    (assignment,) = _assignments(arguments)
    print(collect(assignment, arguments.archive, arguments.roster, arguments.replace))


def grade(arguments: Namespace) -> None:
    """grade submitted/, and write the feedback pages"""
    from banditgrader.config import MANY, CourseSettings, load

    config = load(Path.cwd().resolve())
    folders = config.CourseDirectory
    submitted = Path(folders.root, folders.get("submitted_directory", "submitted"))
    many = arguments.student == "*" and len(list(submitted.glob("*"))) > MANY
    start_early(CourseSettings(config).preload if many else [])
    from banditgrader.grading.batch import grade, summary
    from banditgrader.pages.feedback_folder import write_pages

    assignments = _assignments(arguments, config)
    course, student = assignments[0].course, arguments.student
    course.sandbox = course.sandbox and not arguments.no_sandbox
    theirs = [a for a in assignments if student in course.students("submitted", a.name)]
    with course.locked():
        for assignment in theirs or assignments:
            batch = grade(assignment, student, arguments.jobs, arguments.force, arguments.figures)
            write_pages(assignment, batch.standings)
            print(summary(batch))
    print(f"Feedback pages are in {course.folders.feedback_directory}{os.sep}")


def mark(arguments: Namespace) -> None:
    """mark written answers, settle reviews and regrade, in a browser"""
    from banditgrader.marking.server import serve

    (assignment,) = _assignments(arguments)
    print(serve(assignment, arguments.port, not arguments.no_browser))


def answers(arguments: Namespace) -> None:
    """write the answers as a page or a sheet, for assistants to mark"""
    from banditgrader.marking.assistants import write_answers

    (assignment,) = _assignments(arguments)
    print(write_answers(assignment, arguments.questions, arguments.to, arguments.split))


def marks(arguments: Namespace) -> None:
    """read assistants' marks and comments back"""
    from banditgrader.marking.assistants import read_marks

    (assignment,) = _assignments(arguments)
    print(read_marks(assignment, arguments.files))


def feedback(arguments: Namespace) -> None:
    """write the feedback pages again, after marking"""
    from banditgrader.pages.feedback_folder import write_feedback

    for assignment in _assignments(arguments):
        print(write_feedback(assignment))


def export(arguments: Namespace) -> None:
    """write the grades as CSV, or fill in Canvas's or Moodle's sheet"""
    from banditgrader.course.folders import Course
    from banditgrader.gradebook.export import export_csv
    from banditgrader.platforms.grade_sheets import fill_sheet

    sheet, name = arguments.canvas or arguments.moodle, arguments.assignment
    if arguments.column and not arguments.canvas:
        raise CourseError("--column names a column of Canvas's sheet: give --canvas SHEET too.")
    if sheet is None:
        if arguments.scale or not arguments.penalty:
            raise CourseError("--scale and --no-penalty need a sheet: give --canvas or --moodle.")
        print(export_csv(Course.open(), [name] if name else [], arguments.to, arguments.zero))
        return
    if name is None:
        raise CourseError("A platform's sheet takes one assignment: name it after `export`.")
    (assignment,) = _assignments(arguments)
    platform = "canvas" if arguments.canvas else "moodle"
    options = {each: getattr(arguments, each) for each in ("zero", "scale", "column", "penalty")}
    print(fill_sheet(assignment, platform, sheet, arguments.to, **options))


def pack(arguments: Namespace) -> None:
    """zip the feedback for upload to Canvas or Moodle"""
    from banditgrader.platforms.pack import pack

    (assignment,) = _assignments(arguments)
    print(pack(assignment, arguments.platform, arguments.to))


def report(arguments: Namespace) -> None:
    """write one page on what to teach again, and on work with one origin"""
    from banditgrader.course.summary import Summary
    from banditgrader.pages.report import write_report

    (assignment,), summary = _assignments(arguments), Summary()
    summary.headline = f"Report: {write_report(assignment, arguments.to, summary)}"
    print(summary)


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("give a whole number, 1 or more")
    return int(text)


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="banditgrader", description="Run the course that is in the current folder."
    )
    commands = top.add_subparsers(required=True, metavar="COMMAND")

    def command(run: Callable[[Namespace], None], takes: str = "one") -> Any:
        new = commands.add_parser(run.__name__, help=run.__doc__, description=run.__doc__)
        new.set_defaults(run=run)
        if takes == "one":
            new.add_argument("assignment", metavar="ASSIGNMENT")
        elif takes == "any":
            new.add_argument("assignment", metavar="ASSIGNMENT", nargs="?", help="default: all")
        return new

    def file(to: Any, name: str, metavar: str, help: str, **more: Any) -> None:
        to.add_argument(name, type=Path, metavar=metavar, help=help, **more)

    def flag(to: Any, name: str, help: str) -> None:
        to.add_argument(name, action="store_true", help=help)

    file(command(init, "none"), "folder", "DIR", "a new or empty folder")
    file(command(demo, "none"), "folder", "DIR", "default: demo", nargs="?", default=Path("demo"))
    command(release, "any")

    each = command(gradescope)
    file(each, "--to", "ZIP", "the archive to write", required=True)
    times = ["after_published", "after_due_date", "visible"]
    about = "when students see hidden checks (default: after_published)"
    each.add_argument("--show", choices=times, default=times[0], help=about)
    about = "as set on Gradescope (default: %(default)s)"
    each.add_argument("--minutes", type=_positive, default=10, help=f"its timeout, {about}")
    each.add_argument("--memory", type=_positive, default=768, metavar="MB", help=about)

    each = command(collect)
    file(each, "archive", "ARCHIVE", "the zip from Canvas, Moodle or Gradescope")
    file(each, "--roster", "SHEET", "Canvas's gradebook export, or Moodle's grading worksheet")
    flag(each, "--replace", "take this download, even if it seems older or wrong")

    each = command(grade, "any")
    each.add_argument("--jobs", type=_positive, help="submissions at once (default: one a core)")
    each.add_argument("--student", default="*", metavar="ID", help="grade this student alone")
    flag(each, "--force", "grade unchanged work again")
    flag(each, "--figures", "run the figure cells too")
    flag(each, "--no-sandbox", "run students' code unconfined")

    each = command(mark)
    each.add_argument("--port", type=_positive, default=0, help="default: any that is free")
    flag(each, "--no-browser", "only print the page's address")

    each = command(answers)
    about = "the grade_id of a written answer (default: all)"
    each.add_argument("questions", metavar="QUESTION", nargs="*", default=[], help=about)
    file(each, "--to", "FILE", "the page (.html) or sheet (.csv) to write", required=True)
    about = "share the class among N files"
    each.add_argument("--split", type=_positive, default=1, metavar="N", help=about)

    file(command(marks), "files", "FILE", "what a page gave back, or a sheet filled in", nargs="+")
    command(feedback, "any")

    each = command(export, "any")
    file(each, "--to", "FILE", "the CSV file to write", required=True)
    platforms = each.add_mutually_exclusive_group()
    file(platforms, "--canvas", "SHEET", "fill in Canvas's gradebook export")
    file(platforms, "--moodle", "SHEET", "fill in Moodle's grading worksheet")
    each.add_argument("--column", help="the title or id of the assignment in Canvas's sheet")
    flag(each, "--scale", "scale to the sheet's maximum")
    each.add_argument(
        "--no-penalty", dest="penalty", action="store_false", help="leave lateness to Moodle"
    )
    each.add_argument(
        "--zero",
        action="append",
        default=[],
        choices=["missing", "unreadable", "unmarked"],
        help="count such work as 0, instead of leaving the grade empty; may be repeated",
    )

    each = command(pack)
    platforms = each.add_mutually_exclusive_group(required=True)
    for name in ("canvas", "moodle"):
        about = f"as {name.title()} takes it"
        platforms.add_argument(
            f"--{name}", dest="platform", action="store_const", const=name, help=about
        )
    file(each, "--to", "ZIP", "the archive to write", required=True)

    file(command(report), "--to", "FILE", "the page to write (default: reports/ASSIGNMENT.html)")
    return top


def main() -> None:
    arguments = parser().parse_args()
    hasten()
    try:
        arguments.run(arguments)
    except (CourseError, OSError) as error:
        sys.exit(f"banditgrader: {error}")
    except KeyboardInterrupt:
        sys.exit("banditgrader: interrupted. Finished work is kept; run it again to carry on.")

"""What nbgrader's commands and the formgrader's buttons load, to do their job our way.

A converter makes its exporter before it touches a file. Its own loop would then follow links in
a submission, skip a changed one, and delete a release that fails. So each of these does the whole
job as it is made, and leaves that loop an empty list.
"""

import fnmatch
from pathlib import Path
from typing import Any

from nbconvert.exporters import NotebookExporter
from nbgrader.converters import NbGraderException
from nbgrader.plugins import ExportPlugin
from traitlets.config import Application, Config

from banditgrader import config
from banditgrader.course.assignment import Assignment
from banditgrader.course.errors import CourseError
from banditgrader.course.folders import Course
from banditgrader.gradebook.cells import register
from banditgrader.gradebook.export import export_csv
from banditgrader.grading.batch import grade, summary
from banditgrader.pages.feedback_folder import write_feedback
from banditgrader.release.handout import release


def course_of(caller: Any) -> Course:
    """The course as `banditgrader` would open it, with the options given to nbgrader on top.

    What nbgrader has loaded is not used: a formgrader that is running never forgets a setting.
    """
    app, root = caller, Path(caller.coursedir.root)
    while app is not None and not isinstance(app, Application):
        app = app.parent
    if app is None:  # nbgrader's Python API, whose caller has given the settings
        return Course.open(root, [caller.config, Config(CourseDirectory={"root": str(root)})])
    here = Path.cwd() if getattr(app, "load_cwd_config", True) else root
    named = [config.read(Path(file))] if (file := getattr(app, "config_file", "")) else []
    return Course.open(here, [*named, app.cli_config, Config(CourseDirectory={"root": str(root)})])


class WholeJob(NotebookExporter):
    def __init__(self, parent: Any, **kwargs: Any) -> None:
        super().__init__(parent=parent, **kwargs)
        try:
            course, wanted = course_of(parent), parent.coursedir.assignment_id
            for name in fnmatch.filter(course.assignments(), wanted) or course.assignments(wanted):
                parent.log.info("%s", self.run(parent, Assignment(course, name)))
        except (CourseError, OSError) as error:
            parent.log.error("%s", error)
            raise NbGraderException(str(error)) from None
        parent.assignments = {}

    def run(self, converter: Any, assignment: Assignment) -> object:
        """Returns what to tell the instructor."""
        raise NotImplementedError


class Release(WholeJob):
    def run(self, converter: Any, assignment: Assignment) -> object:
        course = assignment.course
        folder = course.path("release", assignment.name)
        if converter.force or not folder.exists():
            return release(assignment, database=not converter.no_database)
        if not converter.no_database:
            with course.locked(), course.gradebook() as gradebook:
                register(gradebook, assignment)
        return f"Skipping existing assignment: {folder} (--force replaces it)"


class Grade(WholeJob):
    def run(self, converter: Any, assignment: Assignment) -> object:
        course, student = assignment.course, converter.coursedir.student_id
        if not converter.create_student:
            course.config.Autograde.create_student = False
        return summary(grade(assignment, student, force=converter.force))


class Feedback(WholeJob):
    def run(self, converter: Any, assignment: Assignment) -> object:
        return write_feedback(assignment, converter.coursedir.student_id)


class Export(ExportPlugin):
    def export(self, gradebook: object) -> None:
        names, students = list(map(str, self.assignment)), list(map(str, self.student))
        try:
            to = Path(self.to or "grades.csv")
            self.log.info("%s", export_csv(course_of(self.parent), names, to, students=students))
        except (CourseError, OSError) as error:
            raise SystemExit(str(error)) from error

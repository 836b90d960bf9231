"""Feedback zipped under the names by which each platform hands it to the right student."""

import io
import zipfile
from collections.abc import Iterable
from pathlib import Path, PurePath

import nbformat

from banditgrader.course.assignment import Assignment
from banditgrader.course.errors import CourseError
from banditgrader.course.ledger import Ledger, Receipt
from banditgrader.course.sheets import write_output
from banditgrader.course.summary import Summary
from banditgrader.gradebook.record import Status
from banditgrader.gradebook.standings import Standing, standings
from banditgrader.pages.feedback import feedback_markdown
from banditgrader.pages.feedback_folder import whole_page, write_pages
from banditgrader.platforms.archives import CANVAS, FEEDBACK
from banditgrader.platforms.grade_sheets import MOODLE_ORDER

SUFFIXES = [".ipynb", ".zip", ".html", ".py", ".txt", ".md"]  # that can hold feedback, best first


def pack(assignment: Assignment, platform: str, to: Path) -> Summary:
    course, summary = assignment.course, Summary()
    ledger = Ledger.load(course, assignment.name)
    if ledger.platform == "gradescope":
        raise CourseError(
            f"`pack` does not apply: {assignment.name} was collected from Gradescope, which takes "
            "no archive of feedback. `banditgrader feedback` writes a page for each student."
        )
    if ledger.platform != platform:
        raise CourseError(
            f"{assignment.name} was not collected from {platform.title()}, which takes feedback "
            "only under the names in its download. Run `banditgrader collect` on that first."
        )
    if to.exists() and not _is_ours(to):
        raise CourseError(f"{to} exists, and is not a feedback archive. Choose another name.")
    files: dict[str, Standing] = {}
    with course.locked():
        with course.gradebook() as gradebook:
            everyone = standings(gradebook, assignment)
        write_pages(assignment, everyone)
        for standing in (s for s in everyone if s.status != Status.MISSING):
            student, receipt = standing.student, ledger.receipts.get(standing.student)
            if receipt is None:
                summary.note(f"Left out: not in {platform.title()}'s download", student)
            elif not standing.marks and standing.status == Status.REVIEW:
                summary.note("Left out: not graded yet", student)
            elif platform == "moodle":
                # Moodle splits the name at underscores, and takes the second piece for the id.
                # Without the last one, Moodle 4.0 and older ignore the whole zip.
                folder = f"{receipt.name.replace('_', ' ')}_{receipt.number}_assignsubmission_file_"
                files[f"{folder}/feedback.html"] = standing
            elif name := _canvas_name(receipt):
                files[name] = standing
            else:
                summary.note("Left out: handed in no file that could hold feedback", student)
            if standing.marks and not standing.final:
                summary.note("Marking is not finished, as their feedback says", student)
        if not files:
            raise CourseError(
                f"Nothing of {assignment.name} is graded yet: run `banditgrader grade`."
            )
        write_output(to, _zip((name, _file(assignment, s, name)) for name, s in files.items()))
    summary.headline = f"Wrote {to}. Students with feedback: {len(files)}."
    summary.headline += f" {MOODLE_ORDER}" if platform == "moodle" else ""
    return summary


def _canvas_name(receipt: Receipt) -> str | None:
    uploads = [n for n in receipt.files if (found := CANVAS.fullmatch(n)) and found["attachment"]]
    return next((n for suffix in SUFFIXES for n in uploads if n.lower().endswith(suffix)), None)


def _file(assignment: Assignment, standing: Standing, name: str) -> bytes:
    """Canvas shows it under the name of the student's own file, so it must be of that kind."""
    suffix = PurePath(name).suffix.lower()
    if suffix in (".zip", ".html"):
        page = whole_page(assignment, standing)
        return _zip([("feedback.html", page)]) if suffix == ".zip" else page
    text = feedback_markdown(assignment, standing)
    if suffix == ".ipynb":
        cell = nbformat.v4.new_markdown_cell(text, id="feedback")
        text = nbformat.writes(nbformat.v4.new_notebook(cells=[cell]))
    elif suffix == ".py":
        text = "".join(f"# {line}\n" for line in text.splitlines())
    return text.encode()


def _zip(files: Iterable[tuple[str, bytes]]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.comment = FEEDBACK
        for name, data in files:
            archive.writestr(name, data)
    return content.getvalue()


def _is_ours(path: Path) -> bool:
    """Canvas's download has the same names inside, and must not be overwritten."""
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return archive.comment == FEEDBACK

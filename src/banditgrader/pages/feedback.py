"""What a student gets back. It is built from their own cells, so no hidden text can reach it."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from banditgrader.course.assignment import Assignment, Master
from banditgrader.gradebook.standings import Mark, Standing
from banditgrader.grading.autograded import NOT_RERUN, defused
from banditgrader.pages.render import render
from banditgrader.pages.work import Work, check_of, prompt_of, title_of
from nbkit.cells import Cell, field_of, kind_of, nbgrader_of
from nbkit.results import Result

TEMPLATE = Path(__file__).parent / "feedback.html"


class Check(NamedTuple):
    name: str
    state: str
    result: str
    score: str


@dataclass
class Section:
    """One exercise or written answer."""

    cell: str  # the grade_id of its answer
    anchor: str
    work: list[Work]
    comment: str
    marks: list[Mark] = field(default_factory=list)

    @property
    def name(self) -> str:
        return next((title_of(mark.question) for mark in self.marks), self.cell)

    @property
    def prompt(self) -> str:
        return "".join(prompt_of(mark.question) for mark in self.marks)

    @property
    def place(self) -> str:
        return next((mark.question.section for mark in self.marks), "")

    @property
    def missed(self) -> list[str]:
        return [line for mark in self.marks if not mark.pending for line in mark.missed]

    @property
    def score(self) -> str:
        return _points(self.marks) if self.marks else ""

    @property
    def checks(self) -> list[Check]:
        return [_check(mark) for mark in self.marks if mark.question.kind == "test"]

    @property
    def advice(self) -> str:
        """The first thing to fix, if points were lost."""
        if self.missed:
            return " ".join(self.missed)
        for mark in self.marks:
            if not mark.pending and (mark.score or 0) < mark.question.points:
                error = next((w.error for w in self.work if "NameError" in mark.message), "")
                by_hand = (
                    "See the marker's comment." if self.comment else f"{_points([mark])} points."
                )
                return error or mark.message or (by_hand if mark.by_hand else "Not answered.")
        return ""


def _points(marks: list[Mark]) -> str:
    most = sum(mark.question.points for mark in marks)
    if all(mark.pending for mark in marks):
        return f"pending / {most:g}"
    return f"{sum(mark.score or 0 for mark in marks):g} / {most:g}"


def _check(mark: Mark) -> Check:
    if mark.pending:
        state, result = "pending", f"A person will look at this. {mark.message}"
    elif mark.result == Result.PASSED:
        state, result = "passed", "✓ Passed"
    elif mark.by_hand and mark.score:
        state, result = "", mark.message
    else:
        state, result = "failed", f"✗ {mark.message}" if mark.message else ""
    result += " (Points set by hand.)" if mark.by_hand else ""
    return Check(check_of(mark.question), state, result.strip(), _points([mark]))


def _sections(master: Master, cells: list[Cell], standing: Standing) -> list[Section]:
    sections: dict[str, Section] = {}
    added: list[Work] = []

    def section(name: str) -> Section:
        key = f"{master.name}/{name}"
        new = Section(name, re.sub(r"\W", "-", key), [], standing.comments.get(key, ""))
        return sections.setdefault(name, new)

    marks = {m.question.name: m for m in standing.marks if m.question.notebook == master.name}
    for cell in cells:
        name, kind = nbgrader_of(cell).get("grade_id", ""), kind_of(cell)
        if kind in ("solution", "written") or cell["metadata"].get("added"):
            added.append(Work.of(cell))
        if name in marks or kind == "solution":
            current = section(marks[name].question.exercise if name in marks else name)
            current.work += [work for work in added if work.source.strip()]
            current.marks += [marks[name]] if name in marks else []
            added = []
    return list(sections.values())


def _pictures(cells: list[Cell]) -> list[dict[str, Any]]:
    return [
        {
            "png": field_of(output["data"], "image/png", str),
            "alt": field_of(output["data"], "text/plain", str) or "A figure from your notebook",
            "saved": any(NOT_RERUN in field_of(o, "text", str) for o in cell["outputs"]),
        }
        for cell in cells
        if cell["cell_type"] == "code" and kind_of(cell) not in ("test", "interactive")
        for output in cell["outputs"]
        if "image/png" in output.get("data", {})
    ]


def _parts(marks: list[Mark]) -> str:
    """The points of the core and of going further, if the lesson has both."""
    core, further = ([m for m in marks if m.question.further == side] for side in (False, True))
    return (
        f"The core: {_points(core)}. Going further: {_points(further)}." if core and further else ""
    )


def _to_fix(sections: list[Section]) -> dict[str, list[Section]]:
    """By heading. Going further is a choice, so what was left untried there is no fault."""
    lists: dict[str, list[Section]] = {"What to fix": [], "What to fix in going further": []}
    core, further = lists.values()
    for section in (section for section in sections if section.advice):
        if not section.marks[0].question.further:
            core.append(section)
        elif any(m.by_hand or (m.message and m.result != Result.UNTRIED) for m in section.marks):
            further.append(section)
    return {heading: faults for heading, faults in lists.items() if faults}


def _contents(assignment: Assignment, standing: Standing, masters: list[Master]) -> dict[str, Any]:
    folder = assignment.course.path("autograded", assignment.name, standing.student)
    sections, pictures = [], []
    for master in masters:
        if standing.marks and (path := folder / f"{master.name}.ipynb").exists():
            cells = json.loads(path.read_bytes())["cells"]
            sections += _sections(master, cells, standing)
            pictures += _pictures(cells)
    notices = [standing.problem] if standing.problem else []
    if waiting := sum(mark.question.points for mark in standing.marks if mark.pending):
        notices.append(f"Marking is still pending for {waiting:g} of the points.")
    if standing.penalty:
        notices.append(f"Handed in late: {standing.penalty:g} points have been taken off.")
    score = "Not graded"
    if standing.score is not None:
        score = f"{standing.score:g} / {assignment.max_score:g} points"
        score += "" if standing.final else " so far"
    return {
        "title": assignment.name,
        "who": f"{standing.first_name} {standing.last_name}".strip() or standing.student,
        "score": score,
        "parts": _parts(standing.marks),
        "notices": notices,
        "notes": standing.notes,
        "to_fix": _to_fix(sections),
        "sections": sections,
        "pictures": pictures,
    }


def feedback_page(assignment: Assignment, standing: Standing, only: Master | None = None) -> str:
    """One page for all the assignment's notebooks, or for `only` one."""
    return render(
        TEMPLATE, **_contents(assignment, standing, [only] if only else assignment.masters)
    )


def feedback_markdown(assignment: Assignment, standing: Standing) -> str:
    """The same without the figures, for a platform that takes feedback as a notebook."""
    page = _contents(assignment, standing, assignment.masters)
    lines = [f"# Feedback on {page['title']}", f"**{page['score']}** {page['parts']}".strip()]
    lines += page["notices"]
    for heading, faults in page["to_fix"].items():
        lines += [f"## {heading}", *(f"- `{s.name}`: {s.advice}" for s in faults)]
    if page["notes"]:
        lines += ["## What happened to your notebook", *(f"- {note}" for note in page["notes"])]
    lines = list(map(defused, lines))
    for section in page["sections"]:
        lines.append(f"## `{section.name}` {section.score}")
        for work in section.work:
            # A fence longer than any in the text, so that nothing in it can break out.
            fence = "`" * max([2, *map(len, re.findall("`+", work.source))]) + "`"
            lines.append(f"{fence}{'python' if work.code else ''}\n{work.source}\n{fence}")
        said = [f"- {check.name}, {check.score}: {check.result}" for check in section.checks]
        said += [f"- {line}" for line in section.missed]
        said += [f"**Marker's comment:** {section.comment}"] if section.comment else []
        lines += [re.sub(r"([`~])\1{2,}", r"\1", defused(text)) for text in said]
    return "\n\n".join(lines)

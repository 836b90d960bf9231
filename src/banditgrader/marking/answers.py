"""An assignment's answers with their marks, and the rules for changing those."""

import functools
import hashlib
import json
import math
from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from nbgrader import api

from banditgrader.course.assignment import Assignment, Question
from banditgrader.course.errors import CourseError
from banditgrader.course.schemes import Item, Scheme, new_id
from banditgrader.gradebook.lateness import Deadline
from banditgrader.gradebook.marks import Author, Given, Marks, Slot
from banditgrader.gradebook.record import Record, Status
from banditgrader.gradebook.standings import Mark, mark_of
from banditgrader.pages.feedback_folder import write_feedback
from banditgrader.pages.work import Work
from nbkit.cells import kind_of, nbgrader_of

LONGEST = 10_000  # characters in a comment, a flag or an item


def digest(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:10]


class Answer(NamedTuple):
    slot: Slot
    given: Given
    mark: Mark
    work: str  # the record's digest of it
    text: str  # of the answer's own cell
    cells: list[Work]  # that cell, and those that the student added next to it
    notebook: list[Work]  # all the student's own cells

    @property
    def id(self) -> str:
        return self.slot.grade.id

    @property
    def name(self) -> str:
        return f"{self.slot.student}, {self.slot.question.name}"

    @property
    def content(self) -> str:
        """The same for answers that differ in blank lines and trailing spaces alone."""
        lines = [[s.rstrip() for s in w.source.splitlines() if s.strip()] for w in self.cells]
        return digest(lines, [work.pasted for work in self.cells])

    @property
    def seen(self) -> str:
        """Changes with anything that a marker should see before they overwrite it."""
        scores = self.slot.grade.auto_score, self.slot.question.points
        return digest(self.content, self.given, scores, self.mark.doubt)

    @property
    def blank(self) -> bool:
        """The grader gave it 0, and nobody need look."""
        return self.slot.grade.auto_score == 0 and self.given == Given()


def alike(answers: Iterable[Answer]) -> list[list[Answer]]:
    """Identical answers that stand the same, which are marked as one."""
    groups = defaultdict(list)
    for answer in answers:
        groups[answer.slot.question.key, answer.seen].append(answer)
    return list(groups.values())


def by_hand(assignment: Assignment, names: Collection[str] = ()) -> list[Question]:
    """The questions that people mark: all of them, or those with these names or labels."""
    written = [question for question in assignment.questions if question.kind != "test"]
    chosen = set()
    for name in names:
        found = [q for q in written if name.lower() in map(str.lower, (q.name, q.key, q.label))]
        if len(found) != 1:
            choices = ", ".join([q.key for q in found] or [q.name for q in written])
            raise CourseError(
                f"{name!r} does not name one written answer of {assignment.name}. "
                f"Choose from: {choices or '(it has none)'}."
            )
        chosen.add(found[0])
    return [question for question in written if question in chosen or not names]


def _with_outputs(work: Work, outputs: list[dict[str, Any]]) -> Work:
    shown = [output.get("data", {}).get("image/png") for output in outputs]
    pictures = tuple(("", f"data:image/png;base64,{png}") for png in shown if png)
    return work._replace(pasted=pictures, printed="".join(o.get("text", "") for o in outputs))


@functools.lru_cache(maxsize=4096)
def _notebook(path: Path, *version: int) -> tuple[dict[str, tuple[str, list[Work]]], list[Work]]:
    """By name, each answer's text and the run of own cells that it is in; and all own cells."""
    answers: dict[str, tuple[str, list[Work]]] = {}
    run, own = list[Work](), []
    for cell in json.loads(path.read_bytes())["cells"]:
        answer = kind_of(cell) in ("solution", "written")
        if answer or cell["metadata"].get("added"):
            work = Work.of(cell)
            if work.code and kind_of(cell) != "solution":
                work = _with_outputs(work, cell["outputs"])
            if answer:
                run = [] if any(cells is run for _, cells in answers.values()) else run
                answers[nbgrader_of(cell)["grade_id"]] = work.source, run
            if work.source.strip():
                run.append(work)
                own.append(work)
        elif not cell.get("id", "").startswith(("doubt-", "scheme-")):  # the grader's asides
            run = []
    return answers, own


class Answers:
    """Whatever saves must read, check and save inside one `marks.writing()`."""

    def __init__(self, gradebook: api.Gradebook, assignment: Assignment) -> None:
        self.assignment, self.marks = assignment, Marks(gradebook, assignment.name)
        self.questions = {question.key: question for question in assignment.questions}

    def check_graded(self) -> None:
        if not self.marks.names():
            name = self.assignment.name
            raise CourseError(f"Nothing of {name} is graded yet: run `banditgrader grade`.")

    def _folder(self, student: str) -> Path:
        return self.assignment.course.path("autograded", self.assignment.name, student)

    def find(
        self,
        questions: list[Question],
        ids: Collection[str] | None = None,
        student: str | None = None,
        doubted: bool = False,
    ) -> list[Answer]:
        schemes = {question.key: self.marks.scheme(question) for question in questions}
        folder_of = functools.cache(self._folder)
        record_of = functools.cache(lambda s: Record.load(folder_of(s)) or Record(Status.GRADED))
        found = []
        for slot in self.marks.slots(questions, ids, student):
            question, record = slot.question, record_of(slot.student)
            mark = mark_of(slot, record, schemes[question.key])
            if slot.student in self.assignment.course.excluded or (doubted and not mark.doubt):
                continue
            path = folder_of(slot.student) / f"{question.notebook}.ipynb"
            try:
                stat = path.stat()
                answers, own = _notebook(path, stat.st_ino, stat.st_size, stat.st_ctime_ns)
            except (OSError, ValueError) as error:
                advice = "Run `banditgrader grade --force`."
                raise CourseError(f"{path} cannot be read. {advice}") from error
            text, cells = answers.get(question.exercise, ("", own))
            work = record.answers.get(question.key, "")
            found.append(Answer(slot, slot.given(work), mark, work, text, cells, own))
        return found

    def give(self, marks: Iterable[tuple[Answer, Given, Author]]) -> None:
        self.marks.give([(old.slot, old.work, new, author) for old, new, author in marks])

    def edit_scheme(self, question: Question, rows: list[Any], who: str) -> int:
        """Each row is an item, with an empty id if it is new. Returns how many were rescored."""
        old, items = self.marks.scheme(question).items, list[Item]()
        for row in rows:
            item = Item(**row)
            if not _text(item.text) or not 0 <= _number(item.points) <= question.points:
                raise ValueError(f"an item needs wording, and 0 to {question.points:g} points")
            name = item.id or new_id(item.text, [*old, *items])
            items.append(Item(name, float(item.points), _text(item.text), _text(item.missed)))
        if [item.id for item in items[: len(old)]] != [item.id for item in old] or len(items) > 9:
            raise ValueError("a scheme keeps its items, and has nine at most")
        return self._rescore(question, items, who)

    def follow_source(self, who: str) -> int:
        """Rescore by the schemes that were changed in `source/`. Returns how many that was."""
        if not (changed := [q for q in by_hand(self.assignment) if self.marks.outdated(q)]):
            return 0
        with self.marks.writing():
            return sum(self._rescore(question, None, who) for question in changed)

    def _rescore(self, question: Question, items: list[Item] | None, who: str) -> int:
        self.marks.keep_scheme(question, items)
        scheme, changes = self.marks.scheme(question), []
        for answer in self.find([question]):
            if (old := answer.given).ticks and not old.typed:
                new = old._replace(score=scheme.score(old.ticks))
                if not scheme.covers(old.ticks):
                    flag = "An item that it was marked by has left the scheme."
                    new = old._replace(pending=True, flag=old.flag or flag, typed=True)
                if new != old:
                    changes.append((answer, new, Author(who, "The scheme changed.")))
        self.give(changes)
        return len(changes)


def _text(value: Any) -> str:
    if not isinstance(value, str) or len(value) > LONGEST:
        raise ValueError(f"a comment, a flag or an item is text, of at most {LONGEST} characters")
    return value.encode(errors="replace").decode().strip()


def _number(value: Any) -> float:
    if type(value) not in (int, float) or abs(value) > 1e9 or math.isnan(value):
        raise ValueError(f"{value!r:.40} is not a number")
    return float(value)


def author_of(who: Any, why: Any = "", at: str = "", file: str = "") -> Author:
    if not _text(who):
        raise ValueError("the marker's name is missing")
    return Author(_text(who), _text(why), at, file)


def checked(answer: Answer, scheme: Scheme, sent: dict[str, Any]) -> Given:
    """What a page asks to be saved, scored here. ValueError says why it cannot be."""
    new, automatic = Given(**sent), answer.slot.grade.auto_score
    ticks = {name: tick is True for name, tick in dict(new.ticks or {}).items()} or None
    if ticks and not scheme.covers(ticks):
        raise ValueError("an item that it ticks has left the scheme")
    score = scheme.score(ticks) if ticks and not new.typed else new.score
    comment, flag = (
        old if text == old else _text(text)
        for text, old in ((new.comment, answer.given.comment), (new.flag, answer.given.flag))
    )
    if score is None and flag:
        score = automatic  # a regrade clears the flag on a score that is not by hand
    if score is not None and not 0 <= (score := _number(score)) <= scheme.points:
        raise ValueError(f"the mark {score:g} is not between 0 and {scheme.points:g}")
    if comment and not answer.slot.comment:
        raise ValueError("nbgrader keeps no comment on this cell")
    pending = bool(new.pending or flag or (score is None and automatic is None))
    return Given(score, comment, pending, ticks, bool(new.typed or not ticks), flag)


def publish(assignment: Assignment) -> str:
    """After marking: late penalties follow the new scores, and so do the feedback pages."""
    course = assignment.course
    with course.locked():
        with course.gradebook() as gradebook:
            Deadline(gradebook, course, assignment.name).save()
        return write_feedback(assignment)

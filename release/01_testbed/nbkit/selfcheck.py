"""A student's check before handing in: the visible tests, by the grader's own rules and limits."""

import json
import os
import sys
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

from nbkit.afresh import PlainSession
from nbkit.cells import Cell, is_judged, nbgrader_of, read_cells
from nbkit.locate import open_notebook
from nbkit.matching import defines, lines_of
from nbkit.outcomes import Outcome
from nbkit.outline import Entry, outline
from nbkit.parts import Part, Repaired
from nbkit.plan import Plan, Role, Step
from nbkit.repair import repair
from nbkit.results import Result, overall
from nbkit.run import Run

RELEASED = Path(__file__).with_name("released")
SIGNS = {Result.PASSED: "✓", Result.FAILED: "✗"}


def check_notebook(name: str = "mine.ipynb") -> None:
    """Check the notebook that is open. `name` is what it was called when it was handed out."""
    if "NBGRADER_EXECUTION" in os.environ:  # nbgrader is running these checks already
        return
    try:
        if found := open_notebook() or _only_one_here():
            _check(*found, ran=vars(sys.modules["__main__"]).get("_ih", []))
        elif "google.colab" in sys.modules:
            print("Colab did not hand over this notebook, so nothing was checked. Try again.")
        else:
            print(
                "I cannot tell which file this notebook is, so nothing was checked. Save it, and "
                "run this with its name:\n\n"
                f'    from nbkit.selfcheck import check_file; check_file("{name}")'
            )
    except KeyboardInterrupt:
        print("\nInterrupted, so the check is not complete.")


def check_file(path: Path | str) -> bool:
    """Print how each exercise stands. Returns whether everything is done."""
    try:
        return _check(Path(path), Path(path).read_bytes(), [])
    except OSError as error:
        print(f"{path} cannot be opened: {error.strerror}.")
        return False


def _only_one_here() -> tuple[Path, bytes] | None:
    """Without the editor's word, a file counts only if it is alone and holds what has been run."""
    found = list(Path().glob("*.ipynb"))
    ran = {lines_of(source) for source in vars(sys.modules["__main__"]).get("_ih", [])}
    try:
        content = found[0].read_bytes() if len(found) == 1 else b""
        saved = {lines_of(cell["source"]) for cell in read_cells(content)}
    except (OSError, ValueError):
        return None
    answers = {lines for lines in ran if any(line.startswith("def ") for line in lines)}
    return (found[0], content) if not answers or answers & saved else None


def released(cells: list[Cell], folder: Path) -> tuple[list[Cell], dict[str, Any], Repaired] | None:
    """The lesson that this notebook started as, its limits, and the notebook rebuilt on it."""
    for file in [*folder.glob("nbkit/released/*.json"), *RELEASED.glob("*.json")]:
        blanks = read_cells(content := file.read_bytes())
        if (repaired := repair(blanks, cells)).belongs:
            return blanks, json.loads(content)["limits"], repaired
    return None


def visible_tests(blanks: list[Cell], parts: list[Part]) -> dict[int, Step]:
    return {
        at: Step(at, Role.JUDGED if is_judged(blanks[p.index]) else Role.TEST, p.source, p.source)
        for at, p in enumerate(parts)
        if p.kind == "test" and p.index is not None
    }


def _check(path: Path, content: bytes, ran: list[str]) -> bool:
    try:
        lesson = released(read_cells(content), path.parent)
    except ValueError as error:
        print(f"{path} {error}.")
        return False
    if lesson is None:
        print(f"{path} is not a notebook of this handout. Is it the right file, in its folder?")
        return False
    blanks, limits, repaired = lesson
    entries, parts = outline(blanks), repaired.parts

    def show_progress(step: Step) -> None:
        if (index := parts[step.part].index) in entries and step.cell:
            print(f"\rChecking {_title(entries[index]):50}", end="", flush=True)

    plan = Plan(parts, visible_tests(blanks, parts))
    run = Run(plan, lambda: PlainSession(path.parent, limits), limits).through(show_progress)
    saved = (
        time.strftime(" as saved on %d %b at %H:%M", time.localtime(path.stat().st_mtime))
        if path.is_file()
        else ""
    )
    print(f"\r{f'Checked {path.name}{saved}.':60}")
    if unsaved := _unsaved(blanks, entries, parts, ran if saved else []):
        print(f"What you last ran for {', '.join(unsaved)} is not in it. Save, and check again.")
    done = report(blanks, repaired, run)
    print("\nGrading repeats the checks with other inputs, and a person marks the questions.")
    return done and not unsaved


def report(blanks: list[Cell], repaired: Repaired, run: Run) -> bool:
    """Print how each exercise and question stands. Returns whether all are done."""
    done = [_report_part(blanks, repaired, run, further) for further in (False, True)]
    for note in [*repaired.notes, *run.notes, *_broken_cells(run)]:
        print(f"\n{note}")
    return all(done)


def _title(entry: Entry) -> str:
    if entry.label.startswith("Question"):
        return entry.label
    return f"{entry.label} ({entry.name})" if entry.label else entry.name


def _unsaved(
    blanks: list[Cell], entries: dict[int, Entry], parts: list[Part], ran: list[str]
) -> list[str]:
    saved = {lines_of(part.source) for part in parts}
    cells = [
        {"cell_type": "code", "source": source} for source in ran if "get_ipython" not in source
    ]
    latest = {
        i: next((cell["source"] for cell in cells[::-1] if defines(cell, blanks[i])), "")
        for i in entries
        if nbgrader_of(blanks[i]).get("solution")
    }
    # An answer that is saved but has not been run again yet is as it should be.
    return [
        _title(entries[i])
        for i, source in latest.items()
        if source and lines_of(source) not in saved | {lines_of(blanks[i]["source"])}
    ]


def _report_part(blanks: list[Cell], repaired: Repaired, run: Run, further: bool) -> bool:
    """Print the core or the part that goes further. Returns whether that is all done."""
    entries, parts = outline(blanks), repaired.parts
    groups: dict[Entry, list[int]] = defaultdict(list)
    for at, part in enumerate(parts):
        if part.kind in ("test", "written") and entries[part.index or 0].further == further:
            groups[entries[part.index or 0]].append(at)
    if not groups:
        return True
    lines, complete, earned, most = [], True, 0.0, 0.0
    for entry, places in groups.items():
        tests = [at for at in places if parts[at].kind == "test"]
        if tests:
            points = {at: nbgrader_of(blanks[parts[at].index or 0])["points"] for at in tests}
            got = sum(run.outcomes[at].points(points[at]) for at in tests)
            earned, most = earned + got, most + sum(points.values())
            result, said = _exercise(run, tests)
            state = f"{got:g} of {sum(points.values()):g} points" if result in SIGNS else result
            lines += [f"{SIGNS.get(result, '·')} {_title(entry)}: {state}", *said]
            complete &= result == Result.PASSED
        for part in (parts[at] for at in places if parts[at].kind == "written"):
            own = part.saved is not None and part.source == part.saved["source"]
            if part.answered and own:
                lines.append(f"✓ {_title(entry)}: answered")
            elif part.answered:
                text = " ".join(part.source.split())[:80]
                lines.append(
                    f'? {_title(entry)}: text beside its cell counts as the answer: "{text}"'
                )
            else:
                lines.append(f"· {_title(entry)}: not answered")
            complete &= part.answered and own
    name = "Going further" if further else "The core"
    state = "is complete, with" if complete else "so far:"
    print(f"\n{name} {state} {earned:g} of {most:g} points for code.", *lines, sep="\n  ")
    return complete


def _exercise(run: Run, tests: list[int]) -> tuple[Result, list[str]]:
    result = overall(run.outcomes[at].result for at in tests)
    answer = run.outcomes.get(run.plan.answer_of[tests[0]], Outcome())
    said = [_message(run, at) for at in tests if run.outcomes[at].result == result]
    if result == Result.FAILED and answer.result == Result.FAILED:
        said.insert(0, f"Its own cell fails. {answer.message()}")
    shown = dict.fromkeys(said) if result in (Result.FAILED, Result.WAITING) else ()
    return result, [f"    {text}" for text in shown]


def _message(run: Run, at: int) -> str:
    outcome = run.outcomes[at]
    return outcome.message(outcome.line_in(run.plan.parts[at].source))


def _broken_cells(run: Run) -> list[str]:
    said: dict[int, str] = {}
    for step, outcome in run.failures:
        if (
            run.plan.parts[step.part].kind == "added"
            and outcome.error
            and outcome.result == Result.FAILED
        ):
            start = step.source.strip().splitlines()[0][:50]
            said.setdefault(step.part, f"The statement `{start}` fails. {outcome.message()}")
    return list(said.values())

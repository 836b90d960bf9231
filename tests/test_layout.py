"""Imports run one way."""

import ast

from tests.lessons import ROOT

# A part may import from the rows below its own.
LAYERS = [
    {"cli", "plugins"},
    {"demo"},
    {"platforms", "marking", "init"},
    {"pages", "release"},
    {"grading"},
    {"gradebook", "running"},
    {"course", "config", "startup"},
]
DEPTH = {f"banditgrader.{part}": n for n, row in enumerate(LAYERS) for part in row}


def imports(package):
    """Pairs of a part of this package, such as `banditgrader.course`, and one that it imports."""
    for path in (ROOT / "src" / package).rglob("*.py"):
        own = ".".join(path.relative_to(ROOT / "src").with_suffix("").parts[:2])
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                start = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                names = {".".join((start + alias.name).split(".")[:2]) for alias in node.names}
                yield from ((own, name) for name in names - {own})


def test_the_graders_parts_import_only_what_lies_below_them():
    ours = {pair for pair in imports("banditgrader") if pair[1].startswith("bandit")}
    settings = {
        ("banditgrader.course", "banditgrader.config"),
        ("banditgrader.config", "banditgrader.course"),
    }
    assert len(ours) > 20
    assert {(a, b) for a, b in ours - settings if DEPTH.get(b, -1) <= DEPTH[a]} == set()


def test_what_students_get_imports_nothing_that_they_lack():
    for package, banned in [("nbkit", ("banditlab",)), ("banditlab", ())]:
        lacking = (*banned, "banditgrader", "nbgrader", "msgpack")
        assert [pair for pair in imports(package) if pair[1].startswith(lacking)] == []


def test_no_lessons_helpers_import_anothers():
    lessons = {f"banditlab.{path.stem}" for path in ROOT.glob("source/*/*.ipynb")}
    assert [pair for pair in imports("banditlab") if pair[1] in lessons] == []

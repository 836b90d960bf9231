"""A code cell's top-level statements, and the names that each defines and uses."""

import ast
import contextlib
import functools
import re
import symtable
import warnings
from types import CodeType
from typing import NamedTuple

LONGEST_CELL = 200_000  # characters; a longer cell is run as it is, and not looked into
# A cell with none of this is plain Python, which IPython would leave as it is.
MAYBE_IPYTHON = re.compile(r"(?m)^\s*(>>>|In \[|[%!?,;/])|= *[%!]|\?\s*$|\A\s*?[ \t]")
Compiled = tuple[CodeType, CodeType | None]  # a test, and apart from it a last expression


class Statement(NamedTuple):
    source: str  # plain Python: magics have become calls
    binds: frozenset[str] = frozenset()
    changes: frozenset[str] = frozenset()  # as `x.sort()` or `x[0] = 1` may
    uses: frozenset[str] = frozenset()  # global names, read now or when a function is called
    declares: bool = False  # an import, a function or a class
    imports: tuple[str, ...] = ()
    valid: bool = True


@functools.lru_cache(maxsize=2048)
def statements(source: str) -> tuple[Statement, ...]:
    """A cell that is not valid Python is one statement, which will report its own error."""
    if len(source) > LONGEST_CELL:
        return (Statement(source, _meant(source), valid=False),)
    first, _, body = source.lstrip().partition("\n")
    if captured := re.fullmatch(r"%%capture .*?(?<![-\w])(\w+)\s*", first):
        binds, uses = bound_by(body) | {captured[1]}, used_by(body)
        return (Statement(source, binds, uses=uses),)
    try:
        with warnings.catch_warnings(action="ignore"):
            return tuple(map(_statement, _split(python_of(source))))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return (Statement(source, _meant(source), valid=False),)


def _meant(source: str) -> frozenset[str]:
    """The names that a cell which cannot be parsed seems to define."""
    return frozenset(re.findall(r"(?m)^(?:def |class |(?=\w+ *=[^=]))(\w+)", source))


@functools.lru_cache(maxsize=2048)
def bound_by(source: str) -> frozenset[str]:
    return frozenset().union(*(statement.binds for statement in statements(source)))


@functools.lru_cache(maxsize=2048)
def used_by(source: str) -> frozenset[str]:
    return frozenset().union(*(statement.uses for statement in statements(source)))


def python_of(source: str) -> str:
    """A cell with its magics turned into calls."""
    if not MAYBE_IPYTHON.search(source):
        return source
    with contextlib.suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        ast.parse(source)
        return source
    from IPython.core.inputtransformer2 import TransformerManager

    first, _, body = source.lstrip().partition("\n")
    if first.split()[:1] in (["%%time"], ["%%capture"]):  # these run their body as ordinary code
        source = body
    with contextlib.suppress(Exception):  # the cell will report its own error when it is run
        return TransformerManager().transform_cell(source)
    return source


def compiled(test: str) -> Compiled:
    tree = ast.parse(test)
    last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
    if isinstance(last, ast.Expr):
        return compile(tree, "<test>", "exec"), compile(
            ast.Expression(last.value), "<test>", "eval"
        )
    return compile(tree, "<test>", "exec"), None


def _split(source: str) -> list[tuple[str, list[ast.stmt]]]:
    """Statements that share a line stay together."""
    lines = source.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    groups: list[tuple[str, list[ast.stmt]]] = []
    start = end = 0
    for node in ast.parse(source).body:
        nodes = [node]
        if node.lineno <= end:
            nodes = groups.pop()[1] + nodes
        else:
            start = end
        end = node.end_lineno or node.lineno
        groups.append(("\n".join(lines[start:end]).lstrip("\n"), nodes))
    return groups


def _statement(group: tuple[str, list[ast.stmt]]) -> Statement:
    source, nodes = group
    table = symtable.symtable(source, "<cell>", "exec")
    binds = {s.get_name() for s in table.get_symbols() if s.is_assigned() or s.is_imported()}
    uses, scopes = set(), [table]
    while scopes:
        scope = scopes.pop()
        scopes += scope.get_children()
        uses |= {s.get_name() for s in scope.get_symbols() if s.is_global() and s.is_referenced()}
    declarations = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
    changes, imports = set(), []
    for node in nodes:
        if isinstance(node, ast.Import):
            imports += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            imports += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
        for part in [] if isinstance(node, declarations) else ast.walk(node):
            match part:
                case ast.Subscript(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()):
                    changes.add(_root(part))
                case ast.Expr(value=ast.Call(func=function, args=args)):
                    if not (isinstance(function, ast.Name) and function.id in ("print", "display")):
                        changes |= set(map(_root, args))
                    if isinstance(function, ast.Attribute):
                        changes.add(_root(function))
    declares = all(isinstance(node, declarations) for node in nodes)
    return Statement(
        source,
        frozenset(binds),
        frozenset(changes - {""}),
        frozenset(uses),
        declares,
        tuple(imports),
    )


def _root(node: ast.expr) -> str:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""

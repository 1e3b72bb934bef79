"""A cell as a list of statements. Each runs by itself, so one that fails costs nothing else."""

import ast
import copy
from collections.abc import Iterator

from IPython.core.inputtransformer2 import TransformerManager

_DEFINITIONS = ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef


def only_defines(statement: ast.stmt) -> bool:
    if not isinstance(statement, ast.Assign):
        return isinstance(statement, _DEFINITIONS)
    calls = (each for each in ast.walk(statement) if isinstance(each, ast.Call))
    return isinstance(statement.value, ast.Lambda) or not any(calls)


def _one_import_each(statement: ast.stmt) -> Iterator[ast.stmt]:
    if not isinstance(statement, ast.Import | ast.ImportFrom):
        yield statement
        return
    for name in statement.names:
        (single := copy.copy(statement)).names = [name]
        yield single


def parsed(cell: str) -> tuple[str, list[ast.stmt]]:
    """The cell as plain Python, and its statements. Raises what `ast.parse` does."""
    first, _break, rest = cell.lstrip().partition("\n")
    if first.startswith(("%%time", "%%capture")):
        cell = rest
    source = TransformerManager().transform_cell(cell)
    return source, [each for statement in ast.parse(source).body for each in _one_import_each(statement)]

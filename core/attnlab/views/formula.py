"""A page's formula, with the lab's own code that computes it."""

import ast
import textwrap
from functools import cache
from typing import Any

from attnlab.i18n import _
from attnlab.storage import PACKAGE
from attnlab.views.blocks import Block, Caption, Command, Folded, Formula, Text


@cache
def _source(name: str) -> str:
    """From the file's text, since importing the module would wait for PyTorch."""
    module, _colon, path = name.partition(":")
    text = (PACKAGE / f"{module.replace('.', '/')}.py").read_text(encoding="utf-8")
    found: Any = ast.parse(text)
    for part in path.split("."):
        found = {getattr(each, "name", None): each for each in found.body}[part]
    first = min(each.lineno for each in (found, *found.decorator_list))
    return textwrap.dedent("".join(text.splitlines(keepends=True)[first - 1 : found.end_lineno]))


def formula_block(formula: Formula) -> Block:
    blocks: list[Block] = [Text(f"$$\n{formula.latex}\n$$"), Text(formula.explanation)]
    twin = _(
        "This is the simple reference implementation. The lab mostly runs faster code, which is tested to give the "
        "same results."
    )
    for name in formula.code:
        blocks += [*[Caption(twin)] * (name == formula.twin), Command(_source(name), "python")]
    return Folded(_("The formula, and the code that computes it"), "formula", blocks)

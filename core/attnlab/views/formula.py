"""A page's formula, with the lab's own code that computes it."""

import inspect
import textwrap
from functools import cache
from pkgutil import resolve_name

from attnlab.i18n import _
from attnlab.views.blocks import Block, Caption, Command, Folded, Formula, Text


@cache
def _source(name: str) -> str:
    return textwrap.dedent(inspect.getsource(resolve_name(f"attnlab.{name}")))


def formula_block(formula: Formula) -> Block:
    blocks: list[Block] = [Text(f"$$\n{formula.latex}\n$$"), Text(formula.explanation)]
    twin = _(
        "This is the simple reference implementation. The lab mostly runs faster code, which is tested to give the "
        "same results."
    )
    for name in formula.code:
        blocks += [*[Caption(twin)] * (name == formula.twin), Command(_source(name), "python")]
    return Folded(_("The formula, and the code that computes it"), "formula", blocks)

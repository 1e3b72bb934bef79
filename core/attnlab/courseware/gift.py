"""A quiz in GIFT, which Moodle's question bank imports."""

import re
from collections.abc import Sequence

from attnlab.courseware.questions import TOLERANCE, Group, Question


def _escaped(text: str) -> str:
    return re.sub(r"[\\:#={}~]", r"\\\g<0>", " ".join(text.split()))


def _answers(question: Question) -> str:
    if question.number is not None:
        return f"#{question.number + 0.0}:{TOLERANCE}"
    # Without a tilde, Moodle would take the choices for the spellings of a typed answer.
    right = "=" if len(question.right) == 1 else "~%100%"
    # A tag in front keeps a choice's own "%50%" or "[plain]" from being read as GIFT.
    return "".join(
        f"\n  {right if at in question.right else '~'}{_escaped(f'<span>{each}</span>' if each[0] in '%[' else each)}"
        for at, each in enumerate(question.choices)
    )


def gift(groups: Sequence[Group]) -> bytes:
    """Each group is a category, from which a quiz can draw a random question."""
    blocks = []
    for group in groups:
        blocks.append(f"$CATEGORY: Attention Lab/{' '.join(group.name.split()).replace('/', '//')}")
        for each in group.questions:
            name, text, feedback = map(_escaped, (each.name, each.text, each.feedback))
            blocks.append(f"::{name}::[html]{text}{{{_answers(each)}\n  ####{feedback}\n}}")
    return ("\n\n".join(blocks) + "\n").encode(errors="replace")

"""The questions of a quiz, as HTML: those of lessons, and numerical ones from By hand."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from html import escape

import numpy as np

from attnlab.course.lessons import Item, Lesson, Step
from attnlab.course.lessons.items import items_html
from attnlab.i18n import _
from attnlab.topics.by_hand import compute
from attnlab.topics.by_hand.controls import START, title
from attnlab.trace import Array
from attnlab.views.contents import titles

TOLERANCE, MOST_TRIES = 0.02, 50


@dataclass(frozen=True)
class Question:
    """With neither choices nor a number, it is answered in words."""

    name: str  # plain text
    text: str
    feedback: str
    choices: Sequence[str] = ()
    right: Sequence[int] = ()
    number: float | None = None


@dataclass(frozen=True)
class Group:
    name: str
    questions: Sequence[Question]
    are_variants: bool = False  # each student gets one of them


def _paragraph(text: str) -> str:
    return f"<p>{escape(text, quote=False)}</p>".replace("\n", "<br/>")


def _lines(items: Sequence[Item]) -> str:
    """Both systems draw LaTeX between \\( and \\)."""
    return "".join(
        _paragraph(rf"\({each.value}\)" if each.kind == "formula" else each.value)
        if each.kind != "picture"
        else items_html([each])
        for each in items
    )


def _matrices(named: Mapping[str, Array]) -> str:
    def table(name: str, matrix: Array) -> str:
        cells = (f'<td style="padding:2px 10px">{compute.short(each)}</td>' for each in matrix.flat)
        rows = "".join(f"<tr>{''.join(row)}</tr>" for row in zip(*[cells] * matrix.shape[1], strict=True))
        return (
            f'<table border="1" style="display:inline-table;margin-right:2em"><caption>{name}</caption>{rows}</table>'
        )

    return _paragraph(_("X has a row for each of the tokens A, B and C.")) + "".join(map(table, named, named.values()))


def _givens(lesson: Lesson, step: Step) -> str:
    """What the question needs from its page, as far as text can give it."""
    if step.page == "by_hand":
        width = int(step.settings.get("dimensions", 2))
        named = {}
        for name in ("x", "q1", "k1", "v1"):
            places = list(np.ndindex(len(compute.TOKENS) if name == "x" else width, width))
            typed = (step.settings.get(f"{name}_{row}{at}", str(START[name][row][at])) for row, at in places)
            named[title(name)] = np.array(list(map(compute.parse_cell, typed))).reshape(-1, width)
        return _matrices(named)
    sentence = _paragraph(f"“{step.settings['text']}”") if "text" in step.settings else ""
    if not step.page:
        return sentence
    place = _("This question is about the lab's page “{page}”, in the lesson “{lesson}”.")
    return (
        _paragraph(place.format(page=titles().get(step.address(False)[0], step.page), lesson=lesson.title)) + sentence
    )


def lesson_group(lesson: Lesson) -> Group:
    def question(number: int, step: Step) -> Question:
        text = f"<h4>{escape(step.title)}</h4>{_lines(step.shown(False))}{_givens(lesson, step)}"
        text += _paragraph(step.question)
        feedback = _paragraph(step.explanation) + _lines([each for each in step.items if each.with_answer])
        choices = [escape(each, quote=False) for each in step.choices]
        return Question(f"{number}. {step.title}", text, feedback, choices, step.right)

    return Group(lesson.title, [question(*each) for each in enumerate(lesson.steps, 1) if each[1].question])


def _needs_every_step(worked: compute.Worked, row: int, column: int, causal: bool) -> bool:
    """Equal values would need no softmax, and some outputs are the same without the mask."""
    unmasked = compute.work(worked.x, worked.w_q, worked.w_k, worked.w_v).steps["output"][row, column]
    mask_counts = abs(unmasked - worked.steps["output"][row, column]) > 2 * TOLERANCE
    return bool(np.ptp(worked.steps["v"][: row + 1 if causal else None, column]) and mask_counts == causal)


def _numerical(name: str, step: str, causal: bool, rng: random.Random) -> Question:
    while True:
        worked = compute.drawn(rng.getrandbits(64), 2, causal=causal)
        row = 1 if causal else rng.randrange(len(compute.TOKENS))  # the mask leaves A one key, and hides none from C
        column = rng.randrange(worked.steps[step].shape[1])
        if step != "output" or _needs_every_step(worked, row, column, causal):
            break
    asked = {
        "scores": _("What is the score of {query}'s query against {key}'s key, after dividing by √d_k?"),
        "weights": _("What attention weight does {query} give to {key}? Answer between 0 and 1."),
        "output": _("What is number {column} of {query}'s output vector, counting from 1?"),
    }[step].format(query=compute.TOKENS[row], key=compute.TOKENS[column], column=column + 1)
    rules = [_("Q = X W_Q, K = X W_K and V = X W_V, and d_k = 2. The output is softmax(QKᵀ / √d_k) V.")]
    rules += [_("A causal mask hides each later token.")] * causal + [asked, _("Give two decimal places.")]
    text = _matrices({"X": worked.x, "W_Q": worked.w_q, "W_K": worked.w_k, "W_V": worked.w_v})
    feedback = _paragraph(compute.arithmetic(worked, step, row, column))
    return Question(
        name, text + _paragraph(" ".join(rules)), feedback, number=round(float(worked.steps[step][row, column]), 4)
    )


def numerical_groups(variants: int, seed: int) -> Iterator[Group]:
    """No two variants are the same, and as far as small numbers allow, neither are their answers."""
    kinds = {
        _("A score"): ("scores", False),
        _("A weight"): ("weights", False),
        _("An output"): ("output", False),
        _("An output under the mask"): ("output", True),
    }
    for name, (step, causal) in kinds.items() if variants else ():
        rng, found, tries = random.Random(f"quiz/{seed}/{step}/{causal}"), dict[str, Question](), 0
        while len(found) < variants:
            new = _numerical(f"{name} {len(found) + 1}", step, causal, rng)
            taken = [0.0, *(each.number or 0 for each in found.values())]  # 0 is too easy a guess
            is_near = min(abs((new.number or 0) - each) for each in taken) <= 2 * TOLERANCE
            tries += 1
            if new.text not in found and (not is_near or (tries > MOST_TRIES * variants**0.5 and new.number)):
                found[new.text] = new
        yield Group(name, list(found.values()), are_variants=True)

"""What a slide shows of a lesson's view: its figure, its givens and its finding."""

import html
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from attnlab.course.lessons import Step
from attnlab.errors import LabError
from attnlab.exports.shots import scene_in
from attnlab.topics import flattened
from attnlab.views.blocks import Finding
from attnlab.views.models import Models
from attnlab.views.work import Work
from attnlab.web import stills
from attnlab.web.nodes import Node, every_node
from attnlab.web.session import Session

MOST_ROWS = 12


@dataclass(frozen=True)
class Figure:
    png: Callable[..., bytes] | None = None  # given its `room`
    table: Sequence[Sequence[str]] = ()  # where the view has no chart
    givens: str = ""
    finding: str = ""


def _words(markup: str) -> str:
    return " ".join(html.unescape(re.sub(r"<style>.*?</style>|<[^>]*>", " ", markup, flags=re.DOTALL)).split())


def _table(nodes: Sequence[Node]) -> list[list[str]]:
    """The first one, without the columns that hold only drawings."""
    markup = next((each["html"].partition("</table>")[0] for each in nodes if "</table>" in each.get("html", "")), "")
    rows = [
        list(map(_words, re.findall(r"<t[dh]\b[^>]*>(.*?)</t[dh]>", row, re.DOTALL))) for row in markup.split("<tr")
    ]
    rows = [each for each in rows if each][:MOST_ROWS]
    filled = [at for at in range(min(map(len, rows), default=0)) if any(row[at] for row in rows[1:])]
    return [[row[at] for at in filled] for row in rows] if filled else []


def _givens(nodes: Sequence[Node]) -> Iterator[str]:
    for before, node in zip([{}, *nodes], nodes, strict=False):
        if node["type"] == "SentenceBox":
            yield f"“{node['value']}”"
        elif node["type"] == "Grid":
            rows = ", ".join(f"({', '.join(cell['value'] for cell in row)})" for row in node["rows"])
            yield f"{_words(before.get('html', '')).partition(' ')[0].rstrip(':：')} = {rows}"


def figure_of(step: Step, revealed: bool, models: Models, work: Work) -> Figure:
    """One chart, as in a presentation. Until the answer, a veiled step's has only its axes and titles."""
    page, settings = step.address(revealed)
    session, veiled = Session(page, settings, models, work, whole=True), step.veiled and not revealed
    if (frame := session.frame())["problem"]:
        raise LabError(frame["problem"])
    nodes = list(every_node(frame["nodes"]))
    drawn = [node for row in stills.drawn_rows(frame["nodes"]) for node, _width in row]
    wanted = int(settings["figure"]) if settings.get("figure", "").isdecimal() else 0
    chosen = drawn[wanted : wanted + 1] or drawn[:1]
    findings = [str(each.text) for each in flattened(session.blocks) if isinstance(each, Finding)]
    findings += [scene_in(each["tour"], each["scene"])["caption"] for each in chosen if "tour" in each]
    return Figure(
        partial(stills.picture, chosen, veiled=veiled) if chosen else None,
        () if chosen or veiled else _table(nodes),
        "     ".join(_givens(nodes)),
        "" if veiled else " ".join(findings[:1]),
    )

"""Blocks and controls as nodes: the plain data that renderer.js draws."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from attnlab.i18n import _
from attnlab.views import blocks, controls
from attnlab.views.blocks import Block, Values
from attnlab.views.link import Link, Then
from attnlab.views.models import Models
from attnlab.views.spelling import distinct, spelling
from attnlab.views.work import Work
from attnlab.web.markup import from_markdown, html_of

Node = dict[str, Any]


def spelled(values: Values) -> dict[str, str]:
    return {key: spelling(value) for key, value in values.items() if value is not None}


def every_node(nodes: Sequence[Node]) -> Iterator[Node]:
    for node in nodes:
        yield node
        yield from every_node([*node.get("nodes", ()), *(each for cell in node.get("cells", ()) for each in cell)])


def as_json(content: Any) -> str:
    """With arrays as lists, and NaN and infinity as null."""
    text = json.dumps(content, default=lambda each: np.asarray(each).tolist(), separators=(",", ":"))
    if "NaN" in text or "Infinity" in text:
        return json.dumps(json.loads(text, parse_constant=lambda _name: None), separators=(",", ":"))
    return text


class Drawing(Link):
    """The link of one run of a view. It collects the controls that the view reads, and what each node does."""

    def __init__(
        self, declared: controls.Controls, values: Values, models: Models, work: Work, whole: bool, strict: bool
    ) -> None:
        super().__init__(declared, values, models, work, strict)
        self._whole, self._given = whole, spelled(values)
        self.read: dict[str, tuple[controls.Control, Then]] = {}
        self.acting: dict[str, Block] = {}  # by the name in its node
        self.side: list[Node] = []
        self._tabs: list[Node] = []

    @property
    def values(self) -> dict[str, Any]:
        return self._values

    def _held(self, key: str, control: controls.Control, then: Then) -> Any:
        self._values[key] = held = super()._held(key, control, then)
        is_new, self.read[key] = key not in self.read, (control, then)
        if is_new and isinstance(control, controls.Tabs):
            self._tabs.append(self._control(key))
        elif is_new and control.place != "inline" and not isinstance(control, controls.Clicked | controls.Slider):
            self.side.append(self._control(key))
        return held

    def asked(self, key: str) -> str | None:
        return self._given.get(key)

    def slide(self, choices: controls.Choices | None = None, opening: str = controls.WHOLE) -> str:
        return super().slide(choices, controls.WHOLE if self._whole else opening)

    def _control(self, key: str) -> Node:
        control, value = self.read[key][0], self._values[key]
        choices = control.choices or {}
        if isinstance(control, controls.ModelMenu):
            listed: dict[Any, str] = {**control.first, **self.models.menu()}
            choices = {
                each: listed.get(each, str(each))
                for each in (*listed, value)
                if each == value or each not in control.without
            }
        elif isinstance(control, controls.Buttons | controls.Tabs):  # their labels are Markdown, as in the app
            choices = {each: from_markdown(label, True) for each, label in choices.items()}
        return {
            "type": type(control).__name__,
            "key": key,
            "value": spelling(value),
            "choices": [[spelling(each), label] for each, label in distinct(choices).items()],
            **{name: getattr(control, name) for name in ("label", "labelled", "hint", "help", "width", "place")},
        }

    def nodes(self, view: Iterable[Block]) -> Iterator[Node]:
        for block in view:
            yield from self.opened_tabs()
            if isinstance(block, blocks.Sidebar):
                self.side += list(self.nodes(block.blocks))
            elif isinstance(block, blocks.Polling):
                yield from self.nodes(block.inner())
            elif node := self._node(block):
                yield node

    def opened_tabs(self) -> list[Node]:
        """Those that the view has read since the last block."""
        tabs, self._tabs = self._tabs, []
        return tabs

    def _named(self, block: Block, name: str) -> str:
        self.acting[name := name + "+" * sum(each.rstrip("+") == name for each in self.acting)] = block
        return name

    def _node(self, block: Block) -> Node | None:
        match block:
            case blocks.Widget(key):
                return self._control(key) if key in self.read else None
            case blocks.Grid(rows, problems):
                cells = [list(map(self._control, row)) for row in rows]
                return {"type": "Grid", "rows": cells, "problems": problems}
            case blocks.Chart(figure, key, click):
                return {
                    "type": "Chart",
                    "key": self._named(block, key),
                    "figure": figure,
                    "clickable": bool(click),
                    "sweeps": block.sliders(),
                }
            case blocks.Player(tour, scene, deeper):
                links = {name: {"page": each.page, "settings": spelled(each.settings)} for name, each in deeper.items()}
                return {"type": "Player", "tour": json.loads(tour), "scene": scene, "deeper": links}
            case blocks.Document(html):
                return {"type": "Document", "html": html}
            case blocks.Pointer(label, page, settings) | blocks.Button(label, settings, page) if page:
                return {
                    "type": "Pointer",
                    "label": from_markdown(label, True),
                    "page": page,
                    "settings": spelled(settings),
                }
            case blocks.Button(label) | blocks.File(label):
                looks = {
                    "label": from_markdown(label, True),
                    "look": block.look,
                    "help": block.help,
                    "disabled": block.disabled,
                }
                node: Node = {"type": "Button", "key": self._named(block, block.key or label), **looks}
                return node | self._saving(block) if isinstance(block, blocks.File) else node
            case blocks.Upload(label, key, _stored, takes):
                return {"type": "Upload", "key": self._named(block, key), "label": label, "several": takes == "files"}
            case blocks.Columns(cells, widths, _gap, align):
                inner = [list(self.nodes(each)) for each in cells]
                return {"type": "Columns", "cells": inner, "widths": widths or [1] * len(cells), "align": align}
            case blocks.Section(inner_blocks, key):
                kind = "Row" if isinstance(block, blocks.Row) else "Section"
                return {"type": kind, "key": key, "nodes": list(self.nodes(inner_blocks))}
            case blocks.Folded(label, key, content):
                nodes = list(self.nodes(content() if callable(content) else content))
                node = {"type": type(block).__name__, "key": key, "label": from_markdown(label, True), "nodes": nodes}
                return node | {"closes": isinstance(block, blocks.Popover) and block.closes} if nodes else None
        fitted = isinstance(block, blocks.Html) and block.fitted
        return {"type": "Html", "html": markup, "fitted": fitted} if (markup := html_of(block)) else None

    def _saving(self, file: blocks.File) -> Node:
        if not file.printed or self.models.can_print:
            return {"file": file.name}
        if file.chart:
            return {"file": file.name, "chart": file.chart}
        return {"disabled": True, "help": _("Only the installed lab makes this file.")}

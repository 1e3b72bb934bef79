"""The whole tour of one text, and the file that plays it offline."""

from collections.abc import Sequence
from html import escape
from pathlib import Path
from typing import Any

from attnlab.figures.architecture import FILLS, block_name, blocks_of
from attnlab.figures.player import player_css, player_script
from attnlab.i18n import _, language
from attnlab.subjects.abilities import Ability
from attnlab.subjects.examples import Example
from attnlab.subjects.parts import Parts
from attnlab.subjects.subject import Subject
from attnlab.topics.play import attending, reading, writing
from attnlab.topics.play.journey import Journey
from attnlab.topics.play.lanes import row_of
from attnlab.topics.play.learning import Learning
from attnlab.topics.play.scenes import KEY, QUERY, VALUE, Tour

NEEDS = Ability.LAYERS, Ability.DECODES, Ability.FIGURE
_PAGE = """<!doctype html>
<html lang="{language}"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark"><link rel="icon" href="data:,"><title>{title}</title>
<style>body {{margin: 0; padding: 12px clamp(12px, 2.5vw, 32px); font-family: system-ui, sans-serif}}
h1 {{font-size: 1rem; margin: 0 0 6px; opacity: .75}} {css}</style>
<h1>{heading}</h1>{notes}<div class="lab-play"></div>
<script type="module">{script}
const onScene = (id) => location.protocol !== "about:" && history.replaceState(null, "", `#scene=${{id}}`);
const player = createPlayer(document.querySelector(".lab-play"), {{onScene}});
const asked = () => new URLSearchParams(location.hash.slice(1)).get("scene");
player.load({tour}, asked());
addEventListener("hashchange", () => player.open(asked()));
</script></html>"""


def _controls() -> dict[str, str]:
    return {
        "play": _("Play"),
        "pause": _("Pause"),
        "again": _("Play again"),
        "back": _("Previous scene"),
        "next": _("Next scene"),
        "time": _("Time"),
        "slower": _("Half speed"),
        "figure": _("Where we are in Figure 1"),
    }


def tour_of(model: Subject, text: str, examples: Sequence[Example] = (), record: Path | None = None) -> Tour:
    """The examples bring glosses, and references to learn from. A `record` stands in for the training step."""
    journey = Journey.of(model, text)
    glosses = {each.source: each.glosses for each in examples}
    learning = Learning.read(model, record) if record and record.exists() else Learning.of(model, journey, examples)
    taught = learning.taught
    blocks = blocks_of(parts := model.parts or Parts())
    figure: dict[str, list[dict[str, Any]]] = {}
    for name, block in blocks.items():
        looks = {"name": block_name(block, parts), "fill": FILLS[block.role], "layer": bool(block.kind)}
        figure.setdefault(block.stack, []).append({"id": name, **looks})
    return Tour(
        title=f"Attention Lab · {journey.trace.source}",
        rows={
            "read": row_of(journey.read),
            "written": row_of(journey.row, glosses.get(journey.trace.source, {})),
            "asked": row_of(taught.read),
            "taught": row_of(taught.row, glosses.get(taught.trace.source, {})),
        },
        chapters={
            _("Tokens"): [writing.poster(journey), *reading.pieces(journey)],
            _("Attention"): attending.attention(model, journey),
            _("Layers"): reading.layers(journey),
            _("Decoder"): writing.decoder(model, journey),
            _("Loop"): writing.loop(model, journey, list(blocks)),
            _("Learning"): writing.encore(model, learning, list(blocks)),
        },
        figure=list(figure.values()),
        terms={_("query"): QUERY, _("key"): KEY, _("value"): VALUE},
        words=_controls(),
        notes=journey.trace.notes,
    )


def tour_html(tour: Tour) -> str:
    parts = {
        "heading": _("What happens to a sentence inside a Transformer?"),
        "notes": "".join(f"<p>{escape(note)}</p>" for note in tour.notes),
        "css": player_css(),
        "script": player_script(),
        "tour": tour.as_json(),
    }
    return _PAGE.format(language="zh-Hans" if language() == "zh" else "en", title=escape(tour.title), **parts)

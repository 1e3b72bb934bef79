"""Choosing a kind of attention, and a head."""

from collections.abc import Callable, Iterable

from attnlab.analysis.maps import SUMMARIES, AttentionMaps, Head
from attnlab.analysis.places import last_unparked_layer
from attnlab.analysis.traits import most_telling_head, ranked
from attnlab.figures import style
from attnlab.i18n import _
from attnlab.trace import ATTENTIONS, Array, Trace
from attnlab.views.blocks import Values
from attnlab.views.controls import Buttons, Controls, numbers
from attnlab.views.link import Link


def attention_choices(kinds: Iterable[str]) -> dict[str, str]:
    return {kind: style.attention_names()[kind] for kind in kinds}


def attention_control() -> Controls:
    return {"attention": Buttons(_("Attention"), attention_choices(ATTENTIONS))}


def choose_attention(link: Link, trace: Trace, key: str = "attention", wanted: str = "") -> str:
    return link.get(key, attention_choices(trace.kinds), wanted if wanted in trace.kinds else trace.kinds[-1])


def choose_head(link: Link, maps: AttentionMaps, prefix: str = "") -> tuple[int, Head]:
    first_head: Head
    if maps.media and maps.media.kind == "patches":  # there the sharpest head looks only at a neighbour
        first_layer, first_head = last_unparked_layer(maps.weights), "mean"
    else:
        first_layer, first_head = most_telling_head(maps)
    heads: dict[Head, str] = {each: style.head_name(each) for each in (*range(maps.heads), *SUMMARIES)}
    layer = link.get(f"{prefix}layer", numbers(range(maps.layers)), first_layer)
    return layer, link.get(f"{prefix}head", heads, first_head)


def choose_ranked_head(link: Link, scores: Array) -> tuple[tuple[int, int], Callable[[int], Values]]:
    """The head that is open, at first the best, and what a click on `scores_figure` sets."""
    heads = {f"{layer}-{head}": (layer, head) for layer, head in ranked(scores)}
    names = {key: f"{style.head_title(*each)}: {scores[each]:.0%}" for key, each in heads.items()}
    chosen = heads[link.get("ranked", names)]
    return chosen, lambda index: {"ranked": "{}-{}".format(*divmod(index, scores.shape[1]))}

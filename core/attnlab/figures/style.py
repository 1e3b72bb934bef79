"""The colours and names that all figures share. The colours suit both the light and the dark theme."""

import html
import unicodedata
from decimal import Decimal

from attnlab.analysis.maps import AttentionMaps, Head
from attnlab.i18n import _

WEIGHT_SCALE = "viridis"
WEIGHT_RANGE = {"colorscale": "Viridis", "zmin": 0, "zmax": 1}  # the same, for Plotly
SIGNED_SCALE = [[0, "#b34700"], [0.5, "#f4f4f4"], [0.85, "#6aaed6"], [1, "#1a569c"]]
ACCENT = "#e8590c"
MUTED = "#8b8f98"
FONT_SIZE = 15
OVERLAY = 0.65  # the opacity of attention over a picture
# In BertViz's order, so that a head has one colour in every view.
_HEAD_COLOURS = (
    *("#1f77b4", "#ff7f0e", "#2ca02c", "#d62728", "#9467bd"),
    *("#8c564b", "#e377c2", "#7f7f7f", "#bcbd22", "#17becf"),
)


# After Okabe and Ito's colour-blind-safe set: a lighter blue, and no black or yellow, so that both themes show them.
SERIES_COLOURS = ("#1b85cc", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")


def head_colour(head: int) -> str:
    return _HEAD_COLOURS[head % len(_HEAD_COLOURS)]


def arm_colour(arm: str) -> str:
    """The paper's choice is always the first colour, and a kind of layer has one colour on every page."""
    places = (
        ("transformer", "attention", "fused", "scaled-dot", "sinusoidal"),
        ("lstm-attention", "gru-attention", "recurrent", "dot", "learned", "lstm"),
        ("convolutional", "bilinear", "none", "mamba"),
        ("modern", "linear", "additive", "rope", "linformer"),
        ("gru", "windowed", "alibi", "window", "hashed"),
        ("explicit",),
    )
    return next((colour for colour, arms in zip(SERIES_COLOURS, places, strict=True) if arm in arms), MUTED)


def part_names() -> dict[str, str]:
    return {
        "encoder-decoder": _("Encoder–decoder"),
        "decoder-only": _("Decoder only"),
        "lstm": "LSTM",
        "gru": "GRU",
        "lstm-attention": _("LSTM with attention"),
        "gru-attention": _("GRU with attention"),
        "convolutional": _("Convolutional"),
        "mamba": "Mamba",
        "scaled-dot": _("Scaled dot product"),
        "dot": _("Plain dot product"),
        "bilinear": _("Bilinear"),
        "additive": _("Additive"),
        "sinusoidal": _("Sinusoidal"),
        "learned": _("Learned positions"),
        "none": _("No positions"),
        "rope": "RoPE",
        "alibi": "ALiBi",
        "post-norm": _("Post-norm"),
        "pre-norm": _("Pre-norm"),
        "no-residual": _("No residuals"),
        "layer": "LayerNorm",
        "rms": "RMSNorm",
        "relu": "ReLU",
        "gelu": "GELU",
        "swiglu": "SwiGLU",
        "geglu": "GeGLU",
        "experts": _("Mixture of experts"),
        "full": _("Full"),
        "window": _("Sliding window"),
        "strided": _("Strided sparse"),
        "linear": _("Linear"),
    }


def layer_names() -> dict[str, str]:
    return {
        "explicit": _("Explicit attention"),
        "fused": _("Fused attention"),
        "windowed": _("Windowed"),
        "linear": _("Linear"),
        "recurrent": _("Recurrent"),
        "convolutional": _("Convolutional"),
        "linformer": "Linformer",
        "hashed": "Reformer",
        "mamba": "Mamba",
    }


def plotly_text(text: str) -> str:
    """Plotly reads labels as HTML, and would blank `<s>`. It does not know the entities for quotes."""
    return html.escape(text, quote=False)


def three_digits(value: float) -> str:
    """1,190 or 0.0000123, and never an exponent."""
    return f"{Decimal(f'{value:.3g}'):,f}"


def text_width(text: str) -> int:
    """The width in Latin letters. A Chinese character counts as two."""
    return sum(1 + (unicodedata.east_asian_width(each) in "WF") for each in text)


def attention_names() -> dict[str, str]:
    return {"encoder": _("Encoder"), "decoder": _("Decoder"), "cross": _("Cross")}


def attention_title(kind: str) -> str:
    return {
        "encoder": _("Encoder self-attention"),
        "decoder": _("Decoder self-attention"),
        "cross": _("Cross attention"),
    }[kind]


def axis_titles(maps: AttentionMaps) -> tuple[str, str]:
    if maps.media:
        place = _("patch, as row,column") if maps.media.kind == "patches" else _("time")
        queries = _("Query: reads → predicts") if maps.shifted else _("Query: {place}").format(place=place)
        return queries, _("Key: {place}").format(place=place)
    if maps.verbatim or (maps.kind == "decoder" and not maps.shifted):
        return _("Query"), _("Key")
    queries = _("Query: reads → predicts") if maps.shifted else _("Query: source token")
    return queries, _("Key: output token") if maps.kind == "decoder" else _("Key: source token")


def head_name(head: Head) -> str:
    return {"mean": _("mean"), "max": _("max")}.get(str(head), str(head))


def head_title(layer: int, head: Head, kind: str = "") -> str:
    """Give the `kind` of attention wherever the title stands alone, since each kind has a head 3 of layer 1."""
    if kind:
        stack = attention_title(kind) if kind == "cross" else attention_names()[kind]
        return _("{attention}, {head}").format(attention=stack, head=head_title(layer, head).lower())
    if head == "mean":
        return _("Layer {layer}, mean of its heads").format(layer=layer)
    if head == "max":
        return _("Layer {layer}, maximum over its heads").format(layer=layer)
    return _("Layer {layer}, head {head}").format(layer=layer, head=head)


def trait_names() -> dict[str, str]:
    return {
        "previous": _("Previous token"),
        "next": _("Next token"),
        "itself": _("Itself"),
        "start": _("Sentence start"),
        "end": _("Sentence end"),
        "class": _("Class token"),
        "distance": _("Distance in patches"),
        "padding": _("Padding"),
        "entropy": _("Entropy (bits)"),
        "aer_predicted": _("Alignment error, word predicted"),
        "aer_read": _("Alignment error, word read"),
    }

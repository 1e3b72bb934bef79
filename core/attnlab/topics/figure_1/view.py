"""The paper's Figure 1, carrying the current sentence."""

import numpy as np

from attnlab.analysis.maps import AttentionMaps
from attnlab.analysis.predictions import Predictions
from attnlab.analysis.tokens import piece_labels
from attnlab.config import ModelConfig
from attnlab.figures import style
from attnlab.figures.architecture import SITES, Block, block_name, blocks_of
from attnlab.figures.heads import head_figure
from attnlab.i18n import _, language
from attnlab.subjects.abilities import Ability
from attnlab.subjects.parts import Parts
from attnlab.subjects.subject import Subject
from attnlab.topics.figure_1.explanations import block_words
from attnlab.topics.figure_1.figures import architecture_figure, fallings, likeliest_html, tensor_figure, tokens_html
from attnlab.trace import Array, Site, Trace
from attnlab.views.blocks import (
    Caption,
    Chart,
    Columns,
    Finding,
    Html,
    Notice,
    Pointer,
    Row,
    Section,
    Sidebar,
    Text,
    Values,
    View,
)
from attnlab.views.controls import numbers
from attnlab.views.link import Link
from attnlab.views.sentence import sentence
from attnlab.views.source import chosen_model
from attnlab.views.spelling import distinct


def drawn(trace: Trace, parts: Parts, block: Block, layer: int) -> Array | None:
    """None for positions that leave no tensor of their own."""
    if block.role == "tokens":
        read = trace.source_ids if block.stack == "encoder" else trace.target_ids
        return np.array(
            read if len(parts.stacks) > 1 else (*trace.source_ids[: len(trace.source_tokens) or -1], *trace.target_ids)
        )
    if block.role == "positions" and not parts.adds_positions:
        return trace.arrays.get(Site(block.stack, layer, "self", "bias"))
    return trace[block.site(layer)]


def tensor(model: Subject, trace: Trace, block: Block, layer: int, values: Array) -> Html | Chart:
    tokens = trace.source_tokens if block.stack == "encoder" else trace.target_tokens
    if block.role == "tokens":
        return Html(tokens_html(tokens, values.tolist()))
    if block.role == "softmax":
        predictions = Predictions.of(trace)
        likeliest = [predictions.likeliest(model, at, 3) for at in range(len(predictions.reads))]
        return Html(likeliest_html(predictions.reads, likeliest, block.stack == "decoder"))
    if block.role == "attention":
        figure = head_figure(AttentionMaps.of(trace, block.attention), layer, "mean", height=310)
    elif block.role == "linear":
        candidates = _("Candidate token"), piece_labels(trace.next_tokens)
        figure = tensor_figure(values[:, list(trace.next_ids)], tokens[-len(values) :], *candidates)
    elif values.ndim == 3:  # a bias for each head
        figure = tensor_figure(values[0], tokens, _("Key"), piece_labels(tokens))
    else:
        figure = tensor_figure(values, tokens, _("Hidden unit") if block.role == "feed_forward" else _("Dimension"))
    return Chart(figure, "tensor")


def facts(parts: Parts, block: Block, sizes: tuple[int, ...]) -> str:
    axes = {
        "tokens": _("tokens"),
        "attention": _("heads × queries × keys"),
        "feed_forward": _("tokens × d_ff"),
        "linear": _("tokens × vocabulary"),
        "softmax": _("tokens × vocabulary"),
    }.get("attention" if len(sizes) == 3 else block.role, _("tokens × d_model"))
    count = block.parameters(parts)
    owned = (
        _("{count:,} parameters a layer")
        if block.kind
        else _("{count:,} parameters")
        if block.role == "norm" or (block.role == "linear" and not parts.tied)
        else _("{count:,} shared parameters")
        if count
        else _("no parameters")
    )
    return f"**{' × '.join(f'{each:,}' for each in sizes)}** ({axes}) · {owned.format(count=count)}"


def panel(model: Subject, parts: Parts, trace: Trace, block: Block, layer: int) -> View:
    words, values = block_words(block, parts), drawn(trace, parts, block, layer)
    place = _("layer {layer}").format(layer=layer) if block.kind else ""
    yield Text(f"**{', '.join(filter(None, [block_name(block, parts).lstrip('+ '), place]))}.** {words.explanation}")
    yield Text(f"${words.formula}$" + ("" if values is None else f"  \n{facts(parts, block, values.shape)}"))
    if values is not None:
        yield tensor(model, trace, block, layer, values)
    pointers = []
    for address, label in words.pages.items():
        page, _slash, level = address.partition("/")
        if Ability.PAPER in model.abilities or page in (
            "heads",
            "train",
            "feed_forward",
        ):  # the others take only our own models apart
            there: Values = {"level": level} if level else {}
            if page == "heads":
                there = {"attention": block.attention, "layer": layer}
            pointers.append(Pointer(label, page, there))
    yield Row(pointers)


def introduction(model: Subject, parts: Parts) -> str:
    if parts.stacks == ("decoder",):
        text = _("{name} is a decoder alone, drawn with its own parts. With no encoder, it needs no cross attention.")
    elif parts.stacks == ("encoder",):
        text = _("{name} is an encoder alone. It attends in both directions, and was trained to predict masked tokens.")
    elif Ability.OWN in model.abilities:
        text = _(
            "This is a small, trained Transformer, built as in “Attention Is All You Need”. Type a sentence, then "
            "click any block."
        )
    else:
        text = _("This is {name}, drawn with its own parts. Type a sentence, then click any block.")
    return text.format(name=model.name.rpartition("/")[2])


def undrawn(config: ModelConfig) -> list[str]:
    """The settings that `Parts` cannot tell."""
    told = {"architecture", "positions", "norm", "pre-norm", "dot", "gelu", "swiglu", "geglu"}
    settings = {name: getattr(config, name) for name in config.departures()}
    return [f"{name} = {value}" for name, value in settings.items() if told.isdisjoint((name, value))]


def view(link: Link) -> View:
    opened = chosen_model(link, Ability.FIGURE)
    model, parts = opened.subject, opened.subject.parts or Parts()
    own = Ability.OWN in model.abilities
    yield Finding(introduction(model, parts))
    trace = yield from sentence(link, opened, SITES)
    if own and (departures := undrawn(opened.own.config)):
        yield Notice(
            _(
                "This model differs from the paper's: {parts}. The numbers come from this model, but the diagram and "
                "the explanations describe the paper's."
            ).format(parts=", ".join(departures))
        )
    blocks, stacks = blocks_of(parts), style.attention_names()
    names = distinct({key: f"{stacks[each.stack]}: {block_name(each, parts)}" for key, each in blocks.items()})
    block = blocks[link.get("block", names, [key for key, each in blocks.items() if each.role == "attention"][-1])]
    layers = model.heads[block.stack][0]
    layer = link.get("layer", numbers(range(layers)), layers - 1)
    yield Sidebar([Caption(_("This model has {count:,} parameters.").format(count=parts.total))])
    steps = dict(enumerate(fallings(parts)))
    sweep = link.sweep("fallen", steps, max(steps)) if len(parts.stacks) == 1 else None
    figure = architecture_figure(trace, parts, block, sweep.value if sweep else 0)
    diagram = Chart(figure, "architecture", lambda index: {"block": list(blocks)[index]}, sweep)
    yield Columns([[diagram], [Section(list(panel(model, parts, trace, block, layer)), "block_panel")]], gap="medium")
    if language() != "en":
        yield Caption(_("This text is model-translated from English."))


def question() -> str:
    return _("What is a Transformer made of?")

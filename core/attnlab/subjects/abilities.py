"""What a model can do. A view asks for abilities, and never for a kind of model."""

from enum import StrEnum

from attnlab.config import ModelConfig
from attnlab.i18n import _


class Ability(StrEnum):
    TRANSLATE = "translate"
    CONTINUE = "continue"
    CHAT = "chat"  # has a chat template
    FILL = "fill"  # fills in masked tokens
    WRITES = "writes"  # translates, continues or fills in
    DECODES = "decodes"  # writes token by token
    TEXT = "text"  # reads text, and not a picture or a sound
    ATTENTION = "attention"
    LAYERS = "layers"  # has a Transformer's layers, with q, k and v
    SCALE = "scale"  # scores by a dot product times a scale factor
    ADDED_POSITIONS = "added-positions"
    FIGURE = "figure"  # Figure 1 can be drawn with its `parts`
    OWN = "own"  # is one of the lab's own networks
    PAPER = "paper"  # is one of the lab's own encoder–decoder Transformers


def _abilities(task: str | None, has: dict[Ability, bool]) -> frozenset[Ability]:
    has = has | {Ability.TEXT: True}
    if task:
        has = has | {Ability(task): True, Ability.WRITES: True, Ability.DECODES: task != Ability.FILL}
    return frozenset(ability for ability, present in has.items() if present)


def of_own_model(config: ModelConfig) -> frozenset[Ability]:
    has = {
        Ability.OWN: True,
        Ability.ATTENTION: config.architecture not in ("lstm", "gru", "mamba"),
        Ability.LAYERS: config.is_transformer,
        Ability.PAPER: config.architecture == "encoder-decoder",
        Ability.FIGURE: config.is_transformer and not config.own_parts,
        Ability.SCALE: config.scoring in ("scaled-dot", "dot")
        and config.pattern != "linear"
        and "attention" not in config.own_parts,
        Ability.ADDED_POSITIONS: config.positions not in ("rope", "alibi"),
    }
    return _abilities(config.task, has)


def of_hub_model(task: str | None, has_usual_parts: bool, has_template: bool) -> frozenset[Ability]:
    """`task` is None for a model that was saved without its output layer."""
    has = dict.fromkeys((Ability.ATTENTION, Ability.LAYERS, Ability.SCALE), True)
    return _abilities(
        task,
        has | {Ability.FIGURE: has_usual_parts and bool(task), Ability.CHAT: has_template and task == Ability.CONTINUE},
    )


def of_media_model(writes: bool) -> frozenset[Ability]:
    return frozenset([Ability.ATTENTION, Ability.LAYERS, Ability.SCALE, *([Ability.WRITES] if writes else [])])


def reason_for_lacking(ability: Ability) -> str:
    """Why a view does not apply to the model `{name}`."""
    return {
        Ability.PAPER: _(
            "This view takes apart one of the lab's own encoder–decoder Transformers, and {name} is not one."
        ),
        Ability.SCALE: _("{name} does not score by a dot product with a factor, so it has no factor to change."),
        Ability.ADDED_POSITIONS: _("{name} adds no positions to its input, so there are none to switch off here."),
        Ability.ATTENTION: _("{name} has no attention: all that it has read must pass through a state of fixed size."),
        Ability.LAYERS: _(
            "{name} is not a Transformer, so it has no layers with queries, keys and values to look into."
        ),
        Ability.WRITES: _("{name} was saved without its output layer, so it predicts no tokens."),
        Ability.FIGURE: _("This view draws a Transformer with the usual layers, and {name} is not one."),
        Ability.OWN: _("This view times and samples the lab's own networks. {name} runs in `transformers`."),
        Ability.CONTINUE: _("{name} does not continue a text. Choose a decoder-only model, such as small-gpt."),
        Ability.TEXT: _("This view needs a model that reads text. To look into {name}, open Heads."),
        Ability.TRANSLATE: _("This view needs a model that translates, and {name} does not."),
        Ability.DECODES: _("{name} is an encoder. It reads a whole text at once, and writes none token by token."),
    }[ability]

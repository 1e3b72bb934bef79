"""The link keys of this topic."""

from attnlab.views.controls import Clicked, Controls
from attnlab.views.source import source_controls

SCENES = (
    *("start", "pieces", "vectors", "positions", "need", "roles", "matrices", "scores", "weights", "values"),
    *("everyone", "heads", "equation"),
    *("sum", "feed_forward", "layers", "decoder", "mask", "cross", "guess", "loop", "beam", "done"),
    *("wrong", "error", "better"),
)


def controls() -> Controls:
    return {**source_controls(), "scene": Clicked(choices=dict.fromkeys(SCENES, ""), of=("text",))}

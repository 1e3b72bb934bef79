"""Attention Lab: the Transformer of "Attention Is All You Need", to train, run and look inside.

The public interface is what `__all__` lists. Importing this package does not import PyTorch.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from attnlab.errors import LabError
from attnlab.trace import Site, Trace

if TYPE_CHECKING:
    import torch

    from attnlab.course.exercises.checking import Result
    from attnlab.model.edits import AtPosition
    from attnlab.model.variants.own_parts import OwnParts
    from attnlab.notebook.racing import Race
    from attnlab.notebook.showing import Shown
    from attnlab.notebook.training import TrainedRun
    from attnlab.subjects.torch_subject import TorchSubject as Subject
    from attnlab.topics.heads.corpus import HeadSurvey
    from attnlab.topics.matters.patching import Patching

__version__ = "0.1.0"
__all__ = [
    "LabError",
    "Site",
    "Trace",
    "at_position",
    "check",
    "heads",
    "load",
    "load_trace",
    "patch",
    "race",
    "show",
    "train",
    "translate_with",
    "watch",
]


def load(
    model: str | PathLike[str], device: "str | torch.device | None" = None, *, parts: "OwnParts | None" = None
) -> "Subject":
    """Open a shipped model by name, a model or run folder, or "hf:NAME". By default, on the best device present.

    A model that was trained with your own `parts` needs them again.
    """
    from attnlab.model.variants.own_parts import using
    from attnlab.subjects.loading import load_model

    with using(parts):
        return load_model(model, device)


def load_trace(path: str | PathLike[str]) -> Trace:
    """Open a trace that was exported as `.json` or `.npz`."""
    from attnlab.saved.trace_files import read_trace

    return read_trace(path)


def at_position(position: int, function: Callable[..., Any]) -> "AtPosition":
    """An edit of one position of a site, counted from 0 as in a trace. It holds under a cache and a beam too."""
    from attnlab.model.edits import AtPosition

    return AtPosition(position, function)


def _opened(model: "Subject | str | PathLike[str]") -> "Subject":
    from attnlab.subjects.torch_subject import TorchSubject

    return model if isinstance(model, TorchSubject) else load(model)


def patch(
    model: "Subject | str | PathLike[str]",
    clean: str,
    corrupted: str,
    answer: str,
    foil: str,
    by: str = "head",
    *,
    prefix: str = "",
    kind: str | None = None,
) -> "Patching":
    """Run `corrupted` with each part's output in turn taken from `clean`. The result has `effect`."""
    from attnlab.topics.matters.patching import Patching

    return Patching.of(_opened(model), (clean, corrupted), answer, foil, by, prefix, kind)


def heads(
    model: "Subject | str | PathLike[str]",
    data: str | PathLike[str] | Iterable[str] | Iterable[tuple[str, str]],
    alignments: str | PathLike[str] | None = None,
) -> "HeadSurvey":
    """Each head's traits over a corpus, with intervals. The result has `rows` and `save(path)`."""
    from attnlab.topics.heads.corpus import HeadSurvey, corpus_of

    return HeadSurvey.of(_opened(model), corpus_of(data), Path(alignments) if alignments else None)


def check(name: str, function: Callable[..., Any], *, strict: bool = False) -> "Result":
    """Compare a student's solution with our own code. The result has `passed` and `message`.

    `strict` also refuses a library call that would do the exercise.
    """
    from attnlab.course.exercises import checking

    return checking.check(name, function, strict)


def translate_with(
    attention: Callable[..., Any], texts: Iterable[str], model: str | PathLike[str] = "en-de"
) -> list[str]:
    """Translate with `attention(q, k, v, mask)` in place of the model's own."""
    from attnlab.course.exercises import inside_model

    return inside_model.translate_with(attention, texts, model)


def watch(
    module: Callable[..., Any], /, *args: Any, tokens: Any = None, source_tokens: Any = None, **kwargs: Any
) -> Trace:
    """Run any PyTorch `module(*args, **kwargs)` once, and trace its attention on the first item of the batch."""
    from attnlab.subjects.watching import tracing

    return tracing.watch(module, args, kwargs, tokens, source_tokens)


def show(view: str, /, **settings: Any) -> "Shown":
    """Draw a page's view in a notebook. The settings are its link keys. A model or a trace may be an object."""
    from attnlab.notebook.display import kernel_shell
    from attnlab.notebook.showing import Shown

    shown = Shown(view, settings)
    if kernel_shell():
        shown._ipython_display_()
    return shown


def train(
    recipe: str | PathLike[str],
    settings: Mapping[str, Any] | None = None,
    *,
    data: str | PathLike[str] | Sequence[str | PathLike[str]] | None = None,
    start: "str | PathLike[str] | TrainedRun | None" = None,
    out: str | PathLike[str] | None = None,
    parts: "OwnParts | None" = None,
    device: str | None = None,
    check: bool = True,
) -> "TrainedRun":
    """Train a model, with a live curve in a notebook. The result has `model`, `metrics`, `folder` and `resume()`."""
    from attnlab.notebook import training

    return training.train(recipe, settings, data, start, out, parts, device, check)


def race(
    recipe: str | PathLike[str],
    arms: Mapping[str, Mapping[str, Any]],
    seeds: int | Iterable[int] = 3,
    *,
    settings: Mapping[str, Any] | None = None,
    data: str | PathLike[str] | Sequence[str | PathLike[str]] | None = None,
    device: str | None = None,
    check: bool = True,
) -> "Race":
    """Train each arm on each seed. The result has `curves`, `figure`, `table` and a `verdict` against the first arm."""
    from attnlab.notebook import racing

    return racing.race(recipe, arms, seeds, settings, data, device, check)

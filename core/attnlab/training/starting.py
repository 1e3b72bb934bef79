"""Fine-tuning: a run that starts from one of our models, and not from random weights."""

import dataclasses
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from attnlab.config import UNK, RunConfig
from attnlab.data.corpus import Pair
from attnlab.data.tokenizer import Tokenizer
from attnlab.data.vocabulary import SPECIAL_TOKENS
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.subjects.finding import bundled_names, model_folder
from attnlab.subjects.hub import files
from attnlab.subjects.loading import load_model
from attnlab.subjects.own import OwnModel
from attnlab.subjects.torch_model import TorchModel

MOST_UNSEEN = 0.02  # of one side's characters
CHECKED_PAIRS = 5000


def start_name(start: str) -> str:
    """A name that finds the model from any folder."""
    if (files.hub_name(start) is not None) or files.is_hub_folder(folder := model_folder(start)):
        raise LabError(
            _("A run can start only from one of the lab's own models. {name} is not one.").format(name=start)
        )
    return start if start in bundled_names() else str(Path(folder).resolve())


def open_start(start: str) -> TorchModel:
    model = load_model(start_name(start), "cpu")
    assert isinstance(model, TorchModel)
    return model


def settings_of(start: OwnModel) -> dict[str, Any]:
    return {f"model.{name}": value for name, value in dataclasses.asdict(start.config).items()}


def refuse_contradictions(config: RunConfig, start: OwnModel) -> None:
    settings = config.settings()
    clashes = [
        f"{key}={settings[key]} ({value})".replace("None", "none")
        for key, value in settings_of(start).items()
        if settings[key] != value and config.decided_by_start(key)
    ]
    if clashes:
        raise LabError(
            _(
                "A run that starts from {name} keeps its shape. These settings contradict it, with its own values in "
                "brackets: {settings}."
            ).format(name=start.name, settings=", ".join(clashes))
        )


def corpus_notes(start: TorchModel, pairs: Sequence[Pair]) -> list[str]:
    """Raises if its vocabulary cannot spell the corpus."""
    pairs, notes = pairs[:: 1 + len(pairs) // CHECKED_PAIRS], []
    for side in zip(*pairs, strict=True):
        text = "".join(side)
        unseen = sorted(start.tokenizer.unseen(text.replace(" ", "")), key=text.count, reverse=True)
        share = sum(map(text.count, unseen)) / max(1, len(text))
        if share > MOST_UNSEEN:
            raise LabError(
                _(
                    "The vocabulary of {name} lacks {share:.0%} of the characters on one side of this corpus, such as "
                    "{characters}. Start from a model of these languages, or from random weights."
                ).format(name=start.name, share=share, characters=" ".join(unseen[:8]))
            )
        if unseen:
            note = _("The vocabulary of {name} lacks these characters, so the model cannot learn them: {characters}")
            notes.append(note.format(name=start.name, characters=" ".join(unseen[:20])))
    if start.words and 2 * sum(start.words.is_foreign(source) for source, _target in pairs) > len(pairs):
        note = _("Most sources are not in the language that {name} reads. Are the source and the target swapped?")
        notes.append(note.format(name=start.name))
    return list(dict.fromkeys(notes))


def starting_weights(start: TorchModel, tokenizer: Tokenizer) -> dict[str, Tensor]:
    weights = start.network.state_dict()
    return weights | {"embedding.weight": carried_over(start.embedding_table(), start.tokenizer, tokenizer)}


def carried_over(embeddings: Tensor, old: Tokenizer, new: Tokenizer) -> Tensor:
    """A piece keeps its vector, and a twin in capitals copies its original's. Any other is the mean of its parts."""
    ids = {piece: index for index, piece in enumerate(old.pieces)}
    # In reverse, so that of "the" and "The" the commoner stays.
    originals = {piece.upper(): index for piece, index in reversed(ids.items()) if index >= SPECIAL_TOKENS}
    noise = torch.randn((len(new), embeddings.size(1)), generator=torch.Generator().manual_seed(0))
    noise *= 0.2 * embeddings.std()  # tells apart pieces that have the same parts
    rows = []
    for piece, own_noise in zip(new.pieces, noise, strict=True):
        if (index := ids.get(piece, originals.get(piece))) is not None:
            rows.append(embeddings[index])
        else:
            rows.append(embeddings[_spelled(piece, ids)].mean(dim=0) + own_noise)
    return torch.stack(rows)


def _spelled(piece: str, ids: Mapping[str, int]) -> list[int]:
    """Longest pieces first."""
    found = []
    while piece:
        length = next((length for length in range(len(piece), 0, -1) if piece[:length] in ids), 1)
        found.append(ids.get(piece[:length], UNK))
        piece = piece[length:]
    return found

"""Which heads a translator needs (Michel et al. 2019): each alone, and as more and more are removed."""

import random
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import numpy as np

from attnlab.data.batching import target_tokens
from attnlab.data.corpus import Pair
from attnlab.data.datasets import DATASETS, load_corpus
from attnlab.data.metrics import bleu
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.outputs import save_output
from attnlab.recipes import load_recipe
from attnlab.saved.run import SETTINGS_FILE, Run
from attnlab.storage import bundled, damaged, json_bytes, read_versioned
from attnlab.subjects.abilities import Ability
from attnlab.subjects.examples import read_examples
from attnlab.subjects.searcher import Searcher
from attnlab.subjects.subject import HeadAddress

FORMAT, VERSION, FILE = "attnlab-importance", 1, "importance.json"
POINTS, RANDOM_ORDERS = 12, 3
_ENGLISH = "en-de", "en-zh", "multi30k-en-de"


def held_out_pairs(model: Searcher, folder: Path) -> list[Pair]:
    """Those that a run, or a shipped model, was validated on.

    A hub model has none, so it gets the shipped translators' examples, with its own outputs as references.
    """
    if Ability.OWN not in model.abilities:
        examples = (each for name in _ENGLISH for each in read_examples(bundled("pretrained") / name))
        sources = list(dict.fromkeys(each.source for each in examples))
        return list(zip(sources, model.translate(sources, beam=1), strict=True))
    for each in (folder, folder.parent):
        if (each / SETTINGS_FILE).exists():
            return load_corpus(Run(each).config).validation
    if folder.parent == bundled("pretrained") and folder.name in DATASETS:
        return load_corpus(load_recipe(folder.name)).validation
    raise LabError(
        _("This model brings no held-out sentences. Give your own: `attnlab importance --model FOLDER --data FILE`")
    )


@dataclass(frozen=True)
class Importance:
    heads: list[HeadAddress]
    loss_rises: list[float]  # for each head alone, in nats a token
    removed: list[int]  # the counts at which BLEU was taken
    least_first: list[float]
    at_random: list[list[float]]  # [order, count]
    sentences: int  # in each half
    seed: int

    @classmethod
    def of(
        cls,
        model: Searcher,
        pairs: Sequence[Pair],
        sentences: int,
        seed: int = 0,
        progress: Callable[[float], None] = lambda _share: None,
    ) -> Self:
        """One half of `pairs` ranks the heads and the other scores the ranking, with greedy outputs."""
        heads, rng = model.all_heads(), random.Random(seed)
        fitting = [(example, target) for source, target in pairs if (example := model.example(source, target))]
        if not heads:
            raise LabError(_("{name} has no attention.").format(name=model.name))
        if (sentences := min(sentences, len(fitting) // 2)) < 1:
            raise LabError(_("Give at least two pairs: one half ranks the heads, and the other tests the ranking."))
        chosen = rng.sample(fitting, 2 * sentences)
        ranking, scoring = ([example for example, _reference in half] for half in (chosen[::2], chosen[1::2]))
        counts = sorted({round(len(heads) * point / POINTS) for point in range(POINTS + 1)})
        work = iter(np.linspace(0, 1, len(heads) + 1 + (1 + RANDOM_ORDERS) * len(counts)))
        extra_tokens = max(0, *(len(target) - len(source) for source, target in scoring)) + 3

        def loss_without(off: list[HeadAddress]) -> float:
            progress(next(work))
            return model.ablated(off).loss(ranking) / target_tokens(ranking)

        def bleu_without(off: list[HeadAddress]) -> float:
            progress(next(work))
            outputs = model.ablated(off).search([source for source, _target in scoring], 1, extra_tokens)
            return round(bleu(list(map(model.decode, outputs)), [pair[1] for pair in chosen[1::2]])[0], 2)

        whole = loss_without([])
        rises = [round(loss_without([head]) - whole, 5) for head in heads]
        orders = [[heads[at] for at in np.argsort(rises, kind="stable")]]
        orders += [rng.sample(heads, len(heads)) for _order in range(RANDOM_ORDERS)]
        least_first, *at_random = ([bleu_without(order[:count]) for count in counts] for order in orders)
        return cls(heads, rises, counts, least_first, at_random, sentences, seed)

    def spared(self, share: float = 0.9) -> int:
        """The most heads that can go, least important first, before BLEU first falls below `share` of the whole."""
        lost = (at for at, score in enumerate(self.least_first) if score < share * self.least_first[0])
        return next(lost, len(self.removed)) - 1

    def write(self, path: Path) -> None:
        save_output(path, json_bytes({"format": FORMAT, "version": VERSION, **asdict(self)}))

    @classmethod
    def read(cls, path: Path) -> Self:
        stored = read_versioned(path, FORMAT, VERSION)
        try:
            fields = {name: stored[name] for name in cls.__dataclass_fields__}
            fields["heads"] = list(map(tuple, stored["heads"]))
            return cls(**fields)
        except (KeyError, TypeError) as error:
            raise damaged(path, error) from error

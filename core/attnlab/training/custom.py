"""A look at a user's corpus before a run: what was read, and the settings that suit it."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any, Self

from attnlab.config import RunConfig
from attnlab.data.corpus import Pair, Survey
from attnlab.data.reading.reader import PairReader
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.recipes import load_recipe
from attnlab.recipes.proposal import SIZED, proposal, tuning_proposal
from attnlab.subjects.torch_model import TorchModel
from attnlab.training.preparation import all_too_long, vocabulary_for
from attnlab.training.starting import corpus_notes, open_start, settings_of, start_name

FIRST_PAIRS, CUT_PAIRS, MEASURED_PAIRS = 5, 3, 20_000


def _proposed(config: RunConfig, survey: Survey, start: TorchModel | None) -> RunConfig:
    if start and start.network.config.task == "continue":
        raise LabError(
            _(
                "{name} continues plain text, and does not translate pairs. Fine-tune it with the recipe shakespeare."
            ).format(name=start.name)
        )
    if start:
        return config.changed(settings_of(start) | tuning_proposal(survey.different_sources, survey.bytes_a_side()))
    gated = config.model.feed_forward.endswith("glu")
    return config.changed(proposal(survey.different_sources, len(survey.alphabet), survey.bytes_a_side(), gated))


def recipe_with(recipe: str, settings: Mapping[str, Any]) -> RunConfig:
    """The user's `settings` come last, so they overrule a proposal."""
    first = {key: value for key, value in settings.items() if not key.startswith("model.")}
    config = load_recipe(recipe).changed(first)
    start = open_start(config.train.start) if config.train.start else None
    if recipe in SIZED:
        config = _proposed(config, Survey(PairReader(config.data), 0), start)
    elif start and not config.train.new_vocabulary:
        config = config.changed({"model.vocab_size": len(start.tokenizer)})
    return config.changed({**settings, "train.start": start_name(config.train.start) if start else ""})


@dataclass(frozen=True)
class Preview:
    config: RunConfig  # as proposed
    names: tuple[str, str]  # of the source and the target
    count: int
    held_out: int
    notes: list[str]
    warning: str
    first_pairs: list[Pair]
    vocabulary_size: int
    cut_pairs: list[tuple[list[str], list[str]]]
    lengths: list[tuple[int, int]]  # in pieces, of pairs spread over the corpus

    @classmethod
    def of(cls, config: RunConfig) -> Self:
        """Its vocabulary is the very one that the run will learn."""
        reader = PairReader(config.data)
        first_pairs = list(islice(reader, FIRST_PAIRS))
        survey = Survey(reader, config.train.validation_pairs)
        start = open_start(config.train.start) if config.train.start else None
        corpus, config, notes = survey.corpus(config.data.files[0]), _proposed(config, survey, start), reader.notes
        notes += corpus_notes(start, corpus.train) if start else []
        tokenizer = vocabulary_for(config, corpus, start)
        measured = corpus.train[:: 1 + len(corpus.train) // MEASURED_PAIRS]
        lengths = [(len(tokenizer.encode(source)), len(tokenizer.encode(target))) for source, target in measured]
        if too_long := sum(max(each) > config.longest_example for each in lengths):
            if too_long == len(lengths):
                raise all_too_long(config.longest_example)
            note = _("About {share:.1%} of the pairs are longer than {limit} tokens, and will be dropped.")
            notes.append(note.format(share=max(0.001, too_long / len(lengths)), limit=config.longest_example))
        return cls(
            config=config.changed({"model.vocab_size": len(tokenizer)}),
            names=reader.names,
            count=survey.count,
            held_out=len(corpus.validation),
            notes=notes,
            warning="" if start else survey.warning(),
            first_pairs=first_pairs,
            vocabulary_size=len(tokenizer),
            cut_pairs=[
                (tokenizer.labels(source), tokenizer.labels(target)) for source, target in corpus.validation[:CUT_PAIRS]
            ],
            lengths=lengths,
        )
